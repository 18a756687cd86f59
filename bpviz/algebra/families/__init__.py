"""Exponential families: p(x) = h(x) exp(wᵀφ(x) − A(w))."""
