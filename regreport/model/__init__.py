"""From a formula and columns to a design matrix and its fit."""
