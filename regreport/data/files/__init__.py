"""From a file to a table of cells under their headers."""
