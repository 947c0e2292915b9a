"""Experiments: the papers' own, and comparisons on any cases."""
