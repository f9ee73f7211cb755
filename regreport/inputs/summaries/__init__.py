"""Leaves out the rows that sum up other rows."""
