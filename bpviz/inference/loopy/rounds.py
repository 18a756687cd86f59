"""Loopy belief propagation: the same rule on a graph with cycles, round after round.

In a round, variables tell their factors what they have heard and then factors answer. Every
message is scaled to sum to 1, and damping mixes the factors' new messages with their old in logs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz import progress
from bpviz.algebra.logs import Floats, Ints
from bpviz.algebra.semirings import Semiring, Table
from bpviz.errors import InputError, counted
from bpviz.inference.batched.layout import Batch, Layout
from bpviz.inference.batched.messages import Messages
from bpviz.inference.batched.runs import Batched
from bpviz.inference.clusters import ClusterGraph
from bpviz.inference.forest import Forest
from bpviz.inference.schedules import Schedule

LOOPY_SCHEDULES = ("parallel", "sequential", "residual")

# The residual schedule sends one message at a time up to this many; past it, this many bundles.
TURNS_PER_ROUND = 48


class ContradictionError(InputError):
    """A message that is all zeros. Unlike loopy BP's other answers, this one is certain."""

    def __init__(self) -> None:
        super().__init__("Z is 0: the zeros in the tables and evidence rule out every assignment.")


@dataclass(frozen=True)
class Settings:
    """Loopy BP stops after `rounds`, or once no message asks to change by `tolerance`."""

    schedule: str = "parallel"
    damping: float = 0.0
    rounds: int = 300
    tolerance: float = 1e-9


class Loops(NamedTuple):
    """A finished run of loopy BP."""

    run: Batched
    """Step r holds the messages as they stood at the end of round r."""
    residuals: list[float]
    """For each round, the most that any factor's message asked to change, before damping."""
    converged: bool

    @property
    def verdict(self) -> str:
        """Whether it converged, as words to follow "Loopy BP"."""
        rounds = counted(len(self.residuals), "round")
        if self.converged:
            return f"converged after {rounds}"
        return f"did NOT converge in {rounds} (messages still change by {self.residuals[-1]:.2g})"


class LoopyBP:
    """Loopy BP on a factor graph, in logs. Each edge has one message, which is overwritten."""

    def __init__(self, forest: Forest, semiring: Semiring, settings: Settings) -> None:
        self.forest, self.settings, self.damping = forest, settings, settings.damping
        self._turns = _turns(forest.graph, settings.schedule == "sequential")
        self.messages = Messages(Layout(forest.graph, self._turns), semiring)
        self._residuals: list[float] = []
        for batch in self.messages.layout.batches:
            self.messages[batch][...] = self.normalised(self.messages[batch])

    def run(self, most_entries: int) -> Loops:
        """Repeat rounds until the messages settle, keeping the last and up to `most_entries`."""
        settings, residuals, kept = self.settings, self._residuals, dict[int, Messages]()
        entries = sum(array.size for array in self.messages.arrays.values())
        while (
            len(residuals) < settings.rounds
            and min(residuals[-1:], default=2) >= settings.tolerance
        ):
            residuals.append(
                self._by_residual() if settings.schedule == "residual" else self._round()
            )
            if kept and (len(kept) + 1) * entries > most_entries:
                kept.popitem()
            kept[len(residuals)] = self.messages.copy()
        edges = self._turns.argsort(kind="stable")
        schedule = Schedule("loopy", np.tile(edges, len(kept)), np.repeat([*kept], len(edges)))
        run = Batched(self.forest, schedule, kept)
        return Loops(run, residuals, residuals[-1] < settings.tolerance)

    def _round(self) -> float:
        """Send every message once, and return the residual."""
        residual = 0.0
        for batch, fresh in self._from_factors():
            residual = max(residual, float(self.changes(batch, fresh).max()))
            self._replace(batch, fresh, self.sendable(fresh))
        return residual

    def _by_residual(self) -> float:
        """Again and again, send the factor's message that would change most."""
        count, residual = len(self._turns) // 2, 0.0
        for _ in range(min(count, TURNS_PER_ROUND)):
            offers = list(self._from_factors())
            changes = np.concatenate([self.changes(batch, fresh) for batch, fresh in offers])
            residual = max(residual, float(changes.max()))
            if changes.max() < self.settings.tolerance:
                break
            sendable = np.concatenate([self.sendable(f) for _, f in offers])
            urgent, bundle = np.zeros(count, bool), -(-count // TURNS_PER_ROUND)
            urgent[(-changes * sendable).argsort(kind="stable")[:bundle]] = True
            urgent &= sendable
            for batch, fresh in offers:
                self._replace(batch, fresh, urgent[: len(fresh)])
                urgent = urgent[len(fresh) :]
        return residual

    def _from_factors(self) -> Iterator[tuple[Batch, Table]]:
        """Send the variables' messages as their turns come, and yield the factors' new ones."""
        for batch in self.messages.layout.batches:
            progress.report("Running loopy BP", len(self._residuals) / self.settings.rounds)
            fresh, old = self.messages.compute(batch), self.messages[batch]
            fresh = self.normalised(
                fresh if fresh.ndim == old.ndim else np.broadcast_to(fresh, old.shape)
            )
            if batch.round % 2:
                old[...] = fresh
            else:
                yield batch, fresh

    def _replace(self, batch: Batch, fresh: Table, chosen: NDArray[np.bool_]) -> None:
        """Damp the chosen messages of a batch, and put them in place of the old."""
        old, rows = self.messages[batch], slice(None) if chosen.all() else chosen
        fresh = fresh[rows]
        if self.damping:
            fresh = self.normalised((1 - self.damping) * fresh + self.damping * old[rows])
        old[rows] = fresh

    def changes(self, batch: Batch, fresh: Table) -> Floats:
        """How much each message asks to change.

        An entry that falls from 1e-10 to 1e-12 hardly moves, and yet may decide a belief.
        So its log counts too, unless it is falling on a state that its variable has given up.
        """
        old = self.messages[batch]
        with np.errstate(invalid="ignore"):
            change = np.where(fresh == old, 0.0, fresh - old).clip(-1, 1)
            belief = old + self.messages.opposite(batch)
            held = np.exp(belief - belief.max(axis=1, keepdims=True))
        weights = np.where(change > 0, 1.0, np.fmax(held, np.exp(old)))
        largest: Floats = (abs(np.expm1(-abs(change))) * weights).max(axis=1)
        return largest

    def sendable(self, messages: Table) -> NDArray[np.bool_]:
        """Which of some messages are fit to send. Over states, all are."""
        return np.ones(len(messages), bool)

    def normalised(self, messages: Table) -> Table:
        """Each of a stack of messages, scaled to sum to 1."""
        totals = np.logaddexp.reduce(messages, axis=1, keepdims=True)
        if (totals == -np.inf).any():
            raise ContradictionError
        scaled: Floats = messages - totals
        return scaled


def _turns(graph: ClusterGraph, sequential: bool) -> Ints:
    """Each edge's turn within a round: a factor receives in an odd turn, and sends in the next.

    In sequence, factors go in the model's order, but those that share no variable go together.
    """
    turn, free_at = [0] * len(graph), [0] * len(graph)
    for factor in dict.fromkeys(graph.sender[::2]) if sequential else ():
        variables = [graph.recipient[edge] for edge in graph.outgoing[factor]]
        turn[factor] = max(free_at[variable] for variable in variables)
        for variable in variables:
            free_at[variable] = turn[factor] + 1
    turns: Ints = np.add.outer(2 * np.array(turn, np.intp)[graph.sender[::2]], [2, 1]).ravel()
    return turns
