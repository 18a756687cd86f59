"""Belief propagation: one rule, run on a graph of clusters and recorded in a trace."""
