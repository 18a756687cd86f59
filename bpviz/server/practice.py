"""The requests for practice. The browser keeps the progress, and sends all of it each time."""

import contextlib
import hashlib
import json
from dataclasses import replace
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field, model_validator
from typing_extensions import TypedDict

from bpviz import limits
from bpviz.errors import InputError, listing, quoted, suggestion
from bpviz.explain import markup
from bpviz.explain.markup import Focus, Panel, mark
from bpviz.explain.overview import title_of
from bpviz.formats import share_link
from bpviz.formats.lessons.course import PREFIX, Course, slug
from bpviz.formats.models.examples import example_names, load_example
from bpviz.formats.models.model_writing import to_document
from bpviz.inference.forest import CycleError
from bpviz.model.chains.chain import chain_of
from bpviz.model.graph import FactorGraph
from bpviz.practice.be_the_node import quiz
from bpviz.practice.exercises import check_suitable, exercise_on
from bpviz.practice.generate import Level, generated
from bpviz.practice.homework import check_homework
from bpviz.practice.progress import Controls, Progress
from bpviz.practice.questions import Exercise
from bpviz.practice.scheduler import schedule
from bpviz.practice.stage import Signpost, practice_stage, signposts
from bpviz.scenes.controls import View
from bpviz.scenes.pages import STUDIO, TRELLIS
from bpviz.server.documents import admitted, from_text, to_text
from bpviz.server.lesson_plans import examples_of
from bpviz.server.sharing import without_own_data
from bpviz.stages.graph import graph_stage
from bpviz.stages.types import GraphStage, TrellisStage

_ACTIVITIES = {"scheduler": schedule, "node": quiz, "homework": check_homework}
_CHOICES = ("activity", "form", "mode", "alpha", "level")


class Setup(BaseModel):
    """Which exercise. A link holds these fields."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    activity: Literal["scheduler", "node", "homework"] = "scheduler"
    form: Literal["graph", "trellis"] = "graph"
    mode: Literal["sum", "max"] = "sum"
    alpha: Literal["lecture", "textbook"] = "lecture"
    level: Level = "easy"
    seed: Annotated[str, Field(max_length=limits.PRACTICE_SEED_CHARACTERS)] = "1"
    """Any text, so that a student's name or number can give them an exercise of their own."""
    example: str = ""
    code: str = ""
    """A model, packed as in a share link. With neither this nor an example, one is generated."""

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """Passing over a misspelt field would hand a class the wrong exercise."""
        if not isinstance(given, dict):
            return given
        fields = {key.strip().lower(): value for key, value in given.items()}
        for key in (key for key in fields if key not in cls.model_fields):
            known = list(cls.model_fields)
            hint = suggestion(key, known) or f" There are {listing(known)}."
            raise InputError(f"An exercise link has no field named {quoted(key)}.{hint}")
        for key in (key for key in _CHOICES if key in fields):
            typed, options = str(fields[key]), get_args(cls.model_fields[key].annotation)
            fields[key] = typed.strip().lower()
            if fields[key] not in options:
                said = f"An exercise's {key} is {listing(options, 'or')}, not {quoted(typed)}."
                raise InputError(said)
        return fields


class PracticeRequest(BaseModel):
    setup: Setup = Setup()
    model: str = ""
    progress: Progress = Progress()


class OpenedExercise(TypedDict):
    id: str
    """What the progress is kept under."""
    title: str
    model: str
    setup: Setup
    form: Literal["graph", "trellis"]
    """The graph, unless the model and the activity allow the trellis."""
    view: View
    """The page and the settings with which the app plays the same run."""
    nextSeed: str
    hasTrellis: bool
    link: str | None
    examples: list[str]
    """Those that there can be an exercise on."""
    mostTries: int
    longestCell: int
    longestSeed: int


