"""Model selection and honest prediction error."""
