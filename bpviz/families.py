"""Exponential families, for use from Python. Unlike `bpviz` itself, this loads SciPy."""

from bpviz.algebra.families.continuous import (
    ChiSquare,
    Dirichlet,
    Exponential,
    Gamma,
    Gaussian,
    Weibull,
)
from bpviz.algebra.families.discrete import Geometric, LogLinear, Multinomial, Poisson
from bpviz.algebra.families.family import Family, Member
from bpviz.learning.families.conjugate import Conjugate
from bpviz.learning.families.entropy import max_entropy
from bpviz.learning.families.log_partition import log_z_slope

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
