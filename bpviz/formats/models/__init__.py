"""Models in each file format, and as networkx graphs and pandas frames."""
