"""Layouts, and the pictures that a scene puts on its stages."""
