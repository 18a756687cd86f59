import itertools
import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import bpviz
from bpviz.draw.layout import placed, tidied
from bpviz.draw.shapes import Box
from bpviz.formats.models.examples import example_names
from bpviz.model import edits, templates
from bpviz.model.graph import Factor, FactorGraph, Node
from bpviz.stages.pictures import RADIUS, Diagram
from bpviz.stages.placement import placements
from tests import oracle


def assert_nothing_overlaps(model):
    places = placements(Diagram(tidied(model)))
    boxes = [box for place in places for box in (place.badge, place.caption) if box]
    for place in places:
        (x, y), r = place.at, RADIUS[place.node.kind]
        boxes.append(Box(x - r, y - r, x + r, y + r))
    assert not any(one.overlap(other) for one, other in itertools.combinations(boxes, 2))


@pytest.mark.parametrize("name", [name for name in example_names() if name != "denoise"])
def test_nothing_overlaps_in_the_examples(name):
    assert_nothing_overlaps(bpviz.load(name))


@pytest.mark.parametrize("shape", ["chain", "star", "random"])
@pytest.mark.parametrize("size", [1, 2, 7, 60])
def test_nothing_overlaps_in_the_starting_trees(shape, size):
    assert_nothing_overlaps(templates.tree(shape, size, np.random.default_rng(size)))


@given(oracle.forests())
def test_no_two_nodes_of_a_forest_touch(model):
    points = tidied(model).positions.values()
    assert all(math.dist(*pair) >= 90 for pair in itertools.combinations(points, 2))


@pytest.mark.parametrize("unobserved", ["", "2345", "12345"])
def test_a_chain_runs_left_to_right_with_its_observations_below(unobserved):
    model = tidied(bpviz.load("umbrella").observing({f"U{day}": None for day in unobserved}))
    hidden, seen = (
        [model.positions["variable", f"{kind}{day}"] for day in range(1, 6)] for kind in "RU"
    )
    assert hidden == sorted(hidden)
    assert len({y for _, y in hidden}) == 1
    assert all(x == below[0] and y < below[1] for (x, y), below in zip(hidden, seen, strict=True))


def test_nodes_stay_put_across_edits():
    before = placed(bpviz.load("edinburgh-tree"))
    after = placed(edits.delete(edits.add_factor(before, "G", ["x2", "x4"], (5, 5)), "D"))
    assert all(before.positions.get(node, (5, 5)) == at for node, at in after.positions.items())


@pytest.mark.parametrize("seed", range(5))
def test_a_network_is_layered_from_its_parents_down(seed):
    random = np.random.default_rng(seed)
    factors = []
    for child in range(40):
        scope = [f"v{n}" for n in (*random.permutation(child)[: random.integers(4)], child)]
        factors.append(Factor(f"p{child}", scope, np.full([2] * len(scope), 0.5), scope[-1]))
    model = tidied(FactorGraph({factor.child: ["0", "1"] for factor in factors}, factors))
    for factor in model.factors:
        heights = [model.positions["variable", name][1] for name in factor.scope]
        assert all(y < model.positions["factor", factor.name][1] for y in heights[:-1])
        assert model.positions["factor", factor.name][1] < heights[-1]
    assert all(
        math.dist(*pair) >= 80 for pair in itertools.combinations(model.positions.values(), 2)
    )


def test_an_edge_bows_around_a_variable_in_its_way():
    places = {Node("variable", name): (0, 160 * n) for n, name in enumerate("abc")}
    model = FactorGraph({v: ["0", "1"] for v in "abc"}, [Factor("f", "ac", np.eye(2), "c")])
    [line] = Diagram(placed(replace(model, positions=places)), "network").lines
    assert min(math.dist(point, (0, 160)) for point in line.points) > RADIUS["variable"] + 10
    assert math.dist(line.head[0], (0, 320)) == pytest.approx(RADIUS["variable"], abs=1.5)


@pytest.mark.parametrize("with_channel", [False, True])
def test_a_parity_code_fills_the_canvas(with_channel):
    random, bits = np.random.default_rng(0), [f"x{n}" for n in range(256)]
    sockets = np.concatenate([random.permutation(bits) for _ in range(3)]).reshape(128, 6)
    scopes = [sorted(set(row)) for row in sockets.tolist()] + [[bit] for bit in bits] * with_channel
    factors = [Factor(f"f{n}", scope, np.ones([2] * len(scope))) for n, scope in enumerate(scopes)]
    model = tidied(FactorGraph({bit: ["0", "1"] for bit in bits}, factors))
    points = np.array([*model.positions.values()])
    width, height = np.ptp(points, axis=0)
    assert 1.3 < width / height < 2
    assert (np.histogram2d(*points.T, bins=3)[0] > 10).all()
    assert all(math.dist(*pair) >= 60 for pair in itertools.combinations(points.tolist(), 2))


@pytest.mark.parametrize("side", [3, 4, 6])
def test_a_square_grid_stands_upright(side):
    pairs = [[f"x{r}{c}" for r, c in edge] for edge in nx.grid_2d_graph(side, side).edges]
    factors = [Factor("".join(pair), pair, np.ones((2, 2))) for pair in pairs]
    at = tidied(FactorGraph({name: "ab" for pair in pairs for name in pair}, factors)).positions
    for one, other in pairs:
        short, long = sorted(abs(np.subtract(at["variable", one], at["variable", other])))
        assert short < 0.25 * long


def test_a_name_stands_between_its_variable_and_a_belief_above_it():
    factor = bpviz.Factor("f", ["Burglary", "Earthquake"], [[1, 2], [3, 4]])
    model = placed(bpviz.FactorGraph(dict.fromkeys(factor.scope, "01"), [factor]))
    for place in placements(Diagram(model, "factor"))[:2]:
        assert place.badge.bottom <= place.caption.top < place.caption.bottom < place.at[1]


def test_a_name_that_is_moved_takes_its_box_along():
    model = placed(bpviz.FactorGraph({"a long name": ["0", "1"]}, []))
    (place,) = placements(Diagram(model))
    assert place._replace(label_at=(500, 700)).caption.centre == pytest.approx((500, 700))
