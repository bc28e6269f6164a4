"""Second: the table is found among titles, units, notes and totals."""
