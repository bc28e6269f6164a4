"""Searches over terms: greedy, exhaustive and local."""
