"""Intervals and tests for a fitted model."""
