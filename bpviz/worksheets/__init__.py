"""Worksheets and their answer keys, as documents that are written in LaTeX or Markdown."""
