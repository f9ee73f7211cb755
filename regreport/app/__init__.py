"""A page on the analyst's own machine: a thin layer on the library."""
