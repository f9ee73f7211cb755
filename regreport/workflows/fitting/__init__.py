"""The pipeline of `fit`."""
