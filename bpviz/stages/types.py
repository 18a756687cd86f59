"""What the player is sent for each kind of stage.

Nodes, links and messages are known by their places in their lists. Edge 2k runs from the first
node of link k to its second, and edge 2k + 1 runs back.
"""

from collections.abc import Sequence
from typing import Literal, NotRequired

from typing_extensions import TypeAliasType, TypedDict

from bpviz.draw.charts import HeatMap
from bpviz.draw.names import Typeset
from bpviz.draw.shapes import Box, Path, Shape
from bpviz.explain.markup import Picture as Picture
from bpviz.explain.markup import Rich

Sent = tuple[int, int, list[str]]
"""Its edge, the step at which it is sent, and the values that it carries."""
Choice = tuple[int, int, int]
"""A variable, the step from which one of its states is starred, and that state."""
Route = tuple[int, int, float]
"""The nodes that a message is drawn between, and how far its path bows to the left."""


class Backdrop(TypedDict):
    """The shapes that are there at every step, and the box that holds them."""

    box: Box
    shapes: Sequence[Shape]


class StageBase(Backdrop):
    """What all stages have. The player keeps a camera for each `id`."""

    id: str
    label: str
    title: NotRequired[Rich]
    home: NotRequired[Box | None]
    """The part to show at first, where the whole would be too small to read."""
    offset: NotRequired[int]
    """The scene's step at which the stage's own steps start."""
    hiddenDuring: NotRequired[tuple[int, int]]
    grow: NotRequired[float]
    """Its share of the canvas."""


class GraphNode(TypedDict):
    """A node's place, and those of its belief (`badge`) and of a name outside it (`caption`)."""

    id: str
    kind: Literal["variable", "factor", "clique"]
    name: str
    short: Typeset
    x: float
    y: float
    radius: float
    badge: Box | None
    caption: Box | None
    states: Sequence[str]
    observed: str | None
    hidden: NotRequired[bool]
    """Whether it is a factor that this picture does not draw."""
    child: NotRequired[str]
    """The variable whose conditional table it is."""


class Edge(TypedDict):
    """A line between two variables. In a network it is an arrow, from the first to the second."""

    ends: tuple[int, int]
    factor: int
    """The node of the first factor that has them both."""
    bend: float
    """How far its middle is to the left of straight."""


class Badge(TypedDict):
    """A variable's belief from `step` on: bars labelled with `cells`, or a Gaussian's `text`."""

    step: int
    bars: list[float]
    cells: list[str]
    text: NotRequired[str]
    bell: NotRequired[Sequence[float]]
    """Its mean and standard deviation as shares of the badge's width, and its height."""


class Marks(TypedDict, total=False):
    """Changes to the graph. Each ends with the steps at which it comes and goes."""

    veils: list[tuple[int, int, int]]
    """Nodes that are gone, or yet to come."""
    cuts: list[tuple[int, int, int]]
    """The same for links."""
    chords: list[tuple[int, int, int, int]]
    """Fill-in edges, each between two nodes."""
    made: list[tuple[int, list[int], str, int, int]]
    """New factors: the node that each replaces, its scope and its name."""


class RunOnStage(TypedDict, total=False):
    """What a run adds to a graph."""

    roots: Sequence[int]
    messages: list[Sent]
    beliefs: list[list[Badge]]
    chosen: list[Choice]


class Redrawn(TypedDict):
    """Another picture of the same model, which takes the stage from one step until another."""

    during: tuple[int, int]
    title: Rich
    picture: Picture
    shapes: Sequence[Shape]
    nodes: list[GraphNode]
    edges: list[Edge]


