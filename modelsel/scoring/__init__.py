"""Prediction error and intervals, from whole procedures rerun in folds."""
