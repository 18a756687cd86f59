"""For graphs with cycles: elimination orders, and the trees of cliques they give."""
