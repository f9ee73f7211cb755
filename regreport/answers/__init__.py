"""The statements of page one, with one file for each kind."""
