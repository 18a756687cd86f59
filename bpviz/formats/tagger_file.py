"""A trained tagger as JSON. Reading one runs no code: templates are only named."""

import json
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.arguments import explains_types
from bpviz.errors import InputError, counted, quoted
from bpviz.formats.json_text import parse_json, validating
from bpviz.learning.crf.templates import checked_templates
from bpviz.learning.tagger import Tagger
from bpviz.model.graph import check_names

FORMAT = 1

_Weight = Annotated[float, Field(ge=-limits.TAGGER_WEIGHT, le=limits.TAGGER_WEIGHT)]
_Row = Annotated[list[_Weight], Field(fail_fast=True)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class _Network(_Strict):
    bias: _Row = Field(min_length=1)
    output: list[_Row]


class _Document(_Strict):
    format: int
    tags: list[str] = Field(min_length=1, max_length=limits.TAGS)
    templates: list[str]
    objective: float
    transitions: list[_Row]
    network: _Network | None = None
    features: dict[str, _Row]


@explains_types
def write_tagger(tagger: Tagger) -> str:
    """The text of a tagger's file, with a line for each feature."""
    head: dict[str, Any] = {
        "format": FORMAT,
        "tags": tagger.tags,
        "templates": tagger.templates,
        "objective": tagger.objective,
        "transitions": tagger.transitions.tolist(),
    }
    if tagger.hidden_bias is not None and tagger.output is not None:
        head["network"] = {"bias": tagger.hidden_bias.tolist(), "output": tagger.output.tolist()}
    rows, compact = tagger.weights.tolist(), json.JSONEncoder(separators=(",", ":")).encode
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    features = (f"    {compact(name)}: {compact(rows[n])}" for name, n in tagger.features.items())
    return "\n".join(["{", *lines, '  "features": {', ",\n".join(features), "  }", "}", ""])


@explains_types
def read_tagger(content: bytes | str) -> Tagger:
    """The tagger in a file that `write_tagger` or `bpviz tag -o` wrote."""
    document = _document(content)
    tags, network = tuple(document.tags), document.network
    check_names(tags, "tag")
    templates = checked_templates(document.templates)
    if len(templates) < len(document.templates):
        raise InputError('The tagger\'s "templates" names one template twice.')
    for feature in document.features:
        if feature.partition("=")[0] not in templates:
            raise InputError(f"The feature {quoted(feature)} comes from none of the templates.")
    by_tag = len(tags), "tag"
    by_column = (len(network.bias), "hidden unit") if network else by_tag
    by_feature = [(f"Feature {quoted(name)}", row) for name, row in document.features.items()]
    weights = _stacked(by_feature, by_column)
    transitions = _table("transitions", document.transitions, by_tag, by_tag)
    layers = []
    if network:
        layers = [np.array(network.bias), _table("output", network.output, by_column, by_tag)]
    features = {name: row for row, name in enumerate(document.features)}
    return Tagger(tags, templates, features, weights, transitions, document.objective, *layers)


def _document(content: bytes | str) -> _Document:
    limits.refuse_above(limits.FILE_BYTES, len(content), "The file has", "bytes")
    raw = parse_json(content)
    if not isinstance(raw, dict) or not raw.keys() & {"tags", "templates"}:
        raise InputError('This is not a saved tagger: it has no "tags" and no "templates".')
    if type(raw.get("format")) is int and raw["format"] != FORMAT:
        raise InputError(
            f"The tagger's format is {raw['format']}, but this bpviz reads format {FORMAT}."
        )
    with validating("the tagger"):
        return _Document.model_validate(raw)


def _table(name: str, rows: list[_Row], down: tuple[int, str], across: tuple[int, str]) -> Floats:
    _check_length(quoted(name), len(rows), "row", down)
    return _stacked([(f"Row {n} of {quoted(name)}", row) for n, row in enumerate(rows, 1)], across)


def _stacked(rows: list[tuple[str, _Row]], across: tuple[int, str]) -> Floats:
    for name, row in rows:
        _check_length(name, len(row), "weight", across)
    return np.array([row for _, row in rows], np.float64).reshape(len(rows), across[0])


def _check_length(owner: str, length: int, item: str, needed: tuple[int, str]) -> None:
    if length != needed[0]:
        raise InputError(
            f"{owner} has {counted(length, item)}, but the tagger has {counted(*needed)}."
        )
