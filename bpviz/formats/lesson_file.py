"""The lesson file: Markdown, with a heading for each scene. docs/lessons.md describes it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from markdown_it.tree import SyntaxTreeNode

from bpviz import limits
from bpviz.errors import quoted
from bpviz.formats.course import slug
from bpviz.formats.lesson_text import Text, line_of, parse, text_of
from bpviz.formats.words import LineError, at_line, decoded

MOST_SCENES = 100
MOST_CHOICES = 9

_TICK_BOX = re.compile(r"\[([ xX]?)\]\s+")

Prose = list[dict[str, Any]]
"""Paragraphs, each with its `text`, and lists, each with its `items`."""


class Setting(NamedTuple):
    line: int
    key: str
    value: str


class Choice(NamedTuple):
    text: Text
    right: bool
    feedback: Prose


@dataclass
class Part:
    """Some words and the view beside them: a scene's opening, or its answer."""

    line: int
    settings: list[Setting] = field(default_factory=list)
    prose: Prose = field(default_factory=list)


@dataclass
class SceneText:
    title: str
    opening: Part
    question: Text = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    answer: Part | None = None

    @property
    def id(self) -> str:
        return slug(self.title)


class LessonText(NamedTuple):
    title: str
    summary: str
    scenes: list[SceneText]


@contextmanager
def noting(mistakes: list[LineError], line: int) -> Iterator[None]:
    """Carry on past a mistake, so that an author sees several at once."""
    try:
        with at_line(line):
            yield
    except LineError as mistake:
        mistakes.append(mistake)


def read_lesson(content: bytes, mistakes: list[LineError]) -> LessonText:
    """A scene with a mistake is left out, and the mistake noted. Any other mistake is raised."""
    blocks = parse(decoded(content))
    if not blocks or _level(blocks[0]) != "h1":
        line = line_of(blocks[0]) if blocks else 1
        raise LineError(line, 'A lesson starts with its title, as in "# Messages".')
    starts = [place for place, block in enumerate(blocks) if _level(block) == "h2"]
    if not starts:
        raise LineError(1, 'The lesson has no scenes. Start each with a heading, as in "## Z".')
    with at_line(line_of(blocks[starts[-1]])):
        limits.refuse_above(MOST_SCENES, len(starts), "The lesson has", "scenes")
    preface = blocks[1 : starts[0]]
    for block in preface:
        if block.type != "paragraph":
            raise LineError(line_of(block), 'Only a summary comes before the first "## scene".')
    scenes: dict[str, SceneText] = {}
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True):
        with noting(mistakes, line := line_of(blocks[start])):
            scene = _scene(blocks[start], blocks[start + 1 : end])
            if scenes.setdefault(scene.id, scene) is not scene:
                raise LineError(line, f"Two scenes are named {quoted(scene.title)}.")
    return LessonText(_title(blocks[0]), " ".join(map(_plain, preface)), list(scenes.values()))


def _scene(heading: SyntaxTreeNode, blocks: Sequence[SyntaxTreeNode]) -> SceneText:
    part = Part(line_of(heading))
    scene = SceneText(_title(heading), part)
    for block in blocks:
        line = line_of(block)
        if block.type == "fence" and block.info.strip().lower() == "view":
            if part.settings:
                raise LineError(line, "A scene has one view, and one more after its choices.")
            part.settings = list(_settings(block))
        elif block.type == "bullet_list" and any(map(_tick_box, block.children)):
            if scene.choices:
                raise LineError(line, "A scene asks one question. Start another scene.")
            if not part.prose or "text" not in part.prose[-1]:
                raise LineError(line, "Put the question in a paragraph just above its choices.")
            scene.question, scene.choices = part.prose.pop()["text"], _choices(block)
            part = scene.answer = Part(line)
        else:
            part.prose += _prose(block)
    return scene


def _settings(fence: SyntaxTreeNode) -> Iterator[Setting]:
    seen = set()
    for line, text in enumerate(fence.content.split("\n"), start=line_of(fence) + 1):
        if not text.strip():
            continue
        before, colon, value = text.partition(":")
        if not colon or not before.strip():
            raise LineError(
                line,
                f'{quoted(text.strip())} is not a setting such as "step: 3". A view ends with ```.',
            )
        word, *rest = before.split(maxsplit=1)
        key = " ".join([word.lower(), *rest]).strip()
        if key in seen:
            raise LineError(line, f"This view sets {quoted(key)} twice.")
        seen.add(key)
        yield Setting(line, key, value.strip())


def _choices(items: SyntaxTreeNode) -> list[Choice]:
    choices = []
    for item in items.children:
        if not (box := _tick_box(item)):
            raise LineError(line_of(item), 'A choice starts with "- [ ] ", or "- [x] " if right.')
        first, *rest = text_of(item.children[0])
        feedback = [block for child in item.children[1:] for block in _prose(child)]
        choices.append(Choice([first[box.end() :], *rest], bool(box[1].strip()), feedback))
    if not 2 <= len(choices) <= MOST_CHOICES:
        raise LineError(line_of(items), f"A question has from 2 to {MOST_CHOICES} choices.")
    if not any(choice.right for choice in choices):
        raise LineError(line_of(items), 'No choice is marked as right, with "[x]".')
    return choices


def _tick_box(item: SyntaxTreeNode) -> re.Match[str] | None:
    if not item.children or item.children[0].type != "paragraph":
        return None
    first = text_of(item.children[0])[0]
    return _TICK_BOX.match(first) if isinstance(first, str) else None


def _prose(block: SyntaxTreeNode) -> Prose:
    if block.type == "paragraph":
        return [{"text": text_of(block)}]
    inner = [[part for child in item.children for part in _prose(child)] for item in _items(block)]
    if block.type == "blockquote":
        return inner[0]
    return [{"items": inner, "ordered": block.type == "ordered_list"}]


def _items(block: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    if block.type == "blockquote":
        return [block]
    if block.type.endswith("_list"):
        return block.children
    advice = {
        "heading": 'Past the title, every heading starts a scene, with "##".',
        "hr": 'A scene needs no rule under it; the next "##" ends it.',
    }
    otherwise = "A block that is fenced or indented must be a view, which opens with ```view."
    raise LineError(line_of(block), advice.get(block.type, otherwise))


def _level(block: SyntaxTreeNode) -> str:
    return block.tag if block.type == "heading" else ""


def _title(heading: SyntaxTreeNode) -> str:
    if not slug(title := _plain(heading)):
        raise LineError(line_of(heading), "This heading needs some words.")
    return title


def _plain(block: SyntaxTreeNode) -> str:
    leaves = (node for node in block.children[0].walk(include_self=False) if node.token)
    return "".join(" " if leaf.type.endswith("break") else leaf.content for leaf in leaves)
