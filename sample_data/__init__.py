"""The sample data, which install with the package so that the page can offer some."""
