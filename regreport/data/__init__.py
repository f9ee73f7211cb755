"""File to table to typed columns."""
