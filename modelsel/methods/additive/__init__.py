"""The additive model: a smooth curve for each predictor, and a few pairs."""
