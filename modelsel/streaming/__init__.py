"""Rows that are never held together: the passes over them, and their study."""
