"""The command line. It never needs a display."""
