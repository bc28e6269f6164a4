"""Table and formula in, matrix and terms out."""
