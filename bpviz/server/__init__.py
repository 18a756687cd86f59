"""What the browser asks of Python. Every request is a pure function of its body."""
