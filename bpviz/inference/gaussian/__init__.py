"""Gaussian inference: the same clusters, schedules and rule, in the canonical algebra."""
