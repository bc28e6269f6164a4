"""Judging whole procedures: nested errors, comparison, recommendation, stability and intervals."""
