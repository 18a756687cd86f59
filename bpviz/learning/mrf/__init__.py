"""Fitting the factors of a drawn graph, a Markov random field, to rows of data."""
