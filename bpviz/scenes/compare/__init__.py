"""The scenes that set one kind of run beside another."""
