"""Explanations of Gaussian inference."""
