"""The immutable factor graph, and the ways to build and change one."""
