"""The trellis of a chain."""
