"""Likelihoods that are no sum of one function of each row's eta, and the solvers that they share."""
