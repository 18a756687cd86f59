"""The request that reads a setting as a person has typed it, before it becomes part of the view."""

from pydantic import BaseModel
from typing_extensions import TypedDict

from bpviz import limits
from bpviz.errors import InputError, quoted
from bpviz.formats.typed.weights import read_at
from bpviz.scenes.registry import checked


class SettingRequest(BaseModel):
    field: str
    text: str


class Setting(TypedDict):
    value: float | str


def read_setting(request: SettingRequest) -> Setting:
    """The value that typed text stands for, in a field of the view."""
    if request.field == "temperature":
        return {"value": _temperature(request.text)}
    checked({request.field: request.text}, "this setting")
    return {"value": request.text}


def _temperature(text: str) -> float:
    temperature = read_at("For T", text)
    if not 0 <= temperature <= limits.HOTTEST:
        raise InputError(f"T must be from 0 to {limits.HOTTEST:,.0f}, not {quoted(text.strip())}.")
    return temperature
