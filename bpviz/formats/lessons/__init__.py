"""Lessons in Markdown, and the course folders that hold them."""
