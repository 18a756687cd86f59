"""The trellis page: whichever scene suits the model, with its sequence and tables to edit."""

from bpviz.errors import InputError
from bpviz.explain import markup
from bpviz.explain.markup import Block
from bpviz.explain.overview import title_of
from bpviz.formats.models.examples import load_example
from bpviz.model.chains.chain import Chain, NotAChainError, chain_of
from bpviz.model.chains.pairs import is_second_order
from bpviz.model.graph import FactorGraph
from bpviz.scenes.scene import Scene, View, number_below
from bpviz.scenes.still import StillScene
from bpviz.scenes.trellis.first_order import TrellisScene
from bpviz.scenes.trellis.tables import sequence_of, tables_panel
from bpviz.scenes.trellis.trigram import TrigramScene

_EXAMPLES = ("find-preferred-tags", "umbrella", "healthy-fever", "ice-cream", "trigram")


class _Editable(Scene):
    def __init__(self, chain: Chain, shown: Scene) -> None:
        self.chain, self.shown, self.phases = chain, shown, shown.phases

    def outline(self) -> Block:
        return self.shown.outline() | {"sequence": sequence_of(self.chain)}

    def step(self, taken: int) -> Block:
        return self.shown.step(taken)

    def detail(self, kind: str, subject: str) -> Block | None:
        if kind == "tables":
            return tables_panel(
                self.chain, number_below(len(self.chain.model.factors), subject) or 0
            )
        return self.shown.detail(kind, subject)


def chain_scene(model: FactorGraph, view: View) -> Scene:
    try:
        chain = chain_of(model)
    except NotAChainError as error:
        if is_second_order(model) and len(_triples(model)) == len(model.variables) - 2:
            return TrigramScene(model, view)
        return StillScene(model, "still", _invitation(model, str(error)))
    try:
        return _Editable(chain, TrellisScene(chain, view))
    except InputError as error:
        advice = markup.text("Change the sequence or the tables, or undo.")
        panel = markup.panel("No trellis", [str(error)], [advice])
        return _Editable(chain, StillScene(model, "still", panel))


def _triples(model: FactorGraph) -> set[frozenset[str]]:
    return {frozenset(factor.scope) for factor in model.factors if len(factor.scope) == 3}


def _invitation(model: FactorGraph, reason: str) -> Block:
    examples = ((title_of(load_example(n)), {"op": "open_example", "name": n}) for n in _EXAMPLES)
    fresh = [("A new HMM", "hmm"), ("A new chain of free potentials", "free")]
    blocks = [
        markup.text(
            reason,
            " The pages share one model; after opening another, Undo brings this one back.",
            tone="quiet",
        ),
        markup.heading("Open a chain"),
        markup.actions(examples),
        markup.heading("Or build one"),
        markup.actions((label, {"op": "open_chain", "kind": kind}) for label, kind in fresh),
    ]
    return markup.panel(
        title_of(model), ["A trellis needs a chain, and this model is not one."], blocks
    )
