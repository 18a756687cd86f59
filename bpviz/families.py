"""Exponential families, for use from Python. Unlike `bpviz` itself, this loads SciPy."""

from bpviz.algebra.continuous_families import (
    ChiSquare,
    Dirichlet,
    Exponential,
    Gamma,
    Gaussian,
    Weibull,
)
from bpviz.algebra.discrete_families import Geometric, LogLinear, Multinomial, Poisson
from bpviz.algebra.family import Family, Member
from bpviz.learning.conjugate import Conjugate
from bpviz.learning.entropy import max_entropy
from bpviz.learning.nudging import log_z_slope

__all__ = [
    "ChiSquare",
    "Conjugate",
    "Dirichlet",
    "Exponential",
    "Family",
    "Gamma",
    "Gaussian",
    "Geometric",
    "LogLinear",
    "Member",
    "Multinomial",
    "Poisson",
    "Weibull",
    "log_z_slope",
    "max_entropy",
]
