"""The window, the open project, the training worker and the command line."""
