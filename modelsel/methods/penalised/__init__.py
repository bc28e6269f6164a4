"""Ridge, the LASSO and their relatives, with λ by cross-validation."""
