"""Arrays in, arrays out: no pandas and no files."""
