"""Analyses of whole methods: comparison, recommendation and stability."""
