"""Inference that is valid: a model fixed in advance, and one coefficient after choosing its controls."""
