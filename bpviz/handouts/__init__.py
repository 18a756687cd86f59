"""Runs as files: an offline player, worksheets, tables and pictures."""
