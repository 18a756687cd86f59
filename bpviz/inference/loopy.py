"""Loopy belief propagation: the same rule on a graph with cycles, round after round.

In a round, variables tell their factors what they have heard and then factors answer. Every
message is scaled to sum to 1, and damping mixes the factors' new messages with their old in logs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from bpviz import progress
from bpviz.algebra.annealing import at_temperature
from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Semiring
from bpviz.errors import InputError, counted
from bpviz.inference.batches import Batch
from bpviz.inference.clusters import ClusterGraph, Ints
from bpviz.inference.propagation import Propagation
from bpviz.inference.schedules import Schedule

SCHEDULES = ("parallel", "sequential", "residual")

# The residual schedule sends one message at a time up to this many; past it, this many bundles.
TURNS_PER_ROUND = 48
# Any colder, and ties would be lost to rounding.
_COLDEST = 1e-6


class ContradictionError(InputError):
    """A message that is all zeros. Unlike loopy BP's other answers, this one is certain."""

    def __init__(self) -> None:
        super().__init__("Z is 0: the zeros in the tables and evidence rule out every assignment.")


@dataclass(frozen=True)
class Settings:
    schedule: str = "parallel"
    damping: float = 0.0
    rounds: int = 300
    tolerance: float = 1e-9


class Loops(NamedTuple):
    run: Propagation
    """Step r holds the messages as they stood at the end of round r."""
    residuals: list[float]
    """For each round, the most that any factor's message asked to change, before damping."""
    converged: bool

    @property
    def verdict(self) -> str:
        rounds = counted(len(self.residuals), "round")
        if self.converged:
            return f"converged after {rounds}"
        return f"did NOT converge in {rounds} (messages still change by {self.residuals[-1]:.2g})"


def loop(graph: ClusterGraph, temperature: float, settings: Settings, most_entries: int) -> Loops:
    if 0 < temperature < _COLDEST:
        raise InputError(f"Loopy BP takes a temperature of 0, or of at least {_COLDEST:g}.")
    live = Live(graph, at_temperature(temperature), settings)
    # An annealed marginal magnifies a change in its powered messages by 1/T.
    tolerance = (
        settings.tolerance * min(max(temperature, 1e-4), 1) if temperature else settings.tolerance
    )
    return go_round(live, settings, tolerance, most_entries)


def go_round(live: "Live", settings: Settings, tolerance: float, most_entries: int) -> Loops:
    """Once the record would pass `most_entries`, only the newest round is added to it."""
    graph, sweep, semiring = live.run.graph, live.run.schedule, live.run.semiring
    most_kept = max(
        1, most_entries // max(1, sum(store.size for store in live.run.stores.values()))
    )
    kept: dict[int, dict[tuple[int, ...], Floats]] = {}
    residuals: list[float] = []
    while len(residuals) < settings.rounds and not (residuals and residuals[-1] < tolerance):
        live.share = len(residuals) / settings.rounds
        residuals.append(
            live.by_residual(tolerance) if settings.schedule == "residual" else live.in_turn()
        )
        if len(kept) == most_kept:
            kept.popitem()
        kept[len(residuals)] = {shape: store[1:].copy() for shape, store in live.run.stores.items()}
    steps = np.repeat(list(kept), len(sweep.edge)).astype(np.intp)
    record = Propagation(
        graph, Schedule("loopy", np.tile(sweep.edge, len(kept)), steps, steps), semiring, send=False
    )
    for shape, store in record.stores.items():
        store[1:] = np.concatenate([messages[shape] for messages in kept.values()])
    return Loops(record, residuals, residuals[-1] < tolerance)


