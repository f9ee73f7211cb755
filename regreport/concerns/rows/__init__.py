"""Concerns about which rows were used, and what they hold."""
