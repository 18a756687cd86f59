"""The drawing vocabulary: shapes on axes, layouts of graphs, and renderers to SVG and Plotly."""
