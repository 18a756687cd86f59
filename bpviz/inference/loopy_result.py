"""The approximate answers of loopy BP."""

from collections.abc import Collection
from typing import NoReturn

import numpy as np

from bpviz.algebra.logs import Floats, log_of, probabilities
from bpviz.caching import cached_property
from bpviz.errors import InputError
from bpviz.inference.loopy import ContradictionError, Loops, Settings, loop
from bpviz.inference.propagation import Propagation
from bpviz.inference.result import Result
from bpviz.inference.structure import spanning
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph


class LoopyResult(Result):
    """`log_z` is Bethe's estimate. `map_log_score` is the true log weight of `map`, which need not
    be the best assignment, and the max-marginals are scaled to it."""

    exact = False

    def __init__(
        self,
        model: FactorGraph,
        mode: str,
        temperature: float,
        settings: Settings,
        most_entries: int,
    ) -> None:
        structure = spanning(model)
        self.settings = settings
        self._loops = loop(
            structure.graph, 0 if mode == "max" else temperature, settings, most_entries
        )
        _check_beliefs(self._loops.run)
        trace = Trace(model, self._loops.run, structure, decode=mode == "max")
        super().__init__(trace, mode, temperature)
        self.residuals = self._loops.residuals
        """For each round, the most that any message asked to change."""

    @property
    def converged(self) -> bool:
        """Of the trace's run. In max mode the marginals take another: see `marginals_converged`."""
        return self._loops.converged

    @property
    def marginals_converged(self) -> bool:
        return self._summed_loops.converged

    @property
    def verdict(self) -> str:
        return self._loops.verdict

    @cached_property
    def log_z(self) -> float:
        run, estimate = self._summed, 0.0
        degree = np.bincount(run.graph.sender, minlength=len(run.graph))
        for number, family in enumerate(run.graph.families):
            shares = probabilities(run.final_beliefs(number), self.temperature).reshape(
                len(family.clusters), -1
            )
            held = shares > 0
            energy = (
                np.where(held, run.potentials[number].reshape(shares.shape), 0) / self.temperature
            )
            entropy = -(shares * np.where(held, log_of(shares), 0)).sum(axis=1)
            # A variable's entropy is counted in each of its factors, and should count once.
            counted_as = np.where(
                family.clusters < len(self.model.variables), 1 - degree[family.clusters], 1
            )
            estimate += float((shares * energy).sum() + counted_as @ entropy)
        return estimate

    @cached_property
    def map_log_score(self) -> float | None:
        return None if self.map is None else self.model.log_weight(self.map)

    @cached_property
    def log_max_marginals(self) -> dict[str, Floats] | None:
        if self.map_log_score is None:
            return None
        best = self.map_log_score if self.map_log_score > -np.inf else 0.0
        beliefs = ((name, self.trace.run.belief(n)) for n, name in enumerate(self.model.variables))
        return {name: logs - logs.max() + best for name, logs in beliefs}

    def best(self, count: int, among: Collection[str] | None = None) -> NoReturn:
        raise InputError("Ranking assignments needs an exact method, not loopy BP.")

    def sample(self, count: int, seed: int | None = None) -> NoReturn:
        raise InputError("Exact samples need an exact method, not loopy BP.")

    @cached_property
    def _summed_loops(self) -> Loops:
        if self.mode == "sum":
            return self._loops
        loops = loop(self.trace.run.graph, self.temperature, self.settings, most_entries=0)
        _check_beliefs(loops.run)
        return loops

    @cached_property
    def _summed(self) -> Propagation:
        return self._summed_loops.run


def _check_beliefs(run: Propagation) -> None:
    for number, family in enumerate(run.graph.families):
        if np.isneginf(
            run.final_beliefs(number).reshape(len(family.clusters), -1).max(axis=1)
        ).any():
            raise ContradictionError
