"""The scenes of a Gaussian model."""
