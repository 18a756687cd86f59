"""The page on exponential families. settings.py declares its scenes."""
