"""Least squares and its relatives, from the summary of the rows."""
