"""Plain floats are used only where nothing can leave their range, and change no message."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import bpviz
from bpviz import Factor, FactorGraph
from bpviz.algebra.semirings import LOG_SUM
from bpviz.inference.passes import InFloats, TwoPasses
from tests import oracle


@given(oracle.forests() | oracle.graphs(), st.sampled_from(["auto", "elimination"]))
def test_every_message_is_that_of_the_run_in_logs(model, method):
    assume(any(oracle.joint(model).values()))
    run = bpviz.infer(model, method=method).trace.run
    assume(isinstance(run, InFloats))
    in_logs = TwoPasses(run.forest, LOG_SUM, None)
    for edge in run.forest.two_passes:
        np.testing.assert_allclose(run.message(edge), in_logs.message(edge), atol=1e-11)


@pytest.mark.parametrize("weight", [1e-140, 1e-160, 1e-320, 1e140, 1e160])
@pytest.mark.parametrize("as_evidence", [False, True])
def test_products_near_the_ends_of_the_range(weight, as_evidence):
    """A and B must agree, and each weighs (w, 2w), so Z = 5w² whether or not a float holds it."""
    own = dict.fromkeys("AB", (weight, 2 * weight))
    factors = [Factor("same", "AB", np.eye(2))]
    factors += [] if as_evidence else [Factor(f"on {v}", v, table) for v, table in own.items()]
    model = FactorGraph(dict.fromkeys("AB", "01"), factors)
    result = bpviz.infer(model, evidence=own if as_evidence else None)
    assert isinstance(result.trace.run, InFloats) == (1e-150 < weight < 1e150)
    assert result.log_z == pytest.approx(math.log(5) + 2 * math.log(weight))
    assert result.marginals["A"] == pytest.approx([0.2, 0.8])


def test_the_number_of_assignments_counts_towards_the_range():
    result = bpviz.infer(oracle.chain(1_100, np.ones((2, 2)), [1, 1]))
    assert result.log_z == pytest.approx(1_100 * math.log(2))
