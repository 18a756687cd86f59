"""Gaussian models: their factors, their graph, and its edits."""
