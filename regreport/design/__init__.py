"""From a formula and columns to the rows used and the design matrix."""
