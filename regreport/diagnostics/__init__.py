"""Checks of a fit, the verdict on it, and changes that might cure it."""
