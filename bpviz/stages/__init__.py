"""Stages: what the player draws for a scene, and how that changes from step to step."""
