"""Views of a cascade."""
