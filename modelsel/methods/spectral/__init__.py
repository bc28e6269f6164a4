"""Calibration on spectra: the preprocessing, the components and their curvature, all tuned."""
