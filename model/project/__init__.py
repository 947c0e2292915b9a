"""The work that a user keeps: data, models and their histories."""
