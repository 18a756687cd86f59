"""A lesson's Markdown as marked text, with `$formulas$` and `{{figures}}`. HTML stays text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from bpviz.errors import quoted, suggestion
from bpviz.formats.text import LineError
from bpviz.limits import LESSON_NESTING

_SPANS = {
    "figure": re.compile(r"\{\{([^{}\n]*)\}\}"),
    "display": re.compile(r"\$\$([^$]+)\$\$"),
    # As in Pandoc, so that "$5 or $6" is not a formula.
    "math": re.compile(r"\$(?!\s)([^$]+)(?<!\s)\$(?!\d)"),
}
_LATEX_SPANS = {
    "math": re.compile(r"\\\(((?:[^\\]|\\[^()])+)\\\)"),
    "display": re.compile(r"\\\[((?:[^\\]|\\[^\[\]])+)\\\]"),
}
_CODE_OR_COMMENT = re.compile(r"(`[^`\n]+`)|<!--.*?(-->|\Z)", re.DOTALL)
# What would otherwise be shown to students as it was typed.
_STRAYS = {
    r"\{\{": "A figure opens with {{{{ but does not close with }}}}.",
    r"\{\s*(?:Z|best|assignments|\w+\([^{}]*\))\s*\}": "A figure has double braces: {{{0}}}.",
    r"\\[A-Za-z]{2,20}": "{0} works only in a formula, between two $ with no space inside them.",
    r"(?i)</?(?:b|i|u|p|br|em|strong|sub|sup|div|span|center|details)\s*/?>": (
        "HTML such as {0} would be shown as text. Use Markdown, or a formula."
    ),
    r"\[\^\w{1,20}\]": "A lesson cannot hold a footnote, such as {0}.",
    r"~~": "A lesson cannot strike text out with {0}.",
}
_MATH_PIECE = re.compile(r"\{\{[^{}\n]*\}\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_SCRIPTS = {"_": "sub", "^": "sup"}
_LONGEST_STRAY = 60
_COMMANDS = {
    **{"sum": "Σ", "prod": "∏", "to": "→", "rightarrow": "→", "leftarrow": "←", "cdot": "·"},
    **{"times": "×", "propto": "∝", "approx": "≈", "neq": "≠", "leq": "≤", "geq": "≥", "in": "∈"},
    **{"setminus": "∖", "mid": "|", "infty": "∞", "nabla": "∇", "top": "⊤", "ldots": "…"},
    **{"ell": "ℓ", "oplus": "⊕", "otimes": "⊗", "lambda": "λ", "Lambda": "Λ", ",": " "},
    **{word: word for word in ("log", "exp", "max", "min", "argmax", "{", "}", "_", "^")},
    **{word: word for word in ("ln", "arg", "argmin", "det", "%", "&", "#")},
    **{"le": "≤", "ge": "≥", "ne": "≠", "sim": "∼", "partial": "∂", "int": "∫", "pm": "±"},
    **{"dots": "…", "cdots": "⋯", "notin": "∉", "perp": "⊥", "gets": "←", "|": "‖"},
    **{"varepsilon": "ε", "varphi": "φ", ";": " ", " ": " ", "quad": "\N{EM SPACE}"},
    **dict.fromkeys(("left", "right", "big", "Big", "limits", "!"), ""),
}
_FONTS = {
    **dict.fromkeys(("mathbf", "boldsymbol", "bm", "textbf"), "strong"),
    **dict.fromkeys(("mathit", "textit"), "em"),
    **dict.fromkeys(("text", "mathrm", "mathcal", "mathbb", "operatorname"), ""),
}
_ACCENTS = {
    "hat": "\N{COMBINING CIRCUMFLEX ACCENT}",
    "bar": "\N{COMBINING MACRON}",
    "tilde": "\N{COMBINING TILDE}",
}
_ADVICE = {
    **dict.fromkeys(("frac", "dfrac", "tfrac"), " Write a fraction as a/b."),
    **dict.fromkeys(("begin", "\\"), " A formula is one line, with no matrices."),
}


class Figure(NamedTuple):
    """A number that the engine is to supply."""

    line: int
    request: str


class Place(NamedTuple):
    """The address of a link to a lesson, which only the whole course can confirm."""

    line: int
    address: str


Text = list[Any]
"""Strings, figures and `[mark, *children]` lists. A link's first child is its address or place."""


def parse(source: str) -> list[SyntaxTreeNode]:
    """The top-level Markdown blocks of a lesson, without its comments."""
    # A no-break space, as pasted from a web page, would keep "##" from being a heading.
    blocks, line = _markdown().parse(_uncommented(source.replace("\xa0", " "))), 1
    for block in blocks:
        line = block.map[0] + 1 if block.map else line
        if any(token.level > LESSON_NESTING for token in (block, *(block.children or ()))):
            cause = f"Lists, quotations or emphasis are nested past {LESSON_NESTING} levels."
            raise LineError(line, cause)
    return SyntaxTreeNode(blocks).children


