"""BIF, in the bnlearn and JavaBayes dialects. docs/other-formats.md describes it."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, counted, listing
from bpviz.formats.bayes_net import BayesNet, check_count
from bpviz.formats.budget import Budget
from bpviz.formats.words import LineError, Words, at_line, decoded, plain_weight, unexpected
from bpviz.model.graph import FactorGraph

_MARKS = frozenset("{}()[];")
# Commas and bars count as spaces, which is what makes the two dialects one.
# A word is not a repeated group: that takes memory, or if possessive is misread by Python 3.11.2.
_PIECE = re.compile(
    r"""(?P<gap> [\s,|]+ | //[^\n]* | /\*.*?\*/ )
      | (?P<unclosed> /\* | "(?![^"\n]*") )
      | (?P<word> "[^"\n]*" | [{}()\[\];]
                | [^\s,|{}()\[\];"]+? (?= [\s,|{}()\[\];"] | /[/*] | \Z ) )""",
    re.VERBOSE | re.DOTALL,
)
_PROPERTY_TEXT = re.compile(r'(?:[^;"]++|"[^"\n]*+"|")*+')


class _Entry(NamedTuple):
    line: int
    kind: str
    labels: list[str]
    weights: list[float]


class _Block(NamedTuple):
    line: int
    child: str
    parents: list[str]
    entries: list[_Entry]


def read_bif(content: bytes, budget: Budget) -> FactorGraph:
    network, blocks = BayesNet(budget), []
    with Words(_pieces(decoded(content))) as words:
        for word in words:
            match word.lower():
                case "network":
                    network.title = " ".join(map(_unquoted, _until(words, "{", "a name")))
                    for statement in _statements(words):
                        _property(words, statement, '"property" or "}"')
                case "variable":
                    _read_variable(words, network)
                case "probability":
                    blocks.append(_read_block(words))
                case ";":
                    pass
                case _:
                    raise unexpected(word, '"network", "variable" or "probability"')
    for block in blocks:
        with at_line(block.line):
            network.add_table(block.child, block.parents, _table(network, block))
    return network.model()


def _pieces(text: str) -> Iterator[tuple[int, list[str]]]:
    """Words with their lines. A property is free text, so it comes as one word."""
    line, place, depth, previous = 1, 0, 0, ""
    while piece := _PIECE.match(text, place):
        word, place = piece[0], piece.end()
        if piece.lastgroup == "gap":
            line += word.count("\n")
            continue
        if piece.lastgroup == "unclosed":
            opened = "comment" if word == "/*" else "quotation"
            raise LineError(line, f"The {opened} that opens here is not closed.")
        depth += (word == "{") - (word == "}")
        starts_statement = depth == 1 and previous in ("{", ";")
        previous = word
        yield line, [word]
        if starts_statement and word.lower() == "property":
            rest = _PROPERTY_TEXT.match(text, place)
            assert rest
            place = rest.end()
            yield line, [rest[0]]
            line += rest[0].count("\n")


def _statements(words: Words) -> Iterator[str]:
    """The first word of each statement, up to the brace that closes the block."""
    while (word := words.take('"}"')) != "}":
        if word != ";":
            yield word


def _until(words: Words, closer: str, wanted: str) -> Iterator[str]:
    for word in words:
        if word == closer:
            return
        if word in _MARKS:
            raise unexpected(word, f'{wanted} or "{closer}"')
        yield word
    raise InputError(f'The file ends where "{closer}" should be.')


def _unquoted(word: str) -> str:
    return word.strip('"')


def _property(words: Words, statement: str, wanted: str) -> str:
    if statement.lower() != "property":
        raise unexpected(statement, wanted)
    text = words.take("the property")
    words.expect(";")
    return text


def _read_variable(words: Words, network: BayesNet) -> None:
    line = words.line
    name = " ".join(map(_unquoted, _until(words, "{", "a name")))
    states: list[str] = []
    properties = []
    for statement in _statements(words):
        if statement.lower() == "type" and not states:
            states = _read_states(words, name)
        else:
            wanted = '"property" or "}"' if states else '"type"'
            properties.append((words.line, _property(words, statement, wanted)))
    with at_line(line):
        network.add_variable(name, states, line)
    for property_line, text in properties:
        with at_line(property_line):
            network.add_property(name, text)


def _read_states(words: Words, name: str) -> list[str]:
    words.expect("discrete")
    words.expect("[")
    declared = words.whole_number("the number of states")
    words.expect("]")
    words.expect("{")
    states = [*map(_unquoted, _until(words, "}", "a state"))]
    if len(states) != declared:
        advice = " A name with a space or a comma needs quotes." if len(states) > declared else ""
        raise InputError(
            f"Variable {name} declares {counted(declared, 'state')} but lists {len(states):,}."
            f"{advice}"
        )
    return states


def _read_block(words: Words) -> _Block:
    line = words.line
    words.expect("(")
    names = [*map(_unquoted, _until(words, ")", "a variable"))]
    if not names:
        raise unexpected(")", "a variable")
    words.expect("{")
    entries = []
    for statement in _statements(words):
        kind, entry_line = statement.lower(), words.line
        if kind in ("table", "default", "("):
            labels = [*map(_unquoted, _until(words, ")", "a state"))] if kind == "(" else []
            weights = [*map(plain_weight, _until(words, ";", "a number"))]
            entries.append(_Entry(entry_line, kind, labels, weights))
        else:
            _property(words, statement, '"table", "default" or a row such as "(yes, no)"')
    return _Block(line, names[0], names[1:], entries)


def _table(network: BayesNet, block: _Block) -> Floats:
    child, parents = block.child, block.parents
    shape = network.admit_table(child, parents, block.line)
    table = np.full(shape, np.nan)
    default = None
    for line, kind, labels, weights in block.entries:
        with at_line(line):
            if kind == "table":
                check_count(f"The table of {child}", len(weights), math.prod(shape))
                if not np.isnan(table).all():
                    raise InputError(f"The table of {child} repeats rows that are given above.")
                table = np.moveaxis(np.reshape(weights, (shape[-1], *shape[:-1])), 0, -1)
            elif kind == "default":
                check_count(f"The default row of {child}", len(weights), shape[-1])
                if default is not None:
                    raise InputError(f"The table of {child} has two default rows.")
                default = weights
            else:
                _fill_row(network, block, table, labels, weights)
    unlisted = np.isnan(table[..., 0])
    if default is not None:
        np.copyto(table, default, where=unlisted[..., np.newaxis])
    elif not block.entries:
        raise InputError(f"The table of {child} is empty.")
    elif unlisted.any():
        index = np.unravel_index(unlisted.argmax(), unlisted.shape)
        labels = [network.variables[name][i] for name, i in zip(parents, index, strict=True)]
        raise InputError(f"The table of {child} has no row ({', '.join(labels)}) and no default.")
    return table


def _fill_row(
    network: BayesNet, block: _Block, table: Floats, labels: list[str], weights: list[float]
) -> None:
    if len(labels) != len(block.parents):
        raise InputError(
            f"A row of {block.child} has {counted(len(labels), 'label')}, but needs one for each "
            f"parent: {listing(block.parents) or 'it has none'}."
        )
    row = table[tuple(map(network.state_number, block.parents, labels))]
    subject = f"Row ({', '.join(labels)}) of {block.child}"
    check_count(subject, len(weights), len(row))
    if not math.isnan(row[0]):
        raise InputError(f"{subject} is given twice.")
    row[:] = weights
