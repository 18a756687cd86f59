"""The factor graph: p(x) = (1/Z) ∏ ψ_α(x_α). A graph that exists is valid and never changes."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from graphlib import CycleError, TopologicalSorter
from itertools import count
from types import MappingProxyType
from typing import Any, ClassVar, Literal, NamedTuple, Self, cast

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.arguments import constructor_explains_types, explains_types
from bpviz.caching import cached_property
from bpviz.display import Displayed
from bpviz.errors import InputError, counted, listing, quoted, suggestion

Kind = Literal["variable", "factor", "clique"]
Point = tuple[float, float]
Observation = str | Sequence[float] | float
"""A state, one weight per state (soft evidence), or a real variable's value."""

_LONGEST_CYCLE = 12


class Node(NamedTuple):
    """A name alone does not identify a node: a factor may bear a variable's name."""

    kind: Kind
    name: str

    @property
    def id(self) -> str:
        """`variable:NAME` or `factor:NAME`."""
        return f"{self.kind}:{self.name}"


@dataclass(frozen=True, eq=False, init=False)
class Factor:
    """A table of weights, with one axis for each variable of `scope`, in that order.

    If it names a `child`, which is in its scope, the table is p(child | the others).
    Factors with the same `shared` name have one table: editing or fitting it changes them all.
    """

    name: str
    scope: tuple[str, ...]
    table: Floats
    child: str | None = None
    shared: str | None = None

    @explains_types
    def __init__(
        self,
        name: str,
        scope: Iterable[str],
        table: Any,
        child: str | None = None,
        shared: str | None = None,
    ) -> None:
        try:
            weights = np.array(table, dtype=np.float64, order="C")
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"The table of factor {name} is not a grid of numbers.") from None
        weights.flags.writeable = False
        vars(self).update(name=name, scope=tuple(scope), table=weights, child=child, shared=shared)

    @classmethod
    def of(cls, name: str, scope: Iterable[str], table: Floats) -> Self:
        """A factor of this class, from a table in the form in which it keeps its own."""
        return cls(name, scope, table)

    @property
    def parents(self) -> tuple[str, ...]:
        """The rest of the scope, in order, if the factor has a child."""
        return () if self.child is None else tuple([v for v in self.scope if v != self.child])

    @property
    def child_axis(self) -> int | None:
        """The child's place in the scope, if there is a child."""
        return None if self.child is None else self.scope.index(self.child)

    def with_child_if_fits(self, child: str | None) -> "Factor":
        """The factor as p(child | the others) if its table can be that, and else with no child."""
        fits = child in self.scope and sums_to_one(self.table, self.scope.index(child)).all()
        return Factor(self.name, self.scope, self.table, child if fits else None)

    def with_table(self, table: Any) -> "Factor":
        """The factor with another table. It keeps its child if that table sums to 1 over it."""
        factor = Factor(self.name, self.scope, table)
        kept = self.child is not None and factor.table.ndim == len(self.scope)
        return factor.with_child_if_fits(self.child) if kept else factor

    def lined_up(self, scope: Sequence[str]) -> Floats:
        """The table with its axes in the order of a wider scope, and of length 1 for the rest."""
        table = self.table.transpose([self.scope.index(v) for v in scope if v in self.scope])
        return np.expand_dims(table, [axis for axis, v in enumerate(scope) if v not in self.scope])


