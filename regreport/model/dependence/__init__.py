"""How rows depend on each other: one file for each kind."""
