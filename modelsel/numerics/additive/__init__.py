"""Additive models: spline bases, their priors, restricted likelihood, and the search for pairs."""
