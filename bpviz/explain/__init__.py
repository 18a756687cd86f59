"""Explanations of a run, as plain data."""
