"""What is maximised. Each gradient is observed minus expected counts, pulled back to θ."""

from dataclasses import dataclass

import numpy as np

from bpviz.algebra.logs import Floats, Ints
from bpviz.caching import cached_property
from bpviz.learning.field import Field, strides_of
from bpviz.learning.parameters import Parameterisation


@dataclass(frozen=True, eq=False)
class Likelihood:
    """ℓ(θ) = Σ_n log p(x⁽ⁿ⁾) − |θ|²/2σ², where assignment `rows[n]` was seen `weights[n]` times.

    For a CRF, the field is the whole data set and there is one row, of all its labels.
    """

    field: Field
    parameters: Parameterisation
    rows: Ints
    weights: Floats
    sigma: float | None = None
    """Of the Gaussian prior, if there is one."""

    @cached_property
    def observed(self) -> Floats:
        """How often the data use each entry."""
        return self.field.observed(self.rows, self.weights)

    @cached_property
    def total(self) -> float:
        """The number of examples."""
        return float(self.weights.sum())

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        logs, pullback = self.parameters.logs(theta)
        value, expected = self.of_logs(logs)
        gradient = pullback(np.subtract(self.observed, expected, out=expected))
        if self.sigma is None:
            return value, gradient
        return value - float(theta @ theta) / (2 * self.sigma**2), gradient - theta / self.sigma**2

    def measured(self, theta: Floats) -> tuple[float, Floats]:
        """At θ, the value without the prior, and the expected counts."""
        return self.of_logs(self.parameters.logs(theta)[0])

    def of_logs(self, logs: Floats) -> tuple[float, Floats]:
        """The value without the prior, and the expected counts."""
        log_z, shares = self.field.expected(logs)
        seen, counts = self._seen
        shares *= self.total
        return float(counts @ logs[seen]) - self.total * log_z, shares

    @cached_property
    def _seen(self) -> tuple[Ints, Floats]:
        """An entry that was never seen adds nothing, even if its log is −inf."""
        return np.flatnonzero(self.observed), self.observed[self.observed != 0]


class PseudoLikelihood(Likelihood):
    """Σ_n Σ_i log p(x_i | the rest of x⁽ⁿ⁾), which needs no inference."""

    @cached_property
    def observed(self) -> Floats:
        """An entry counts once for each of its variables."""
        counts = np.zeros(self.field.length)
        for entries, shape in zip(self.field.used(self.rows), self.field.shapes, strict=True):
            weights = len(shape) * self.weights.repeat(entries.shape[1])
            counts += np.bincount(entries.ravel(), weights, len(counts))
        return counts

    def of_logs(self, logs: Floats) -> tuple[float, Floats]:
        entries, options, possible = self._alternatives
        scores = np.bincount(options, logs[entries], possible.size).reshape(possible.shape)
        scores = np.where(possible, scores, -np.inf)
        scores -= np.logaddexp.reduce(scores, axis=2, keepdims=True)
        taken = np.take_along_axis(scores, self.rows[..., None], axis=2).sum(axis=(1, 2))
        shares = (np.exp(scores) * self.weights[:, None, None]).ravel()
        expected = np.bincount(entries, shares[options], len(logs)).astype(float)
        return float(self.weights @ taken), expected

    @cached_property
    def _alternatives(self) -> tuple[Ints, Ints, np.ndarray]:
        """Each entry that changing one variable of one row would use, and which change that is."""
        field, (count, variables) = self.field, self.rows.shape
        widest = int(field.sizes.max(initial=1))
        entries, options = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        for group, shape, used in zip(
            field.groups, field.shapes, field.used(self.rows), strict=True
        ):
            for variable, stride, size in zip(
                group.scopes.T, strides_of(shape), shape, strict=True
            ):
                first = used - self.rows[:, variable] * stride
                entries.append(np.add.outer(first, stride * np.arange(size)).ravel())
                place = np.add.outer(np.arange(count) * variables, variable) * widest
                options.append(np.add.outer(place, np.arange(size)).ravel())
        possible = np.broadcast_to(
            np.arange(widest) < field.sizes[:, None], (count, variables, widest)
        )
        return np.concatenate(entries), np.concatenate(options), possible