@constructor_explains_types
@dataclass(frozen=True, eq=False, repr=False)
class FactorGraph(Displayed):
    """Variables with their states, factors over them, and any evidence."""

    gaussian: ClassVar[bool] = False
    widest_log: ClassVar[float] = math.inf
    """A bound on |log| of any sum of products of the factors' entries, unless that sum is 0."""
    variables: Mapping[str, Sequence[str]]
    factors: Sequence[Factor]
    evidence: Mapping[str, Observation] = field(default_factory=dict)
    root: Node | None = None
    positions: Mapping[Node, Point] = field(default_factory=dict)
    about: Mapping[str, Any] = field(default_factory=dict)
    """Title, note, source and whatever else a file carries that inference does not read."""

    def __post_init__(self) -> None:
        variables = {name: tuple(states) for name, states in self.variables.items()}
        vars(self).update(
            variables=MappingProxyType(variables),
            factors=tuple(self.factors),
            positions=MappingProxyType(dict(self.positions)),
            about=MappingProxyType(dict(self.about)),
        )
        size = len(self.variables) + len(self.factors)
        limits.refuse_above(limits.NODES, size, "The model has", "nodes")
        self._check_variables()
        self._check_factors()
        self._check_children()
        self._check_shared()
        self._check_evidence()

    def __repr__(self) -> str:
        sizes = counted(len(self.variables), "variable"), counted(len(self.factors), "factor")
        return f"<{type(self).__name__}: {', '.join(sizes)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Read-only mappings cannot be pickled or copied as they are.
        parts = dict(self.variables), self.factors, dict(self.evidence), self.root
        return type(self), (*parts, dict(self.positions), dict(self.about))

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """Variables, then factors. A node's place here is its number in inference."""
        return (
            *[Node("variable", name) for name in self.variables],
            *[Node("factor", factor.name) for factor in self.factors],
        )

    @cached_property
    def number(self) -> Mapping[Node, int]:
        """Each node's place in `nodes`."""
        return {node: place for place, node in enumerate(self.nodes)}

    @cached_property
    def links(self) -> tuple[tuple[int, int], ...]:
        """The numbers of the factor and the variable at the ends of each edge."""
        number = {name: place for place, name in enumerate(self.variables)}
        factors = enumerate(self.factors, start=len(number))
        return tuple([(place, number[name]) for place, factor in factors for name in factor.scope])

    @cached_property
    def conditionals(self) -> Mapping[str, Factor]:
        """For each variable that is a factor's child, that factor: p(variable | its parents)."""
        return {factor.child: factor for factor in self.factors if factor.child is not None}

    @cached_property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        """For every variable, those with an arrow into it."""
        given = self.conditionals
        return {name: given[name].parents if name in given else () for name in self.variables}

    @cached_property
    def shared_tables(self) -> Mapping[str, Sequence[Factor]]:
        """For the name of each shared table, the factors that use it."""
        users: dict[str, list[Factor]] = {}
        for factor in self.factors:
            if factor.shared is not None:
                users.setdefault(factor.shared, []).append(factor)
        return users

    def sharing(self, factor: Factor) -> Sequence[Factor]:
        """The factors that use this one's table, in order, with itself among them."""
        return [factor] if factor.shared is None else self.shared_tables[factor.shared]

    @property
    def is_network(self) -> bool:
        """Whether it is a Bayesian network: one conditional per variable, and no other factor."""
        return 0 < len(self.variables) == len(self.conditionals) == len(self.factors)

    @property
    def z_is_probability(self) -> bool:
        """Whether Z is that of the evidence: in a network, unless a soft weight is above 1."""
        soft = (seen for seen in self.evidence.values() if isinstance(seen, tuple))
        return self.is_network and all(max(weights) <= 1 for weights in soft)

    def need_states(self, job: str) -> None:
        """Refuse a Gaussian model, for a job that works on tables."""
        if self.gaussian:
            raise InputError(f"{job} needs variables with states, but this model is Gaussian.")

    def check_size(self, nodes: int, states: int, entries: int, advice: str) -> None:
        """Refuse a model with more `nodes`, `states` of a variable, or `entries` of a table."""
        limits.refuse_above(nodes, len(self.nodes), "The model has", "nodes", advice)
        for name, own in self.variables.items():
            limits.refuse_above(states, len(own), f"{name} has", "states", advice)
        for f in self.factors:
            limits.refuse_above(entries, f.table.size, f"Factor {f.name} needs", "entries", advice)

    def find(self, reference: str) -> Node | None:
        """Look up a name. A variable wins over a factor, unless it is written `factor:NAME`."""
        prefix, _, rest = reference.partition(":")
        for reading in ((prefix, rest), ("variable", reference), ("factor", reference)):
            if (place := self.number.get(cast(Node, reading))) is not None:
                return self.nodes[place]
        return None

    def node(self, reference: str) -> Node:
        """`find`, but an unknown name is an error."""
        if node := self.find(reference):
            return node
        name = reference.removeprefix("variable:").removeprefix("factor:")
        hint = suggestion(name, (node.name for node in self.nodes))
        raise InputError(f"There is no variable or factor named {quoted(name)}.{hint}")

    def reference(self, node: Node) -> str:
        """The shortest text that `node` reads back as this node."""
        if ":" not in node.name and (node.kind == "variable" or node.name not in self.variables):
            return node.name
        return node.name if self.node(node.name) == node else node.id

    def states(self, variable: str) -> Sequence[str]:
        """The names of a variable's states."""
        if variable not in self.variables:
            hint = suggestion(variable, self.variables)
            raise InputError(f"There is no variable named {quoted(variable)}.{hint}")
        return self.variables[variable]

    def state_number(self, variable: str, state: str) -> int:
        """A state's place among its variable's states."""
        states = self.states(variable)
        if state not in states:
            raise InputError(
                f"{variable} has no state {quoted(state)}; its states are {listing(states)}."
            )
        return states.index(state)

    def factor(self, name: str) -> Factor:
        """The factor with this name."""
        place = self.number.get(Node("factor", name))
        if place is None:
            raise InputError(f"There is no factor named {quoted(name)}.")
        return self.factors[place - len(self.variables)]

    def scope(self, node: Node) -> tuple[str, ...]:
        """The variables of a factor, or a variable alone."""
        return (node.name,) if node.kind == "variable" else self.factor(node.name).scope

    def likelihood(self, variable: str) -> Floats:
        """The evidence on a variable as one weight per state: all ones if there is none."""
        states = self.variables[variable]
        seen = self.evidence.get(variable)
        if seen is None:
            return np.ones(len(states))
        weights = [state == seen for state in states] if isinstance(seen, str) else seen
        return np.array(weights, dtype=np.float64)

    @explains_types
    def observing(self, evidence: Mapping[str, Observation | None]) -> Self:
        """The graph with more evidence. None withdraws a variable's evidence."""
        for name in evidence:
            self.states(name)
        merged = {**self.evidence, **evidence}
        other = self._copy(evidence={k: seen for k, seen in merged.items() if seen is not None})
        other._check_evidence()
        return other

    def rooted_at(self, node: Node | None) -> Self:
        """The same graph with another root."""
        return self._copy(root=node)

    def placed_at(self, positions: Mapping[Node, Point]) -> Self:
        """The same graph with other positions."""
        return self._copy(positions=MappingProxyType(dict(positions)))

    def rebuilt(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, but a node that is gone loses its position, and is not root."""
        graph = replace(self, **changes)
        positions = {node: at for node, at in graph.positions.items() if node in graph.number}
        root = graph.root if graph.root in graph.number else None
        return graph._copy(positions=MappingProxyType(positions), root=root)

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The variables that are not observed."""
        return tuple(name for name in self.variables if not self.is_observed(name))

    def is_observed(self, variable: str) -> bool:
        """Whether it has hard evidence."""
        return isinstance(self.evidence.get(variable), str)

    def log_weight(self, assignment: Mapping[str, str]) -> float:
        """The log of an assignment's weight, evidence included."""
        at = {name: self.state_number(name, assignment[name]) for name in self.variables}
        entries = [
            factor.table[tuple(at[name] for name in factor.scope)] for factor in self.factors
        ]
        entries += [self.likelihood(name)[at[name]] for name in self.evidence]
        return math.fsum(map(math.log, entries)) if all(entries) else -math.inf

    def cell_name(self, scope: Sequence[str], index: Iterable[int | np.intp]) -> str:
        """An entry of a table as users know it: `A=yes, B=no`."""
        return cell_name(self.variables, scope, index)

    def _copy(self, **changes: Any) -> Self:
        """A copy with the same variables and factors, which need no second check."""
        other = object.__new__(type(self))
        cached = "nodes", "number", "links", "widest_log", "conditionals", "parents"
        kept = (*(field.name for field in fields(self)), *cached)
        vars(other).update({k: vars(self)[k] for k in kept if k in vars(self)}, **changes)
        return other

    def _check_evidence(self) -> None:
        for name in [name for name in dict(self.evidence) if name not in self.variables]:
            hint = suggestion(str(name), self.variables)
            raise InputError(f"The evidence names an unknown variable, {quoted(name)}.{hint}")
        evidence = {name: self._observation(name, seen) for name, seen in self.evidence.items()}
        vars(self).update(evidence=MappingProxyType(evidence))

    def _check_variables(self) -> None:
        check_names(list(self.variables), "variable")
        for states, name in {states: name for name, states in self.variables.items()}.items():
            if not states:
                raise InputError(f"Variable {name} has no states; give it at least one.")
            check_names(states, "state", f" of {name}")

    def _check_factors(self) -> None:
        check_names([factor.name for factor in self.factors], "factor")
        for factor in self.factors:
            shape = shape_of(self.variables, factor.name, factor.scope)
            if factor.table.shape != shape:
                raise InputError(
                    f"The table of factor {factor.name} has the wrong shape: it is "
                    f"{_shape_name(factor.table.shape)}, but its scope ({', '.join(factor.scope)}) "
                    f"needs {_shape_name(shape)}."
                )
        # One pass over all the entries finds both any bad one and the `widest_log`.
        entries = np.concatenate([[1.0], *(factor.table for factor in self.factors)], None)
        starts = np.cumsum([0, 1, *(factor.table.size for factor in self.factors)])[:-1]
        entries[entries == 0] = 1
        least, most = np.minimum.reduceat(entries, starts), np.maximum.reduceat(entries, starts)
        if _unusable(least).any() or _unusable(most).any():
            for factor in self.factors:
                self._check_entries(f"Factor {factor.name}", factor.scope, factor.table)
        states = math.fsum(map(math.log, map(len, self.variables.values())))
        vars(self).update(widest_log=states + float(np.maximum(np.log(most), -np.log(least)).sum()))

    def _check_children(self) -> None:
        directed = [factor for factor in self.factors if factor.child is not None]
        # Tables of one shape are checked together, as a long chain has very many.
        alike: dict[tuple[tuple[int, ...], int], list[Factor]] = {}
        for factor in directed:
            if factor.child not in factor.scope:
                raise InputError(
                    f"The child of factor {factor.name}, {quoted(factor.child)}, is not in its "
                    f"scope ({', '.join(factor.scope)})."
                )
            if (other := self.conditionals[factor.child]) is not factor:
                raise InputError(
                    f"{factor.child} is the child of both {factor.name} and {other.name}, but a "
                    "variable has only one table given its parents."
                )
            axis = factor.scope.index(factor.child)
            alike.setdefault((factor.table.shape, axis), []).append(factor)
        for (_, axis), group in alike.items():
            fits = sums_to_one(np.array([factor.table for factor in group]), axis + 1)
            for place, *row in np.argwhere(~fits)[:1]:
                raise InputError(self._row_fault(group[place], axis, row))
        if cycle := directed and directed_cycle(self.parents):
            shown = cycle if len(cycle) <= _LONGEST_CYCLE else [*cycle[:4], "…", *cycle[-3:]]
            raise InputError(
                f"The arrows form a directed cycle, {' → '.join(shown)}. In a Bayesian network, "
                "no variable can be its own ancestor."
            )

    def _check_shared(self) -> None:
        check_names(list(self.shared_tables), "shared table")
        for name, (first, *others) in self.shared_tables.items():
            for other in others:
                both = f"Factors {first.name} and {other.name} share the table {quoted(name)}"
                if not np.array_equal(first.table, other.table):
                    raise InputError(f"{both}, but their tables differ.")
                if first.child_axis != other.child_axis:
                    raise InputError(f"{both}, so both need a child on the same axis, or neither.")

    def _row_fault(self, factor: Factor, axis: int, row: Sequence[int]) -> str:
        total = sum(np.moveaxis(factor.table, axis, -1)[tuple(row)].tolist())
        given = f" | {', '.join(factor.parents)}" if row else ""
        where = f" at {self.cell_name(factor.parents, row)}" if row else ""
        return (
            f"Factor {factor.name} is p({factor.child}{given}), so it must sum to 1 over "
            f"{factor.child}, but{where} it sums to {total:.6g}."
        )

    def _check_entries(self, owner: str, scope: Sequence[str], table: Floats) -> None:
        for index in np.argwhere(_unusable(table))[:1]:
            value = table[tuple(index)]
            fault = "a negative" if value < 0 else "an infinite" if value > 0 else "a NaN"
            raise InputError(
                f"{owner} has {fault} entry ({value:g} at {self.cell_name(scope, index)}). "
                "Weights must be finite numbers, 0 or more."
            )

    def _observation(self, name: str, seen: object) -> Observation:
        if isinstance(seen, str) or np.isscalar(seen):
            return self.variables[name][self.state_number(name, str(seen))]
        try:
            weights = np.array(seen, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"The evidence on {name} must be a state or a list of weights."
            ) from None
        if weights.shape != (len(self.variables[name]),):
            raise InputError(
                f"The soft evidence on {name} has {counted(weights.size, 'weight')}, but it needs "
                f"one for each state: {listing(self.variables[name])}."
            )
        self._check_entries(f"The evidence on {name}", (name,), weights)
        return tuple(weights.tolist())


def sums_to_one(table: Floats, axis: int = -1) -> Any:
    """For each row along `axis`, whether it sums to 1, give or take a file's rounding."""
    allowed = min(limits.ROUNDING_PER_STATE * table.shape[axis], limits.ROUNDING_PER_ROW)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.abs(table.sum(axis) - 1) <= allowed + 1e-12


def directed_cycle(parents: Mapping[str, Sequence[str]]) -> list[str]:
    """A path along arrows that ends where it began, such as `[A, B, A]`, or else an empty list."""
    earlier: set[str] = set()
    for name, own in parents.items():
        if not earlier.issuperset(own):
            break
        earlier.add(name)
    else:
        return []
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def check_names(names: Sequence[str], kind: str, owner: str = "") -> None:
    """Refuse names that are blank, too long, unprintable or repeated."""
    for name in () if _all_valid(names) else names:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"Every {kind}{owner} needs a name, as text; one has {name!r}.")
        if len(name) > limits.NAME_LENGTH or not name.isprintable():
            raise InputError(
                f"The {kind} name {quoted(ascii(name)[1:-1])}{owner} must be one line of printable "
                f"text, of at most {limits.NAME_LENGTH} characters."
            )
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise InputError(f"Two {kind}s{owner} are named {quoted(repeated)}; names must differ.")


