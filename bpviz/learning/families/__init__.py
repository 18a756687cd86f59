"""Learning in exponential families: conjugate priors, maximum entropy, and the slope of log Z."""
