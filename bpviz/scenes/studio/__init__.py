"""The scenes of the studio: each method of inference, on the graph that the user draws."""