class Live:
    """One message on each edge, overwritten in place."""

    def __init__(self, graph: ClusterGraph, semiring: Semiring, settings: Settings) -> None:
        sweep = _sweep(graph, settings.schedule == "sequential")
        self.run = run = Propagation(graph, sweep, semiring, send=False)
        self.damping, self.share = settings.damping, 0.0
        for store in run.stores.values():
            store[1:] = self.normalised(store[1:])
        slot = np.zeros(len(run.graph.sender), np.intp)
        for _, edges, slots in run.rounds():
            slot[edges] = slots
        # For each port of each factor, the slot of the message that comes in there.
        self._back = {
            (number, port): slot[inbox[:, 0]]
            for number, family in enumerate(run.graph.families if len(slot) else ())
            for port, inbox in enumerate(family.inboxes)
        }
        # Even edges leave factors.
        self.batches = [
            (batch, not edges[0] % 2) for batches, edges, _ in run.rounds() for batch in batches
        ]

    def in_turn(self) -> float:
        residual = 0.0
        for batch, fresh, gaps in self._offers():
            residual = max(residual, float(gaps.max()))
            self.blend(batch, fresh, slice(None))
        return residual

    def by_residual(self, tolerance: float) -> float:
        """Again and again, send the factor's message that would change most."""
        messages = sum(len(batch.slots) for batch, from_factors in self.batches if from_factors)
        bundle, residual = -(-messages // TURNS_PER_ROUND), 0.0
        for _ in range(min(messages, TURNS_PER_ROUND)):
            offers = list(self._offers())
            gaps = np.concatenate([gaps for _, _, gaps in offers])
            residual = max(residual, float(gaps.max()))
            if gaps.max() < tolerance:
                break
            urgent = np.zeros(messages, bool)
            gaps *= np.concatenate([self.sendable(fresh) for _, fresh, _ in offers])
            urgent[(-gaps).argsort(kind="stable")[:bundle]] = True
            for batch, fresh, _ in offers:
                self.blend(batch, fresh, urgent[: len(fresh)])
                urgent = urgent[len(fresh) :]
        return residual

    def _offers(self) -> Iterator[tuple[Batch, Floats, Floats]]:
        """Send the variables' messages as their turns come, and offer the factors' with gaps."""
        for batch, from_factors in self.batches:
            progress.report("Running loopy BP", self.share)
            fresh = self.normalised(self.run.compute(batch))
            if from_factors:
                yield batch, fresh, self.gaps(batch, fresh)
            else:
                self.run.store_of(batch)[batch.slots] = fresh

    def heard_back(self, batch: Batch) -> Floats:
        """For each of some factors' messages, the one that comes the other way."""
        slots = self._back[batch.family, batch.port][batch.senders]
        return self.run.store_of(batch)[slots]

    def gaps(self, batch: Batch, fresh: Floats) -> Floats:
        """How much each message asks to change.

        An entry that falls from 1e-10 to 1e-12 hardly moves, and yet may decide a belief.
        So its log counts too, unless it is falling on a state that its variable has given up.
        """
        old = self.run.store_of(batch)[batch.slots]
        with np.errstate(invalid="ignore"):
            change = np.where(fresh == old, 0.0, fresh - old).clip(-1, 1)
            belief = old + self.heard_back(batch)
            held = np.exp(belief - belief.max(axis=1, keepdims=True))
        weights = np.where(change > 0, 1.0, np.fmax(held, np.exp(old)))
        gaps: Floats = (abs(np.expm1(-abs(change))) * weights).max(axis=1)
        return gaps

    def blend(self, batch: Batch, fresh: Floats, chosen: slice | np.ndarray) -> None:
        store, slots, fresh = self.run.store_of(batch), batch.slots[chosen], fresh[chosen]
        if self.damping:
            fresh = self.normalised((1 - self.damping) * fresh + self.damping * store[slots])
        store[slots] = fresh

    def sendable(self, messages: Floats) -> np.ndarray:
        return np.ones(len(messages), bool)

    def normalised(self, messages: Floats) -> Floats:
        totals = np.logaddexp.reduce(messages, axis=1, keepdims=True)
        if (totals == -np.inf).any():
            raise ContradictionError
        scaled: Floats = messages - totals
        return scaled


def _sweep(graph: ClusterGraph, sequential: bool) -> Schedule:
    """Every edge once. Each factor hears from its variables and then answers them."""
    factors, variables = graph.sender[::2], graph.sender[1::2]
    turn = _turns(factors.tolist(), variables.tolist()) if sequential else np.zeros_like(factors)
    rounds: Ints = np.add.outer(2 * turn, [2, 1]).ravel()
    edges = rounds.argsort(kind="stable")
    return Schedule("loopy", edges, rounds[edges], rounds[edges])


def _turns(factors: list[int], variables: list[int]) -> Ints:
    """Factors go in the model's order, but those that share no variable can go together."""
    free_at: dict[int, int] = {}
    turn: dict[int, int] = {}
    for factor, links in groupby(zip(factors, variables, strict=True), itemgetter(0)):
        scope = [variable for _, variable in links]
        turn[factor] = max(free_at.get(variable, 0) for variable in scope)
        free_at.update(dict.fromkeys(scope, turn[factor] + 1))
    return np.array([turn[factor] for factor in factors], np.intp)
