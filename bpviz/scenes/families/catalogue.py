"""The families on offer: their formulas, where their sliders start and how far they go."""

from collections.abc import Callable
from typing import NamedTuple

from bpviz import families, limits
from bpviz.algebra.families.family import Family, Parameter
from bpviz.draw.scales import Span


class Known(NamedTuple):
    """Something that a family holds fixed."""

    parameter: Parameter
    default: float
    track: Span
    step: float


class Entry(NamedTuple):
    """All that the page needs to show one family."""

    title: str
    build: Callable[[float], Family]
    formulas: tuple[str, str, str, str]
    """h, φ, w and A."""
    about: str
    conjugate: str
    usual: tuple[float, ...]
    guess: tuple[float, ...]
    usual_tracks: tuple[Span, ...]
    natural_tracks: tuple[Span, ...]
    window: tuple[Span, float] = ((0, 1), 1)
    """The range of x and the height at which the density is drawn, while it fits."""
    known: Known | None = None


_NAMELESS = "This prior has no common name, and updating it needs none."
_TRIALS = Parameter("n", "number of trials", 0, limits.MULTINOMIAL_TRIALS + 1)
_RING = families.LogLinear(
    (2, 2, 2, 2),
    {"ones": sum, "agreements": lambda x: sum(x[i] == x[i - 1] for i in range(len(x)))},
)

CATALOGUE = {
    "gaussian": Entry(
        "Gaussian",
        lambda _: families.Gaussian(),
        ("1/√(2π)", "(−x²/2, x)", "(1/σ², μ/σ²)", "w₂²/(2w₁) − ½ log w₁"),
        "x is any real number. In the usual parameters, A = μ²/(2σ²) + log σ.",
        "Over μ and 1/σ², this prior is a normal-gamma distribution.",
        usual=(1, 1),
        guess=(-1, 1.5),
        usual_tracks=((-3, 3), (0.4, 2.5)),
        natural_tracks=((0.2, 4), (-4, 4)),
        window=((-6, 6), 0.7),
    ),
    "multinomial": Entry(
        "Multinomial",
        families.Multinomial,
        ("n! / (x₁! x₂! x₃!)", "(x₁, x₂)", "(log p₁/p₃, log p₂/p₃)", "n log(1 + e^{w₁} + e^{w₂})"),
        "x counts three outcomes in n trials. The third has what is left: p₃ = 1 − p₁ − p₂.",
        "Over the chances p, this prior is Dirichlet(α₁, α₂, nβ − α₁ − α₂).",
        usual=(0.5, 0.3),
        guess=(0.2, 0.3),
        usual_tracks=((0.01, 0.98), (0.01, 0.98)),
        natural_tracks=((-4, 4), (-4, 4)),
        known=Known(_TRIALS, 10, (1, 30), 1),
    ),
    "poisson": Entry(
        "Poisson",
        lambda _: families.Poisson(),
        ("1/x!", "x", "log λ", "e^{w}"),
        "x counts events that come at a rate of λ. Every derivative of A is λ.",
        "Over the rate λ, this prior is a gamma distribution of shape α and rate β.",
        usual=(4,),
        guess=(1.5,),
        usual_tracks=((0.2, 12),),
        natural_tracks=((-1.5, 2.5),),
        window=((0, 22), 0.4),
    ),
    "exponential": Entry(
        "Exponential",
        lambda _: families.Exponential(),
        ("1", "x", "−λ", "−log(−w)"),
        "x is the wait for an event that comes at a rate of λ. A is finite only for w below 0.",
        "Over the rate λ, this prior is a gamma distribution of shape β + 1 and rate α.",
        usual=(0.8,),
        guess=(2,),
        usual_tracks=((0.4, 3),),
        natural_tracks=((-3, -0.4),),
        window=((0, 8), 2),
    ),
    "gamma": Entry(
        "Gamma",
        lambda _: families.Gamma(),
        ("1", "(log x, x)", "(k − 1, −λ)", "log Γ(w₁ + 1) − (w₁ + 1) log(−w₂)"),
        "x is above 0. For a whole k, it is the wait for k events at a rate of λ.",
        _NAMELESS,
        usual=(3, 1.5),
        guess=(2, 2.5),
        usual_tracks=((0.5, 8), (0.5, 4)),
        natural_tracks=((-0.5, 7), (-4, -0.5)),
        window=((0, 12), 0.8),
    ),
    "weibull": Entry(
        "Weibull, shape fixed",
        families.Weibull,
        ("k x^{k − 1}", "x^{k}", "−1/λ^{k}", "−log(−w)"),
        "x is above 0. The shape k is inside φ, so each k makes a family of its own.",
        "Over 1/λᵏ, this prior is a gamma distribution of shape β + 1 and rate α.",
        usual=(1.2,),
        guess=(0.7,),
        usual_tracks=((0.5, 2.5),),
        natural_tracks=((-4, -0.2),),
        window=((0, 6), 1.5),
        known=Known(Parameter("k", "shape", *limits.WEIBULL_SHAPE), 2, (0.5, 5), 0.1),
    ),
    "chi-square": Entry(
        "Chi-square",
        lambda _: families.ChiSquare(),
        ("e^{−x/2}", "log x", "ν/2 − 1", "log Γ(w + 1) + (w + 1) log 2"),
        "x is a sum of ν squared standard normals: a gamma whose rate of ½ has moved into h.",
        _NAMELESS,
        usual=(4,),
        guess=(8,),
        usual_tracks=((1, 12),),
        natural_tracks=((-0.5, 5),),
        window=((0, 28), 0.3),
    ),
    "dirichlet": Entry(
        "Dirichlet",
        lambda _: families.Dirichlet(),
        ("1", "(log x₁, log x₂, log x₃)", "a − 1", "Σ log Γ(w_{k} + 1) − log Γ(Σ (w_{k} + 1))"),
        "x is three shares that sum to 1: a point of the triangle.",
        _NAMELESS,
        usual=(5, 3, 2),
        guess=(2, 2, 2),
        usual_tracks=((0.5, 10),) * 3,
        natural_tracks=((-0.5, 9),) * 3,
    ),
    "geometric": Entry(
        "Geometric",
        lambda _: families.Geometric(),
        ("1", "x", "log(1 − p)", "w − log(1 − e^{w})"),
        "x counts the trials up to and including the first success.",
        "Over the chance p, this prior is Beta(β + 1, α − β).",
        usual=(0.35,),
        guess=(0.6,),
        usual_tracks=((0.2, 0.9),),
        natural_tracks=((-2.3, -0.22),),
        window=((1, 22), 0.7),
    ),
    "markov": Entry(
        "Log-linear Markov network",
        lambda _: _RING,
        (
            "1",
            "(Σ x_{i}, Σ [x_{i} = x_{i+1}])",
            "(log ψ₁, log ψ₂)",
            "log Σ_{x} exp(wᵀφ(x)) = log Z",
        ),
        "x is four bits in a ring. Each 1 has a weight of ψ₁, and each agreeing pair of ψ₂.",
        _NAMELESS,
        usual=(1.3, 1.6),
        guess=(0.8, 0.9),
        usual_tracks=((0.2, 5), (0.2, 5)),
        natural_tracks=((-2, 2), (-2, 2)),
        window=((0, 15), 0.4),
    ),
}
