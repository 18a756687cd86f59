"""A lesson's Markdown as marked text, with `$formulas$` and `{{figures}}`. HTML stays text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from bpviz.errors import quoted
from bpviz.formats.words import LineError

_SPANS = {
    "figure": re.compile(r"\{\{([^{}\n]*)\}\}"),
    "display": re.compile(r"\$\$([^$]+)\$\$"),
    # As in Pandoc, so that "$5 or $6" is not a formula.
    "math": re.compile(r"\$(?!\s)([^$]+)(?<!\s)\$(?!\d)"),
}
_MATH_PIECE = re.compile(r"\{\{[^{}\n]*\}\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_SCRIPTS = {"_": "sub", "^": "sup"}
_DEEPEST = 20
_COMMANDS = {
    **{"sum": "Σ", "prod": "∏", "to": "→", "rightarrow": "→", "leftarrow": "←", "cdot": "·"},
    **{"times": "×", "propto": "∝", "approx": "≈", "neq": "≠", "leq": "≤", "geq": "≥", "in": "∈"},
    **{"setminus": "∖", "mid": "|", "infty": "∞", "nabla": "∇", "top": "⊤", "ldots": "…"},
    **{"ell": "ℓ", "oplus": "⊕", "otimes": "⊗", "lambda": "λ", "Lambda": "Λ", ",": " "},
    **{word: word for word in ("log", "exp", "max", "min", "argmax", "{", "}", "_", "^")},
}


class Figure(NamedTuple):
    """A number that the engine is to supply."""

    line: int
    request: str


Text = list[Any]
"""Strings, figures and `[mark, *children]` lists. A link's first child is its address."""


def parse(source: str) -> list[SyntaxTreeNode]:
    # A no-break space, as pasted from a web page, would keep "##" from being a heading.
    blocks, line = _markdown().parse(source.replace("\xa0", " ")), 1
    for block in blocks:
        line = block.map[0] + 1 if block.map else line
        if any(token.level > _DEEPEST for token in (block, *(block.children or ()))):
            raise LineError(
                line, f"Lists, quotations or emphasis are nested past {_DEEPEST} levels."
            )
    return SyntaxTreeNode(blocks).children


def line_of(block: SyntaxTreeNode) -> int:
    return block.map[0] + 1 if block.map else 1


def text_of(block: SyntaxTreeNode) -> Text:
    """The words of a paragraph or heading."""
    return list(_inline(block.children[0], line_of(block)))


@cache
def _markdown() -> MarkdownIt:
    # The parser drops what lies past its own depth without a word, so that must be past ours.
    options = {"html": False, "typographer": True, "maxNesting": _DEEPEST + 2}
    markdown = MarkdownIt("commonmark", options).enable("smartquotes")
    markdown.inline.ruler.before("escape", "span", _span)
    return markdown


def _span(state: StateInline, silent: bool) -> bool:
    for kind, pattern in _SPANS.items():
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                token = state.push(kind, "", 0)
                token.content, token.meta = found[1], {"down": state.src.count("\n", 0, state.pos)}
            state.pos = found.end()
            return True
    return False


def _inline(parent: SyntaxTreeNode, first_line: int) -> Iterator[Any]:
    for node in parent.children:
        match node.type:
            case "text" if "{{" in node.content:
                raise LineError(first_line, "A figure opens with {{ but does not close with }}.")
            case "text":
                # A line should not break inside "x = 0" or "3 · 1".
                yield re.sub(" ([=·]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", node.content)
            case "softbreak" | "hardbreak":
                yield " "
            case "code_inline":
                yield ["code", node.content]
            case "strong" | "em":
                yield [node.type, *_inline(node, first_line)]
            case "figure":
                yield Figure(first_line + node.meta["down"], node.content.strip())
            case "math" | "display":
                pieces = iter(_MATH_PIECE.findall(node.content.strip()))
                yield [node.type, *_formula(pieces, first_line + node.meta["down"], 0)]
            case "link" if re.match("#|https?://", str(node.attrs["href"])):
                yield ["link", node.attrs["href"], *_inline(node, first_line)]
            case "link":
                raise LineError(first_line, "A link must start with https://, http:// or #.")
            case _:
                raise LineError(first_line, "A lesson cannot hold a picture; its view is that.")


def _formula(pieces: Iterator[str], line: int, depth: int) -> Text:
    """Up to the brace that closes this group, or to the end if the depth is 0."""
    if depth > _DEEPEST:
        raise LineError(line, f"A formula's braces are nested too deeply, past {_DEEPEST} levels.")
    parts: Text = []
    for piece in pieces:
        if piece == "}":
            if depth:
                return parts
            break
        script = _SCRIPTS.get(piece)
        first = next(pieces, "") if script else piece
        group = _formula(pieces, line, depth + 1) if first == "{" else [_symbol(first, line)]
        for part in [[script, *group]] if script else group:
            if parts and isinstance(part, str) and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
    else:
        if not depth:
            return parts
    raise LineError(line, "A formula's braces do not pair up.")


def _symbol(piece: str, line: int) -> str | Figure:
    if piece.startswith("{{"):
        return Figure(line, piece[2:-2].strip())
    if not piece.startswith("\\"):
        return piece
    word = piece[1:]
    try:
        case = "CAPITAL" if word.istitle() else "SMALL"
        return _COMMANDS.get(word) or unicodedata.lookup(f"GREEK {case} LETTER {word}")
    except KeyError:
        raise LineError(
            line, f"Formulas do not have {quoted(piece)}. Type the symbol itself, or a/b."
        ) from None
