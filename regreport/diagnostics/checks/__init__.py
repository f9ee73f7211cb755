"""Assumption checks and influence measures: numbers only."""
