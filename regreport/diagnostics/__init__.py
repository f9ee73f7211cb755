"""What is measured of a fit, before any of it is judged."""
