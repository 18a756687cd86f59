"""Belief propagation: one rule, run on a graph of clusters and recorded in a trace.

To follow one message, read `infer` in engine.py, `TwoPasses` in passes.py, and rule.py.
"""