def open_exercise(request: PracticeRequest) -> OpenedExercise:
    """The exercise that a setup names or, given a `model`, the one on that."""
    setup = request.setup
    model = from_text(request.model) if request.model else admitted(_named_model(setup))
    seed = setup.seed or "1"
    is_generated = not (request.model or setup.example or setup.code)
    has_trellis = setup.activity != "scheduler" and (is_generated or _is_chain(model))
    form = setup.form if has_trellis else "graph"
    page = TRELLIS if form == "trellis" else STUDIO
    ways: dict[str, str] = {"activity": setup.activity, "form": form, "mode": setup.mode}
    ways |= {"alpha": setup.alpha} if form == "trellis" else {}
    source = {"level": setup.level, "seed": seed}
    if not is_generated:
        source = {"example": setup.example} if setup.example else {"code": setup.code}
    # Moving a node or changing the title leaves it the same exercise.
    content = to_document(replace(model, positions={}, about={}), compact=True)
    identity = hashlib.sha256(json.dumps([content, ways]).encode()).hexdigest()[:16]
    if request.model:
        source = {"code": ""}
        with contextlib.suppress(InputError):
            check_suitable(model)
            shared = to_document(without_own_data(model), compact=True)
            source = {"code": share_link.pack(shared, {})}
    return {
        "id": identity,
        "title": title_of(model),
        "model": to_text(model),
        "setup": setup,
        "form": form,
        "view": {"page": page.name, "mode": setup.mode, "alpha": setup.alpha},
        "nextSeed": str(int(seed) + is_generated) if seed.isdecimal() else "1",
        "hasTrellis": has_trellis,
        "link": urlencode(ways | source) if all(source.values()) else None,
        "examples": [*_suitable_own(_course()), *_suitable_examples()],
        "mostTries": limits.PRACTICE_TRIES,
        "longestCell": limits.NUMBER_CHARACTERS,
        "longestSeed": limits.PRACTICE_SEED_CHARACTERS,
    }


class MarkedExercise(Controls):
    stage: GraphStage | TrellisStage
    panel: Panel
    signposts: list[Signpost]
    tally: str


def mark_exercise(request: PracticeRequest) -> MarkedExercise:
    """Mark the progress so far, and set out the question that comes next."""
    setup = request.setup
    on_trellis = setup.form == "trellis" and setup.activity != "scheduler"
    try:
        exercise = _exercise(request.model, setup.mode, on_trellis, setup.alpha == "textbook")
    except InputError as error:
        return _obstacle(from_text(request.model), error)
    turn = _ACTIVITIES[setup.activity](exercise, request.progress)
    return {
        **turn.controls,
        "stage": practice_stage(exercise, turn),
        "panel": turn.panel,
        "signposts": signposts(exercise, turn),
        "tally": turn.tally,
    }


def _named_model(setup: Setup) -> FactorGraph:
    if setup.example:
        return _example(setup.example)
    if setup.code:
        return from_text(json.dumps(share_link.unpack(setup.code)[0]))
    return generated(setup.seed or "1", setup.level, chain=setup.form == "trellis")


def _course() -> Course | None:
    """The lessons page reports a folder that cannot be read."""
    with contextlib.suppress(InputError):
        return Course.chosen()
    return None


def _example(given: str) -> FactorGraph:
    """A built-in name keeps its meaning; any other is looked for in the course."""
    name = slug(given.lower().removeprefix(PREFIX).removesuffix(".json"))
    course, own_only = _course(), given.lower().startswith(PREFIX)
    own, built_in = course.examples if course else {}, [] if own_only else example_names()
    if name in built_in:
        return load_example(name)
    for known in (given.removeprefix(PREFIX), name):
        if course and known in own:
            return course.example(known)
    hint = suggestion(name, [*own, *built_in])
    raise InputError(f"There is no example named {quoted(given)}.{hint}")


def _is_chain(model: FactorGraph) -> bool:
    try:
        check_suitable(model)
        chain_of(model)
    except InputError:
        return False
    return True


@cache
def _suitable_examples() -> list[str]:
    return _suitable({name: load_example(name) for name in example_names()})


@lru_cache(maxsize=4)
def _suitable_own(course: Course | None) -> list[str]:
    return [PREFIX + name for name in _suitable(examples_of(course)[0])] if course else []


def _suitable(models: dict[str, FactorGraph]) -> list[str]:
    suitable = []
    for name, model in models.items():
        with contextlib.suppress(InputError):
            exercise_on(model)
            suitable.append(name)
    return suitable


@lru_cache(maxsize=64)
def _exercise(text: str, mode: str, on_trellis: bool, folded: bool) -> Exercise:
    return exercise_on(from_text(text), mode, on_trellis, folded)


def _obstacle(model: FactorGraph, error: InputError) -> MarkedExercise:
    blocks, focus, drawn = [markup.text(str(error))], Focus(), FactorGraph({}, [])
    if isinstance(error, CycleError):
        said = "Around a cycle every node waits for the one before it. Practice needs a tree."
        blocks = [markup.text("This graph has a cycle:"), markup.formula(mark("out", error.path))]
        blocks.append(markup.text(said))
        focus, drawn = {"alarm": error.cycle, "ring": True}, model
    blocks.append(
        markup.text("Choose another from the menu above, or have one generated.", tone="quiet")
    )
    sentence = ["There is no exercise on this model."]
    return {
        "stage": graph_stage(drawn, "practice"),
        "panel": markup.panel(title_of(model), sentence, blocks, focus),
        "signposts": [],
        "tally": "",
        "at": "",
        "done": True,
    }