def _all_valid(names: Sequence[str]) -> bool:
    try:
        return (
            "".join(names).isprintable()
            and all(map(str.strip, names))
            and max(map(len, names), default=0) <= limits.NAME_LENGTH
        )
    except TypeError:
        return False


def unused_names(stem: str, taken: Container[object], start: int = 1) -> Iterator[str]:
    """`f1`, `f2` and so on, for the stem `f`, passing over the names that are taken."""
    return (name for number in count(start) if (name := f"{stem}{number}") not in taken)


def cell_name(
    variables: Mapping[str, Sequence[str]], scope: Sequence[str], index: Iterable[int | np.intp]
) -> str:
    """`FactorGraph.cell_name`, for a model that is still being read."""
    named = [f"{v}={variables[v][int(i)]}" for v, i in zip(scope, index, strict=True)]
    return ", ".join(named) or "its only entry"


def shape_of(
    variables: Mapping[str, Sequence[str]], factor: str, scope: Sequence[str]
) -> tuple[int, ...]:
    """The shape of a table over `scope`, which is checked before any table is allocated."""
    check_scope(variables, factor, scope, limits.ARITY)
    shape = tuple([len(variables[name]) for name in scope])
    entries = math.prod(shape)
    limits.refuse_above(limits.TABLE_ENTRIES, entries, f"Factor {factor} needs", "entries")
    return shape


def check_scope(
    variables: Mapping[str, object], factor: str, scope: Sequence[str], most: int
) -> None:
    """Refuse a scope with an unknown or repeated variable, or with more than `most`."""
    for name in scope:
        if name not in variables:
            hint = suggestion(str(name), variables)
            raise InputError(f"Factor {factor} names an unknown variable, {quoted(name)}.{hint}")
    if len(set(scope)) < len(scope):
        repeated = Counter(scope).most_common(1)[0][0]
        raise InputError(f"Factor {factor} has {repeated} in its scope twice.")
    limits.refuse_above(most, len(scope), f"Factor {factor} has", "variables")


def _unusable(weights: Floats) -> Any:
    return ~((weights >= 0) & (weights < np.inf))


def _shape_name(shape: tuple[int, ...]) -> str:
    if len(shape) == 1:
        return f"a list of {shape[0]}"
    return "×".join(map(str, shape)) or "a single number"
