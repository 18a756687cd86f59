"""Learning from fully observed data, with belief propagation as the subroutine."""
