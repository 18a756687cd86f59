"""Models that are chains: hidden Markov models, free chains, and the trigram trick."""
