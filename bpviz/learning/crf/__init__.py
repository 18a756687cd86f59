"""The parts of a conditional random field over sentences: tokens, features and chains of tags."""
