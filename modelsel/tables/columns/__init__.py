"""Last: what each column is, and the plan that reads further rows in the same way."""
