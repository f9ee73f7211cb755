"""Concerns about what the formula has and lacks."""
