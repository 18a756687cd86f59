"""Loopy belief propagation, which is approximate on a graph with cycles."""
