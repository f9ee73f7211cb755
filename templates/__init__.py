"""Page layout, styles, fonts and every sentence of a report."""
