"""A file or a small folder for each method: its options, its `choose` and its result."""
