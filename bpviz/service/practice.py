"""The requests for practice."""

from bpviz.service.requests import Action

ACTIONS: dict[str, Action] = {}
