"""Generalised linear models with no penalty."""
