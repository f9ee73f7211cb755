"""How often intervals hold the truth, measured by simulation."""
