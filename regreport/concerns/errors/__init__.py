"""Concerns about how the rows scatter and depend on each other."""
