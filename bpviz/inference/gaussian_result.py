"""The answers of Gaussian inference."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.canonical import Normal
from bpviz.algebra.logs import Floats
from bpviz.caching import cached_property
from bpviz.errors import InputError
from bpviz.inference import gaussian, loopy
from bpviz.inference.display import Playable
from bpviz.inference.propagation import Propagation
from bpviz.inference.structure import Structure
from bpviz.model.gaussian import GaussianGraph
from bpviz.model.graph import Node

_FAR = 1e7
_LARGEST_CONSTANT = 1e12


class ImproperError(InputError):
    """Λ is not positive definite, as first shows at `variable`."""

    def __init__(self, variable: str, certain: bool = True) -> None:
        self.variable = variable
        doubt = (
            "The precision matrix is not positive definite, or is too near a singular one to "
            f"compute with: the variance of {variable} is infinite, or lost to rounding. Add a "
            "prior, or observe a variable."
        )
        super().__init__(
            "The precision matrix is not positive definite, so the model is not a distribution: "
            f"the integral over {variable} diverges. Either nothing holds the variables in place "
            "(add a prior, or observe one), or the entries off the diagonal outweigh those on it."
            if certain
            else doubt
        )


@dataclass(frozen=True, eq=False)
class GaussianMessage:
    """exp(log_constant + informationᵀx − ½ xᵀ precision x), for x in `scope`."""

    step: int
    sender: Node
    recipient: Node
    scope: tuple[str, ...]
    precision: Floats
    information: Floats
    log_constant: float


class GaussianResult(Playable, ABC):
    """`log_z` and the marginals are those of p_T(x) ∝ ∏ ψ^(1/T). The trace is that of T = 1."""

    exact = True

    def __init__(
        self, model: GaussianGraph, method: str, run: Propagation, mode: str, temperature: float
    ) -> None:
        self.model, self.method, self.run = model, method, run
        self.mode, self.temperature = mode, temperature

    def __repr__(self) -> str:
        how = f"{self.method}, {'exact' if self.exact else 'approximate'}"
        return f"<GaussianResult: {how}, on {self.model!r}, log Z = {self.log_z:.6g}>"

    @cached_property
    def marginals(self) -> dict[str, Normal]:
        """An observed variable has its value, and variance 0."""
        found = {name: Normal(value, 0.0) for name, value in self.model.evidence.items()}
        graph = self.run.graph
        for number, family in enumerate(graph.families):
            rows = np.flatnonzero(family.clusters < self._believers)
            means, covariances = canonical.moments(self.run.final_beliefs(number)[rows])
            variances = covariances.diagonal(axis1=1, axis2=2) * self.temperature
            names = (name for c in family.clusters[rows].tolist() for name in graph.scopes[c])
            normals = map(Normal, (means + 0.0).ravel().tolist(), variances.ravel().tolist())
            found.update(zip(names, normals, strict=True))
        return {name: found[name] for name in self.model.variables}

    @cached_property
    def log_z(self) -> float:
        """The natural log of ∫ ∏ψ over the free variables, with the evidence put in.

        NaN if a factor's own constant is so large that its rounding would show.
        """
        heat, total = self.temperature, self._near_0._log_integral()
        if not self._constants_hold:
            return math.nan
        if heat == 1:
            return total
        # The integral is the peak times a volume, and heat widens each direction by √T.
        volume = total - self._log_peak + len(self.model.free) * math.log(heat) / 2
        return self._log_peak / heat + volume

    @property
    def map(self) -> dict[str, float] | None:
        """In max mode: a Gaussian peaks at its mean."""
        return self._means if self.mode == "max" else None

    @property
    def map_log_score(self) -> float | None:
        return self._log_peak if self.mode == "max" else None

    @cached_property
    def trace(self) -> list[GaussianMessage]:
        graph, schedule, nodes = self.run.graph, self.run.schedule, self.model.nodes
        if self.method in ("elimination", "junction"):
            nodes = tuple(Node("clique", f"C{number + 1}") for number in range(len(graph)))
        messages = []
        for number, edge in enumerate(schedule.edge.tolist()):
            table = self.run.message(edge, number) + 0.0
            route = nodes[graph.sender[edge]], nodes[graph.recipient[edge]], graph.separator(edge)
            parts = table[:-1, :-1], table[:-1, -1], canonical.log_constant(table)
            messages.append(GaussianMessage(int(schedule.step[number]), *route, *parts))
        return messages

    @property
    def _believers(self) -> int:
        """The clusters whose beliefs give the marginals are those below this number."""
        on_nodes = self.method in ("tree", "loopy")
        return len(self.model.variables) if on_nodes else len(self.run.graph)

    @property
    def _means(self) -> dict[str, float]:
        return {name: normal.mean for name, normal in self.marginals.items()}

    @cached_property
    def _log_peak(self) -> float:
        near = self._near_0
        return near.model.log_weight(near._means) if self._constants_hold else math.nan

    @property
    def _constants_hold(self) -> bool:
        return sum(abs(factor.log_constant) for factor in self.model.factors) < _LARGEST_CONSTANT

    @cached_property
    def _near_0(self) -> "GaussianResult":
        """The same run with the origin moved to the means, if they are many deviations from it."""
        far = sum(m * m / v for m, v in self.marginals.values() if v) * self.temperature
        far += sum(abs(table[-1, -1]) for _, table in self.model.sliced)
        if not _FAR < far < math.inf or not self._constants_hold:
            return self
        means = self._means
        factors = [
            f.of(f.name, f.scope, canonical.shifted(f.table, [means[name] for name in f.scope]))
            for f in self.model.factors
        ]
        return self._again(
            replace(self.model, factors=factors, evidence=dict.fromkeys(self.model.evidence, 0))
        )

    @abstractmethod
    def _again(self, model: GaussianGraph) -> "GaussianResult": ...

    @abstractmethod
    def _log_integral(self) -> float: ...


class ExactGaussianResult(GaussianResult):
    def __init__(
        self, model: GaussianGraph, structure: Structure, mode: str = "sum", temperature: float = 1
    ) -> None:
        super().__init__(model, structure.method, gaussian.two_passes(structure), mode, temperature)
        self.structure = structure
        with np.errstate(all="ignore"):
            self._check_proper()

    def _log_integral(self) -> float:
        roots = self.structure.forest.roots
        return math.fsum(canonical.log_constant(self.run.total(root)) for root in roots)

    def _again(self, model: GaussianGraph) -> GaussianResult:
        cliques = self.structure.cliques
        order = cliques and [bucket.variable for bucket in cliques.buckets]
        return ExactGaussianResult(
            model, gaussian.structure_of(model, self.method, order or None, limits.FULL)
        )

    def _check_proper(self) -> None:
        """Σ Λ_ii Σ_ii grows without bound as Λ nears a singular matrix, in any units."""
        stiffness = dict.fromkeys(self.model.free, 0.0)
        for scope, table in self.model.sliced:
            for name, entry in zip(scope, table.diagonal().tolist(), strict=False):
                stiffness[name] += abs(entry)
        slack = np.array([own * self.marginals[name].variance for name, own in stiffness.items()])
        if not abs(slack).sum() / self.temperature < limits.GAUSSIAN_CONDITION:
            worst = self._first_divergent() or self.model.free[int(abs(slack).argmax())]
            raise ImproperError(worst, certain=not np.isfinite(slack).all())

    def _first_divergent(self) -> str | None:
        for message in self.trace:
            if not math.isfinite(message.log_constant):
                edge = self.run.schedule.edge[message.step - 1]
                scope = self.run.graph.scopes[self.run.graph.sender[edge]]
                return next((name for name in scope if name not in message.scope), None)
        return None


class LoopyGaussianResult(GaussianResult):
    """If it converges, its means are exact. Its variances and `log_z` (Bethe's) are not."""

    exact = False

    def __init__(
        self,
        model: GaussianGraph,
        settings: loopy.Settings,
        most_entries: int,
        mode: str = "sum",
        temperature: float = 1,
    ) -> None:
        loops = gaussian.loop(gaussian.clusters_of(model), settings, most_entries)
        self.settings = settings
        super().__init__(model, "loopy", loops.run, mode, temperature)
        self.residuals, self.converged, self.verdict = (
            loops.residuals,
            loops.converged,
            loops.verdict,
        )

    def _again(self, model: GaussianGraph) -> GaussianResult:
        return LoopyGaussianResult(model, self.settings, 0)

    def _log_integral(self) -> float:
        """Every node's integral, over that of the two messages on each edge."""
        run = self.run
        logs = [
            canonical.log_integral(run.final_beliefs(n)) for n in range(len(run.graph.families))
        ]
        last = run.newest(np.arange(len(run.graph.sender)), run.steps).tolist()
        for edge in range(0, len(last), 2):
            both = run.message(edge, last[edge]) + run.message(edge + 1, last[edge + 1])
            logs.append(-canonical.log_integral(both[None]))
        every = np.concatenate([[], *logs])
        return math.fsum(every) if np.isfinite(every).all() else math.nan
