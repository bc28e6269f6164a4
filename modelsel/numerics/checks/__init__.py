"""Quick looks at the rows, before or after a model is chosen."""
