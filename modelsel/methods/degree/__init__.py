"""The polynomial degree sweep."""
