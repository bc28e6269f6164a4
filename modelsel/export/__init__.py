"""A model on its own: saved, loaded, and lowered to what other programs can run."""
