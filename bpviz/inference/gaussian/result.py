"""The answers of Gaussian inference."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.canonical import Normal
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import FLOATS, NumberType, as_floats
from bpviz.algebra.semirings import Table
from bpviz.caching import cached_property
from bpviz.display import Playable
from bpviz.errors import InputError
from bpviz.inference.cliques.orderings import TooLargeError
from bpviz.inference.forest import Forest
from bpviz.inference.gaussian.clusters import gaussian_clusters
from bpviz.inference.gaussian.loopy import GaussianLoopyBP
from bpviz.inference.loopy.rounds import Settings
from bpviz.inference.passes import two_passes
from bpviz.inference.propagation import Propagation
from bpviz.inference.structure import Structure, structure_of
from bpviz.inference.trace import Route
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import LARGE_TERM, GaussianGraph, diagonal_sizes
from bpviz.model.graph import Node


class ImproperError(InputError):
    """Λ is not positive definite, as first shows at `variable`."""

    def __init__(self, variable: str, certain: bool = True) -> None:
        self.variable, self.certain = variable, certain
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
class GaussianMessage(Route):
    """exp(log_constant + informationᵀx − ½ xᵀ precision x), for x in `scope`."""

    precision: Floats
    information: Floats
    log_constant: float


class GaussianResult(Playable, ABC):
    """`log_z` and the marginals are those of p_T(x) ∝ ∏ ψ^(1/T). The trace is that of T = 1."""

    exact = True
    run: Propagation
    number_type: NumberType
    """That of the tables in `run`. Every answer is rounded to floats."""

    def __init__(self, model: GaussianGraph, method: str, mode: str, temperature: float) -> None:
        self.model, self.method, self.mode, self.temperature = model, method, mode, temperature

    def __repr__(self) -> str:
        how = f"{self.method}, {'exact' if self.exact else 'approximate'}"
        return f"<GaussianResult: {how}, on {self.model!r}, log Z = {self.log_z:.6g}>"

    @cached_property
    def marginals(self) -> dict[str, Normal]:
        """An observed variable has its value, and variance 0."""
        found = {name: Normal(value, 0.0) for name, value in self.model.evidence.items()}
        for names, means, variances in self._moments():
            means, variances = canonical.rounded(means, variances)
            normals = map(Normal, means.tolist(), (variances * self.temperature).tolist())
            found.update(zip(names, normals, strict=True))
        return {name: found[name] for name in self.model.variables}

    @cached_property
    def log_z(self) -> float:
        """The natural log of ∫ ∏ψ over the free variables, with the evidence put in."""
        with self.number_type.arithmetic():
            heat, total = self.temperature, self._log_integral()
        if heat == 1:
            return total
        # The integral is the peak times a volume, and heat widens each direction by √T.
        volume = total - self._log_peak + len(self.model.free) * math.log(heat) / 2
        return self._log_peak / heat + volume

    @property
    def map(self) -> dict[str, float] | None:
        """In max mode: a Gaussian peaks at its mean."""
        means = {name: normal.mean for name, normal in self.marginals.items()}
        return means if self.mode == "max" else None

    @property
    def map_log_score(self) -> float | None:
        """In max mode: log ∏ψ at that peak."""
        return self._log_peak if self.mode == "max" else None

    @cached_property
    def trace(self) -> list[GaussianMessage]:
        """Every message, in the order sent."""
        graph, schedule, nodes = self.run.graph, self.run.schedule, self.model.nodes
        if self.method in ("elimination", "junction"):
            nodes = tuple(Node("clique", f"C{number + 1}") for number in range(len(graph)))
        messages = []
        for number, edge in enumerate(schedule.edge.tolist()):
            table = as_floats(self.run.sent(number)) + 0.0
            route = nodes[graph.sender[edge]], nodes[graph.recipient[edge]], graph.separator(edge)
            parts = table[:-1, :-1], table[:-1, -1], canonical.log_constant(table)
            messages.append(GaussianMessage(int(schedule.step[number]), *route, *parts))
        return messages

    def histories(self, variables: Sequence[int]) -> list[dict[int, Normal | None]]:
        """Free variables' beliefs, at each step that changes them. None is not a density."""
        with self.number_type.arithmetic():
            found = self.run.histories(variables)
            tables = np.array([belief for history in found for belief in history.values()])
            means, variances = canonical.moments(tables.reshape(-1, 2, 2))
        columns = (part.tolist() for part in canonical.rounded(means.ravel(), variances.ravel()))
        normals = (b if 0 < b.variance < math.inf else None for b in map(Normal, *columns))
        return [dict(zip(history, normals, strict=False)) for history in found]

    def _moments(self) -> list[tuple[list[str], Table, Table]]:
        """Batches of variables, with their means and variances in the run's own numbers."""
        graph = self.run.graph
        # On the factor graph the variables come first. A clique that adds none is not inverted.
        wanted, covered = [], set[str]()
        for cluster, scope in enumerate(graph.scopes):
            if not covered.issuperset(scope):
                wanted.append(cluster)
                covered.update(scope)
        found = []
        with self.number_type.arithmetic():
            for alike, beliefs in self.run.stacked_beliefs(wanted):
                means, covariances = canonical.moments(beliefs)
                names = [name for cluster in alike for name in graph.scopes[cluster]]
                found.append((names, means.ravel(), covariances.diagonal(axis1=1, axis2=2).ravel()))
        return found

    @cached_property
    def _log_peak(self) -> float:
        """log ∏ψ at the means. These are not rounded first, as that could be many deviations."""
        kind, means = self.number_type, dict[str, object]()
        for names, found, _ in self._moments():
            means.update(zip(names, found.tolist(), strict=True))
        with kind.arithmetic():
            corners = (
                canonical.shifted(table, np.array([means[name] for name in scope]))[-1, -1]
                for scope, table in self.model.sliced_in(kind)
            )
            return 0.0 - float(sum(corners)) / 2

    @abstractmethod
    def _log_integral(self) -> float: ...


