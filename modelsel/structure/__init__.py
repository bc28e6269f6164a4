"""What a table gives away: rows that belong together, far values, counts of cases and leaks."""
