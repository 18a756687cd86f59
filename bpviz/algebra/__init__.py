"""Semirings: what it means to combine tables and to project them."""