class GraphBase(StageBase):
    """Nodes and links, with a run over them."""

    picture: Picture
    edges: list[Edge]
    """What joins the variables, where the factors are not drawn."""
    routes: NotRequired[list[Route]]
    """For each edge of `links`, where its messages are drawn, if not along the link itself."""
    redrawn: NotRequired[list[Redrawn]]
    nodes: list[GraphNode]
    links: Sequence[tuple[int, int]]
    roots: Sequence[int]
    messages: list[Sent]
    beliefs: list[list[Badge]]
    chosen: list[Choice]
    editable: bool
    """Whether this is the user's own model, on which the drawing tools work."""
    settled: NotRequired[bool | None]
    """Whether every belief is final, or none is. By default, each variable's last one is."""
    marked: NotRequired[list[int]]
    """The messages that differ from another run's."""
    numbered: NotRequired[bool]
    """Whether each edge keeps the numbers of its newest message beside its arrow."""
    stretch: NotRequired[float]
    """How many times taller the graph is drawn than the model's positions have it."""
    clearance: NotRequired[float]
    """How far from each node's centre to keep in view, for the shading around it."""
    marks: NotRequired[Marks]
    separators: NotRequired[list[Box]]
    """In a junction tree, where each link's variables are written."""


class GraphStage(GraphBase):
    """A factor graph or a junction tree."""

    kind: Literal["graph"]


class Column(TypedDict):
    """One position of a trellis, with an entry in each list for each state.

    `steps` says when α, β and the posterior appear, for as many of them as ever do.
    """

    name: str
    label: str
    x: float
    ys: list[float]
    states: Sequence[str]
    psi: list[str]
    alpha: list[str]
    beta: list[str]
    belief: list[str]
    exact: bool
    steps: list[int]
    posterior: NotRequired[list[str]]
    short: NotRequired[list[str]]
    bars: NotRequired[list[float]]


class Gap(TypedDict):
    """The edges between two columns. Each side is an x, and the y of each state."""

    left: tuple[float, list[float]]
    right: tuple[float, list[float]]
    pattern: int
    winners: NotRequired[Sequence[tuple[int, int]]]


class Pattern(TypedDict):
    """A table of edge weights that some gaps share, and which of them are not 0."""

    cells: list[str]
    open: list[int]


class Lattice(TypedDict):
    """The numbers of a trellis."""

    columns: list[Column]
    gaps: list[Gap]
    patterns: list[Pattern]


class Card(TypedDict):
    """The size of a state's card, and the distances between columns and between rows."""

    width: int
    height: int
    pitch: int
    row: int
    tabs: Sequence[int]
    """On a card of one line, where ψ, α and β start."""


class Product(TypedDict):
    """How a state's belief is written as a product."""

    name: str
    times: str
    folded: bool
    scaled: bool


class TrellisStage(GraphBase, Lattice):
    """A trellis that is centred on y = 0, with any factor graph under it."""

    kind: Literal["trellis"]
    card: Card
    top: float
    letter: str
    product: Product
    frames: list[list[Column]]
    """Other columns for each step. If there are any, the cards show only the posterior."""


class Pane(TypedDict):
    """A part of a chart, which the page may move and stretch to fill the room that it has."""

    inner: Box
    """What stretches. Whatever lies around it keeps its distance, and all type keeps its size."""
    outer: NotRequired[Box]
    """All that it needs, if that is more than the backdrop shows."""
    title: NotRequired[str]
    keys: NotRequired[Sequence[tuple[str, Sequence[Shape]]]]
    """The legend: names, each with a sample that is centred on the origin."""
    own: NotRequired[tuple[int, int, int]]
    """Where, in the stage's shapes, its axes start, its title and legend start, and those stop.

    The page sets the title and legend afresh. Any other shape goes with the nearest pane.
    """
    keepsShape: NotRequired[bool]


class ChartStage(StageBase):
    """Any drawing that is not a graph. A panel's focus may lay more `shapes` over it."""

    kind: Literal["chart"]
    panes: Sequence[Pane]
    frames: Sequence[Sequence[Shape]]
    """What each step adds, such as the cursor. The last stays for any later steps."""
    trails: Sequence[Path]
    """Lines that grow by a point a step."""
    drag: NotRequired[list[float]]
    """The x of each step after the first, if dragging across the chart chooses one."""


class MatrixStage(StageBase):
    """Heat maps, as tables that can be typed in. A panel's focus may bring other `maps`."""

    kind: Literal["matrices"]
    names: Sequence[str]
    short: list[str]
    maps: list[HeatMap]
    cell: int
    editable: bool


Stage = TypeAliasType("Stage", GraphStage | TrellisStage | ChartStage | MatrixStage)
