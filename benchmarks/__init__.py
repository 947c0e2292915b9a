"""Speed, beside peers from the same run. See docs/speed.md."""
