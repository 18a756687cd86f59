"""Side-by-side timings. Run `python -m benchmarks`; docs/benchmarks.md has the method."""