class ExactGaussianResult(GaussianResult):
    """Two passes on a tree of nodes or cliques: in floats, or in decimals if floats lose digits."""

    def __init__(
        self, model: GaussianGraph, structure: Structure, mode: str = "sum", temperature: float = 1
    ) -> None:
        super().__init__(model, structure.method, mode, temperature)
        self._solve(structure, model.number_type)
        if self.number_type == FLOATS and not self._floats_suffice():
            del self.marginals
            graph = gaussian_clusters(model, model.decimals, structure.cliques)
            forest = Forest(graph, structure.forest.roots)
            self._solve(structure._replace(forest=forest), model.decimals)
        if self.number_type != FLOATS:
            self._check_proper()

    def _solve(self, structure: Structure, kind: NumberType) -> None:
        # Whatever is integrated out has met all of its factors, so its block is a block of Λ.
        # A divergent integral therefore means that Λ is not positive definite.
        self.structure, self.number_type = structure, kind
        with kind.arithmetic():
            self.run = two_passes(structure.forest, canonical.semiring_of(kind))

    def _floats_suffice(self) -> bool:
        """Whether Λ is positive definite, and each term Λ_ii x_i² is small where x is likely."""
        stiffness = self.model.stiffness
        return all(
            stiffness[name] * (mean * mean + variance / self.temperature) < LARGE_TERM
            for name, (mean, variance) in self.marginals.items()
        )

    def _log_integral(self) -> float:
        roots = self.structure.forest.roots
        return 0.0 - float(sum(self.run.total(root)[0, 0] for root in roots)) / 2

    def _check_proper(self) -> None:
        """Refuse a Λ that is singular, or would be if the given numbers were rounded otherwise.

        Σ Λ_ii Σ_ii grows without bound as Λ nears a singular matrix, in any units. A density's Λ
        is a square, so rounding its weights matters only at twice as many digits.
        """
        model, limit = self.model, limits.GAUSSIAN_CONDITION
        given = diagonal_sizes(model.variables, (f for f in model.factors if f.form == "canonical"))
        slack = np.array(
            [
                (given[name] + model.stiffness[name] / limit) * self.marginals[name].variance
                for name in model.free
            ]
        )
        if not slack.sum() / self.temperature < limit:
            worst = self._first_divergent() or model.free[int(slack.argmax())]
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
        settings: Settings,
        most_entries: int,
        mode: str = "sum",
        temperature: float = 1,
    ) -> None:
        super().__init__(model, "loopy", mode, temperature)
        self.settings, self.number_type = settings, model.number_type
        # Loopy BP can settle on a model that is no distribution at all. An exact run, if there is
        # room for one, refuses that, and also shows whether floats have digits enough.
        with suppress(TooLargeError):
            structure = structure_of(model, "auto", None, limits.APP)
            self.number_type = ExactGaussianResult(model, structure).number_type
        with self.number_type.arithmetic():
            loops = GaussianLoopyBP(model, self.number_type, settings).run(most_entries)
        self.run, self.residuals = loops.run, loops.residuals
        self.converged, self.verdict = loops.converged, loops.verdict

    def _log_integral(self) -> float:
        """Every node's integral, over that of the two messages on each edge."""
        run = self.run
        logs = [canonical.log_integral(b) for _, b in run.stacked_beliefs(range(len(run.graph)))]
        for edge in range(0, len(run.graph.sender), 2):
            logs.append(-canonical.log_integral(run.message(edge) + run.message(edge + 1)))
        total = float(sum(np.sum(part) for part in logs))
        return total if math.isfinite(total) else math.nan


def marginal_over(model: GaussianGraph, names: Sequence[str]) -> Table:
    """The packed marginal of a few free variables, in their order and in the model's `decimals`."""
    # A factor of 1 over them makes sure that some clique has them all.
    spare = next(f"f{n}" for n in range(len(model.nodes) + 1) if not model.find(f"f{n}"))
    one = GaussianFactor(spare, names, np.zeros((len(names),) * 2))
    joined = replace(model, factors=(*model.factors, one))
    result = ExactGaussianResult(joined, structure_of(joined, "junction", None, limits.APP))
    scopes, kind = result.run.graph.scopes, result.number_type
    clique = next(place for place, scope in enumerate(scopes) if set(names) <= set(scope))
    with kind.arithmetic():
        axes, belief = tuple(map(scopes[clique].index, names)), result.run.belief(clique)
        whole = len(axes) == len(scopes[clique])
        table = canonical.picked(belief, axes) if whole else canonical.integrated(belief, axes)
    return model.decimals.array(table) if kind == FLOATS else table
