"""Folds, holdouts, R's sampler, and running the resamples."""
