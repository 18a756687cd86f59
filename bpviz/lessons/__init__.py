"""Lessons: from a Markdown file to the views, figures and panels that the browser plays."""
