"""The operations that the browser can name: edits to the current model, and ways to open another.

An operation is a JSON object with the function's name under `op` and its arguments beside it.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any, NotRequired

from pydantic import ConfigDict, validate_call
from typing_extensions import TypedDict

from bpviz.draw.layout import tidied
from bpviz.draw.names import typeset_in
from bpviz.errors import InputError, counted, listing, quoted
from bpviz.explain.markup import Operation
from bpviz.explain.overview import title_of
from bpviz.formats.json_text import validating
from bpviz.formats.typed.drafts import Guidance, guidance_of
from bpviz.model import edits
from bpviz.model.graph import FactorGraph
from bpviz.scenes.controls import View
from bpviz.server.documents import admitted, from_text, to_text
from bpviz.server.operations import chains, discrete, gaussian, opening, renaming
from bpviz.server.operations.consequences import consequences
from bpviz.server.operations.opening import Opened

_ON_ANY_MODEL = (edits.move, edits.set_root, edits.set_title, renaming.rename, tidied)
_RESHAPING = {"tidied", "set_sequence", "set_chain_states", "merge", "enter_joint", "set_formula"}

DISCRETE_EDITS = {f.__name__: f for f in (*_ON_ANY_MODEL, *discrete.EDITS, *chains.EDITS)}
GAUSSIAN_EDITS = {f.__name__: f for f in (*_ON_ANY_MODEL, *gaussian.EDITS)}
OPENINGS = {f.__name__: f for f in opening.OPENINGS}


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
    reshaped: bool
    """Whether the picture has changed so much that it should be fitted to the canvas again."""
    opened: NotRequired[Opening]


class Refusal(Guidance):
    """Why an operation was not done."""

    error: str


Outcomes = list[Done | Refusal]


def perform_all(
    operations: Iterable[Operation], text: str, view: View, step: int
) -> tuple[Outcomes, str, View, int]:
    """Perform the operations in order on a model's text, passing over any that is refused.

    Returns the outcome of each, and then the text, view and step that they lead to.
    """
    outcomes: Outcomes = []
    for operation in operations:
        try:
            model, opened = perform(operation, partial(from_text, text))
            changed = to_text(model)
            # A new model's text must be seen to read back. One from a file has just been read.
            if opened and not opened.reopens:
                from_text.keep(model, changed)
            from_text(changed)
        except InputError as error:
            outcomes.append({"error": _typeset(str(error), text), **guidance_of(error)})
            continue
        done: Done = {
            "model": changed,
            "title": title_of(model),
            "contents": _contents(model),
            "gaussian": model.gaussian,
            "look": dict(opened.look)
            if opened
            else renaming.settings(view, from_text(text), model),
            "reshaped": operation["op"] in _RESHAPING,
            "notice": "" if opened else consequences(from_text(text), model, str(operation["op"])),
        }
        done["notice"] = _typeset(done["notice"], text)
        if opened:
            step = opened.step
            done["opened"] = {"position": step, "key": opened.key, "keep": not opened.reopens}
        text, view = changed, {**view, **done["look"]}
        outcomes.append(done)
    return outcomes, text, view, step


def _typeset(sentence: str, text: str) -> str:
    """A sentence about a model, with the names as its picture has them."""
    with suppress(InputError):
        return sentence and typeset_in(sentence, (node.name for node in from_text(text).nodes))
    return sentence


def _contents(model: FactorGraph) -> str:
    names = list(model.variables)
    variables = listing(names) if 0 < len(names) <= 3 else counted(len(names), "variable")
    return f"{variables}, with {counted(len(model.factors), 'factor')}"


def perform(
    operation: Operation, current: Callable[[], FactorGraph]
) -> tuple[FactorGraph, Opened | None]:
    """The model after an operation and, if that opened a model, how it asks to be shown.

    Only edits call `current`, so that a broken model can always be left behind.
    """
    arguments = dict(operation)
    name = str(arguments.pop("op", ""))
    with validating("this edit"):
        if name in OPENINGS:
            opened: Opened = _validated(OPENINGS[name])(**arguments)
            return admitted(opened.model), opened
        if name in DISCRETE_EDITS or name in GAUSSIAN_EDITS:
            model = current()
            edit = (GAUSSIAN_EDITS if model.gaussian else DISCRETE_EDITS).get(name)
            if not edit:
                kind = "a Gaussian" if model.gaussian else "a discrete"
                raise InputError(f"That cannot be done to {kind} model.")
            return admitted(_validated(edit)(model, **arguments)), None
    raise InputError(f"There is no operation named {quoted(name)}. Reload the page.")


@cache
def _validated(function: Callable[..., Any]) -> Callable[..., Any]:
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    return validate_call(config=config)(function)
