"""Penalised paths, each point of which is checked to be optimal."""
