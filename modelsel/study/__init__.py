"""Options in; rows, design and folds out. What a method is, and what it chooses."""
