"""Each panel feeds one view from the session, and turns what the user does there into commands."""
