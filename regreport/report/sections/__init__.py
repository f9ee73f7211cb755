"""The sections of a fit report, each as a list of blocks."""
