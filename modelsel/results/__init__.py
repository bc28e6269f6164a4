"""What an analysis returns: the result, its diagnostics and standard errors, and the bridge to statsmodels."""
