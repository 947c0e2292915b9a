"""Widgets. They draw model values and emit what the user intends, and change nothing themselves."""
