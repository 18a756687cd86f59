"""The requests for lessons."""

from bpviz.service.requests import Action

ACTIONS: dict[str, Action] = {}
