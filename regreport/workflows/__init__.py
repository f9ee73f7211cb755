"""One short pipeline for each command."""
