"""The fit of a design, in each family and under each kind of dependence."""
