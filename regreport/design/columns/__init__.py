"""What a formula and the options make of a dataset's columns, before any row is chosen."""
