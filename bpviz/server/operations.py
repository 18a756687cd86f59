"""The operations that the browser can name: edits to the current model, and ways to open another.

An operation is a JSON object with the function's name under `op` and its arguments beside it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple, NotRequired

import numpy as np
from pydantic import ConfigDict, Field, ValidationError, validate_call
from typing_extensions import TypedDict

from bpviz import limits
from bpviz.draw.layout import tidied
from bpviz.errors import InputError, counted, listing, quoted
from bpviz.explain.overview import title_of
from bpviz.formats import share_link
from bpviz.formats.disk import naming
from bpviz.formats.json_text import describe
from bpviz.formats.loading import read_file
from bpviz.formats.models.examples import load_example
from bpviz.formats.models.model_file import from_document, read_model
from bpviz.formats.models.uai import with_uai_evidence
from bpviz.formats.observations import read_examples, write_observations
from bpviz.formats.typed.drafts import Cells, Guidance, guidance_of
from bpviz.formats.typed.pasted import EditedTable
from bpviz.formats.uploads import uploaded
from bpviz.model import edits, templates
from bpviz.model.graph import FactorGraph
from bpviz.model.merging import merge
from bpviz.scenes.scene import View
from bpviz.server import chain_operations, gaussian_operations, renaming
from bpviz.server.documents import admitted, from_text, to_text

_NOT_ASKED_FOR = {"step", "key", "page", "upload", "tagger"}

Seed = Annotated[int, Field(ge=0)]


class Opened(NamedTuple):
    model: FactorGraph
    look: Mapping[str, Any] = MappingProxyType({})
    """The fields of the view that it asks for."""
    step: int = 0
    key: str | None = None
    """The panel to show at that step, if not the step's own."""
    reopens: bool = True
    """Whether the app's menu can open it again. If not, the browser keeps a copy."""


class Opening(TypedDict):
    """Where to show a model that has been opened, and whether to `keep` it in Your models."""

    position: int
    key: str | None
    keep: bool


class Done(TypedDict):
    """What an operation has made of the model."""

    model: str
    title: str
    contents: str
    """A few words that tell it from another model with the same title."""
    gaussian: bool
    look: Mapping[str, Any]
    """The settings that change along with it."""
    notice: str
    """A consequence that the user may not expect, if there is one."""
    opened: NotRequired[Opening]


class Refusal(Guidance):
    """Why an operation was not done."""

    error: str


class _SharedView(View):
    step: Annotated[int, Field(ge=0)] = 0
    key: str | None = None


def enter(graph: FactorGraph, node: str, text: Cells | str, cell: int = 0) -> FactorGraph:
    """Type or paste into a factor's table, or into a variable's soft evidence."""
    target = graph.node(node)
    name, scope = target.name, graph.scope(target)
    if target.kind == "factor":
        table = EditedTable(graph, f"Factor {name}", scope, graph.factor(name).table)
        return edits.set_table(graph, name, table.entered(text, cell))
    weights = EditedTable(graph, f"The evidence on {name}", scope, graph.likelihood(name))
    return graph.observing({name: weights.entered(text, cell).tolist()})


def fill(graph: FactorGraph, factor: str, pattern: templates.Fill, seed: Seed) -> FactorGraph:
    shape = graph.factor(factor).table.shape
    table = templates.filled_table(pattern, shape, np.random.default_rng(seed))
    return edits.set_table(graph, factor, table)


def observe(graph: FactorGraph, variable: str, state: str | None) -> FactorGraph:
    return graph.observing({variable: state})


def soften(graph: FactorGraph, variable: str) -> FactorGraph:
    """Turn whatever evidence there is into weights that can be edited."""
    graph.states(variable)
    return graph.observing({variable: graph.likelihood(variable).tolist()})


def evidence_file(graph: FactorGraph, name: str, content: str) -> FactorGraph:
    return _from_upload(name, content, partial(with_uai_evidence, graph))


