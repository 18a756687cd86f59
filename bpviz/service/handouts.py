"""The requests for handouts."""

from bpviz.service.requests import Action

ACTIONS: dict[str, Action] = {}
