"""The rule language: its syntax, text form and edits."""
