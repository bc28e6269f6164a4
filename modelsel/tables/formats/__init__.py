"""First: a file's bytes become a grid of rows, or a table if the format has typed columns."""
