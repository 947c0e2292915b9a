"""Views of a rule base."""
