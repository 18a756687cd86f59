"""The page on learning. settings.py declares its scenes."""
