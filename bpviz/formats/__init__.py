"""Models and results as files, links and pasted text."""
