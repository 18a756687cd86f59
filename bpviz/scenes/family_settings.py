"""The fields of a view that belong to the page on exponential families."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

Typed = FiniteFloat | str
"""A number, or text as it was typed. Empty text stands for the default."""
Values = Annotated[tuple[Typed, ...], Field(max_length=8)]
"""One for each parameter, or none for the defaults."""


class FamilySettings(BaseModel):
    aspect: Literal["family", "likelihood", "prior", "entropy", "graph"] = "family"
    family: Literal[
        "gaussian",
        "multinomial",
        "poisson",
        "exponential",
        "gamma",
        "weibull",
        "chi-square",
        "dirichlet",
        "geometric",
        "markov",
    ] = "gaussian"
    usual: Values = ()
    natural: Values = ()
    """The member, in either kind of parameter. The natural ones win."""
    known: Typed = ""
    """What the family holds fixed: the multinomial's trials, or the Weibull's shape."""
    along: Annotated[int, Field(ge=0, le=2)] = 0
    """Which natural parameter A is plotted against."""
    observations: str = ""
    """Typed data. Without any, `draws` observations are sampled from the member."""
    draws: Annotated[int, Field(ge=1, le=10_000)] = 50
    seed: Annotated[int, Field(ge=0)] = 0
    guess: Values = ()
    strength: Typed = ""
    """The conjugate prior: the usual parameters at its peak, and β."""
    support: Literal["die", "counts", "unit", "positive", "real"] = "real"
    constraints: tuple[Literal["mean", "variance", "mean_log", "mean_abs"], ...] | None = None
    target_mean: Typed = ""
    target_variance: Typed = ""
    target_mean_log: Typed = ""
    target_mean_abs: Typed = ""
    last_good: str = ""
    """These settings as JSON, from before the latest change. They stand in for any refused."""