def _uncommented(source: str) -> str:
    """An author's comments are not for students. Their lines stay, so that the rest keep theirs."""

    def kept(found: re.Match[str]) -> str:
        if not (found[1] or found[2]):
            line = source.count("\n", 0, found.start()) + 1
            raise LineError(line, "A comment opens with <!-- but does not close with -->.")
        return found[1] or "\n" * found[0].count("\n")

    return _CODE_OR_COMMENT.sub(kept, source)


def line_of(block: SyntaxTreeNode) -> int:
    """The line on which a block starts, counting from 1."""
    return block.map[0] + 1 if block.map else 1


def text_of(block: SyntaxTreeNode) -> Text:
    """The words of a paragraph or heading."""
    line = line_of(block)
    for node in block.children[0].walk(include_self=False):
        node.meta["line"] = line
        line += node.type.endswith("break") + node.content.count("\n") if node.token else 0
    return list(_inline(block.children[0]))


@cache
def _markdown() -> MarkdownIt:
    # The parser drops what lies past its own depth without a word, so that must be past ours.
    options = {"html": False, "typographer": True, "maxNesting": LESSON_NESTING + 2}
    markdown = MarkdownIt("commonmark", options).enable("smartquotes")
    markdown.inline.ruler.before("escape", "span", _span)
    return markdown


def _span(state: StateInline, silent: bool) -> bool:
    for kind, pattern in (*_SPANS.items(), *_LATEX_SPANS.items()):
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = found[1]
            state.pos = found.end()
            return True
    return False


def _inline(parent: SyntaxTreeNode) -> Iterator[Any]:
    for node in parent.children:
        line = node.meta["line"]
        match node.type:
            case "text":
                for pattern, said in _STRAYS.items():
                    if stray := re.search(pattern, node.content):
                        raise LineError(line, said.format(stray[0][:_LONGEST_STRAY]))
                # A line should not break inside "x = 0" or "3 · 1".
                yield re.sub(" ([=·]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", node.content)
            case "softbreak" | "hardbreak":
                yield " "
            case "code_inline":
                yield ["code", node.content]
            case "strong" | "em":
                yield [node.type, *_inline(node)]
            case "figure":
                yield Figure(line, node.content.strip())
            case "math" | "display":
                pieces = iter(_MATH_PIECE.findall(node.content.strip()))
                yield [node.type, *_formula(pieces, line, 0)]
            case "link" if str(node.attrs["href"]).startswith("#"):
                yield ["link", Place(line, unquote(str(node.attrs["href"]))), *_inline(node)]
            case "link" if re.match("https?://", str(node.attrs["href"])):
                yield ["link", node.attrs["href"], *_inline(node)]
            case "link":
                raise LineError(line, "A link must start with https://, http:// or #.")
            case _:
                raise LineError(line, "A lesson cannot hold a picture; its view is that.")


def _formula(pieces: Iterator[str], line: int, depth: int) -> Text:
    """Up to the brace that closes this group, or to the end if the depth is 0."""
    if depth > LESSON_NESTING:
        raise LineError(
            line, f"A formula's braces are nested too deeply, past {LESSON_NESTING} levels."
        )
    parts: Text = []
    for piece in pieces:
        if piece == "}":
            if depth:
                return parts
            break
        for part in _term(piece, pieces, line, depth):
            if parts and isinstance(part, str) and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
    else:
        if not depth:
            return parts
    raise LineError(line, "A formula's braces do not pair up.")


def _term(piece: str, pieces: Iterator[str], line: int, depth: int) -> Text:
    """One symbol or group, or else a script, font or accent with what it applies to."""
    word = piece[1:] if piece.startswith("\\") else ""
    if piece == "{" or depth > LESSON_NESTING:
        return _formula(pieces, line, depth + 1)
    if not (piece in _SCRIPTS or word in _FONTS or word in _ACCENTS or word == "sqrt"):
        return [_symbol(piece, line)]
    inner = _term(next((p for p in pieces if not p.isspace()), ""), pieces, line, depth + 1)
    if word == "sqrt":
        return ["√(", *inner, ")"]
    if word in _ACCENTS:
        return [*inner, _ACCENTS[word]]
    mark = _SCRIPTS.get(piece) or _FONTS[word]
    return [[mark, *inner]] if mark else inner


def _symbol(piece: str, line: int) -> str | Figure:
    if piece.startswith("{{"):
        return Figure(line, piece[2:-2].strip())
    if not piece.startswith("\\"):
        return piece
    word = piece[1:]
    if word in _COMMANDS:
        return _COMMANDS[word]
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if word.istitle() else 'SMALL'} LETTER {word}")
    except KeyError:
        near = suggestion(piece, (f"\\{known}" for known in (*_COMMANDS, *_FONTS)), closeness=0.8)
        advice = _ADVICE.get(word) or near or " If it is a symbol, type the symbol itself."
        raise LineError(line, f"Formulas do not have {quoted(piece)}.{advice}") from None
