"""Knowledge-based cascade-correlation (Rivest and Shultz, 2002)."""
