"""Layouts, Plotly figures and the scenes that the player shows."""