def data_file(graph: FactorGraph, name: str, content: str) -> FactorGraph:
    def with_data(data: bytes) -> FactorGraph:
        return set_text(graph, "data", write_observations(graph, *read_examples(graph, data)))

    return _from_upload(name, content, with_data)


def set_text(graph: FactorGraph, key: Literal["data", "features"], text: str) -> FactorGraph:
    """Typed text is kept even if it is wrong, so that it can be mended. The scene says why."""
    limits.refuse_above(
        limits.APP_DATA_CHARACTERS,
        len(text),
        f"The {key} come to",
        "characters",
        "Use `bpviz fit`.",
    )
    about = {other: value for other, value in graph.about.items() if other != key}
    return replace(graph, about=about | ({key: text} if text.strip() else {}))


def open_example(name: str) -> Opened:
    return _as_it_asks(load_example(name))


def open_tree(
    shape: templates.Shape, size: Annotated[int, Field(ge=1, le=limits.APP_NODES // 2)], seed: Seed
) -> Opened:
    return _as_it_asks(templates.tree(shape, size, np.random.default_rng(seed)))


def open_chain(kind: Literal["hmm", "free"]) -> Opened:
    return _as_it_asks(chain_operations.new_chain(kind))


def open_gaussian(size: Annotated[int, Field(ge=0, le=limits.APP_MATRIX)]) -> Opened:
    return _as_it_asks(gaussian_operations.new_gaussian(size))


def open_text(text: str) -> Opened:
    return _as_it_asks(read_model(text, limits.APP_TOTAL_ENTRIES))._replace(reopens=False)


def open_file(name: str, content: str) -> Opened:
    model = _from_upload(
        name,
        content,
        partial(
            read_file, name, most_entries=limits.APP_TOTAL_ENTRIES, most_bytes=limits.APP_FILE_BYTES
        ),
    )
    titled = model if "title" in model.about else edits.set_title(model, name.rpartition(".")[0])
    return _as_it_asks(titled)._replace(reopens=False)


def open_link(code: str) -> Opened:
    document, view = share_link.unpack(code)
    shared = _checked_view(view, "the link's view")
    look = shared.model_dump(exclude=_NOT_ASKED_FOR)
    model = from_document(document, limits.APP_TOTAL_ENTRIES)
    return Opened(model, look, shared.step, shared.key, reopens=False)


def _from_upload(name: str, content: str, read: Callable[[bytes], FactorGraph]) -> FactorGraph:
    with naming(name):
        return read(uploaded(content))


def _as_it_asks(model: FactorGraph) -> Opened:
    """A model file's `view` key says how it is best looked at."""
    asked = _checked_view(model.about.get("view", {}), "the model's view")
    look = asked.model_dump(exclude=_NOT_ASKED_FOR, exclude_unset=True)
    return Opened(model, {"method": "two-pass", "order": (), "rival": (), "subject": ""} | look)


def _checked_view(view: object, subject: str) -> _SharedView:
    try:
        return _SharedView.model_validate(view)
    except ValidationError as error:
        raise InputError(describe(error, subject)) from None


_EDITS: dict[str, Callable[..., FactorGraph]] = {
    function.__name__: function
    for function in (
        *(edits.add_variable, edits.add_factor, edits.connect, edits.disconnect, edits.move),
        *(renaming.rename, edits.delete, edits.set_root, edits.set_title),
        *(edits.add_state, edits.remove_state, renaming.rename_state, renaming.rename_states),
        *chain_operations.EDITS,
        *(data_file, set_text, evidence_file, merge, enter, fill, observe, soften, tidied),
    )
}
_GAUSSIAN_EDITS = {
    **{name: _EDITS[name] for name in ("move", "rename", "set_root", "set_title", "tidied")},
    **{function.__name__: function for function in gaussian_operations.EDITS},
}
_OPENINGS: dict[str, Callable[..., Opened]] = {
    function.__name__: function
    for function in (
        open_example,
        open_tree,
        open_chain,
        open_gaussian,
        open_text,
        open_file,
        open_link,
    )
}


def perform_all(
    operations: Iterable[dict[str, Any]], text: str, view: View, step: int
) -> tuple[list[Done | Refusal], str, View, int]:
    """Perform the operations in order on a model's text, passing over any that is refused.

    Returns the outcome of each, and then the text, view and step that they lead to.
    """
    outcomes: list[Done | Refusal] = []
    for operation in operations:
        try:
            model, opened = perform(operation, partial(from_text, text))
            # The browser is only ever handed text that is known to read back.
            from_text(changed := to_text(model))
        except InputError as error:
            outcomes.append({"error": str(error), **guidance_of(error)})
            continue
        done: Done = {
            "model": changed,
            "title": title_of(model),
            "contents": _contents(model),
            "gaussian": model.gaussian,
            "look": dict(opened.look)
            if opened
            else renaming.settings(dict(view), from_text(text), model),
            "notice": "" if opened else _consequences(from_text(text), model),
        }
        if opened:
            step = opened.step
            done["opened"] = {"position": step, "key": opened.key, "keep": not opened.reopens}
        text, view = changed, view.model_copy(update=done["look"])
        outcomes.append(done)
    return outcomes, text, view, step


def _contents(model: FactorGraph) -> str:
    names = list(model.variables)
    variables = listing(names) if 0 < len(names) <= 3 else counted(len(names), "variable")
    return f"{variables}, with {counted(len(model.factors), 'factor')}"


def _lost_observations(before: FactorGraph, after: FactorGraph) -> str:
    """A sentence on the variables whose observed state an edit has removed, if there are any."""
    lost = {
        name: state
        for name, state in before.evidence.items()
        if isinstance(state, str)
        and name not in after.evidence
        and state not in after.variables.get(name, [state])
    }
    if not lost:
        return ""
    states = listing([quoted(state) for state in dict.fromkeys(lost.values())], "or")
    return (
        f"There is no {states} any more, so {listing(list(lost))} "
        f"{'is' if len(lost) == 1 else 'are'} no longer observed. Undo brings both back."
    )


def _consequences(before: FactorGraph, after: FactorGraph) -> str:
    return f"{_lost_observations(before, after)} {_new_states(before, after)}".strip()


def _new_states(before: FactorGraph, after: FactorGraph) -> str:
    """A sentence on the states or symbols to which an edit has given weights of 1."""
    changed = {
        (old, new)
        for name, old in before.variables.items()
        if (new := after.variables.get(name, old)) != old and len(new) != len(old)
    }
    added = sorted(
        quoted(state)
        for old, new in changed
        for state, source in zip(new, edits.state_sources(old, new), strict=True)
        if source < 0
    )
    if not added:
        return ""
    verb = "is new, and has" if len(added) == 1 else "are new, and have"
    return f"{listing(added)} {verb} weight 1 in every row of every table until you type others."


def perform(
    operation: dict[str, Any], current: Callable[[], FactorGraph]
) -> tuple[FactorGraph, Opened | None]:
    """The model after an operation and, if that opened a model, how it asks to be shown.

    Only edits call `current`, so that a broken model can always be left behind.
    """
    arguments = dict(operation)
    name = str(arguments.pop("op", ""))
    try:
        if name in _OPENINGS:
            opened: Opened = _validated(_OPENINGS[name])(**arguments)
            return admitted(opened.model), opened
        if name in _EDITS or name in _GAUSSIAN_EDITS:
            model = current()
            edit = (_GAUSSIAN_EDITS if model.gaussian else _EDITS).get(name)
            if not edit:
                kind = "a Gaussian" if model.gaussian else "a discrete"
                raise InputError(f"That cannot be done to {kind} model.")
            return admitted(_validated(edit)(model, **arguments)), None
    except ValidationError as error:
        raise InputError(describe(error, "this edit")) from None
    raise InputError(f"There is no operation named {quoted(name)}. Reload the page.")


@cache
def _validated(function: Callable[..., Any]) -> Callable[..., Any]:
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    return validate_call(config=config)(function)
