import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from bpviz import Factor, FactorGraph, InputError
from bpviz.formats.models.conversions import from_networkx, from_pandas, to_networkx, to_pandas
from bpviz.formats.models.model_writing import to_document
from tests import oracle
from tests.formats.samples import GARDEN


def by_assignment(model):
    return {
        frozenset(zip(model.variables, states, strict=True)): weight
        for states, weight in oracle.joint(model).items()
    }


@given(oracle.forests())
def test_networkx_round_trip(model):
    graph = to_networkx(model)
    assert nx.is_bipartite(graph)
    assert (len(graph), graph.number_of_edges()) == (len(model.nodes), len(model.links))
    assert to_document(from_networkx(graph)) == to_document(model)


def test_a_graph_built_by_hand_takes_its_names_from_its_nodes():
    graph = nx.DiGraph([(1, "f")], title="Coin")
    graph.nodes[1].update(states=range(2), evidence=0)
    graph.nodes["f"].update(scope=[1], table=[1, 3])
    model = from_networkx(graph)
    assert (model.variables, model.evidence) == ({"1": ("0", "1")}, {"1": "0"})
    assert model.about == {"title": "Coin"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda g: g.add_node("x"), 'Node "x" needs either "states"'),
        (lambda g: g.add_node("Soil", states=["a"]), 'Two variables are named "Soil"'),
        (lambda g: g.add_node("x", states="ab"), "states of x must be a list"),
        (lambda g: g.add_node("x", states=2), "states of x must be a list"),
        (lambda g: g.add_node("factor:Soil", scope={"Soil"}), "scope of Soil must be a list"),
        (lambda g: g.add_node("factor:Soil", table=[1, 2]), "wrong shape"),
        (lambda g: g.add_node("variable:Soil", evidence="wet"), 'no state "wet"'),
        (lambda g: g.add_edge("variable:Soil", "variable:Crop"), "join a factor to a variable"),
        (lambda g: g.remove_edge("variable:Soil", "factor:Crop"), "edges to Crop and Frost, but"),
    ],
)
def test_a_broken_graph_is_refused(change, cause):
    graph = to_networkx(GARDEN)
    change(graph)
    with pytest.raises(InputError, match=cause):
        from_networkx(graph)


@given(oracle.forests())
def test_pandas_round_trip_with_the_rows_in_any_order(model):
    frames = {name: f.sample(frac=1, random_state=0) for name, f in to_pandas(model).items()}
    again = from_pandas(frames, model.evidence)
    assert again.variables == model.variables
    assert by_assignment(again) == by_assignment(model)


def test_a_frame_is_tidy():
    frame = to_pandas(GARDEN)["Crop"]
    assert list(frame) == ["Frost", "Soil", "Crop", "weight"]
    assert frame.iloc[3].tolist() == ["1", "Clay/Loam", "poor", 0.8]


def test_a_variable_may_be_named_weight():
    model = FactorGraph({"weight": ["1", "2"]}, [Factor("f", ["weight"], [5, 7])])
    assert list(to_pandas(model)["f"]) == ["weight", "weight_"]
    assert to_document(from_pandas(to_pandas(model))) == to_document(model)


def test_frames_typed_by_hand_are_matched_by_state():
    first = pd.DataFrame({"weight": ["1/4", 0.75], "X": [1, 0]})
    model = from_pandas({"f": first, "g": pd.DataFrame({"X": ["0", "1"], "weight": [2, 3]})})
    assert model.variables == {"X": ("1", "0")}
    assert [factor.table.tolist() for factor in model.factors] == [[0.25, 0.75], [3, 2]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: f.drop(index=3), "no row for Frost=1, Soil=Clay/Loam, Crop=poor"),
        (lambda f: pd.concat([f, f[:1]]), "2 rows for Frost=1, Soil=<5, Crop=good"),
        (lambda f: f[:0], "has no rows"),
        (lambda f: f.rename(columns={"weight": "p"}), 'needs a column named "weight"'),
        (lambda f: f.rename(columns={"Soil": "Crop"}), "Two columns of factor Crop"),
        (lambda f: f.assign(weight=np.nan), "row 0 has no value for weight"),
        (lambda f: f.assign(Soil=None), "row 0 has no value for Soil"),
        (lambda f: f.assign(weight="lots"), 'at row 0, "lots" is not a number'),
        (lambda f: f.assign(weight=-1), "negative entry"),
        (lambda f: f["weight"], "must be a DataFrame, not Series"),
    ],
)
def test_a_broken_frame_is_refused(change, cause):
    frames = to_pandas(GARDEN)
    with pytest.raises(InputError, match=cause):
        from_pandas({**frames, "Crop": change(frames["Crop"])})


def test_other_objects_are_refused():
    with pytest.raises(InputError, match="Expected a networkx graph"):
        from_networkx({})
    with pytest.raises(InputError, match="Expected a dict"):
        from_pandas(to_pandas(GARDEN)["Crop"])
    with pytest.raises(InputError, match="evidence must be a dict"):
        from_pandas(to_pandas(GARDEN), ["Crop"])
