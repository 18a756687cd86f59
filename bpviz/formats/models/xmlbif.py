"""XMLBIF 0.3. docs/other-formats.md describes it."""

import math
import re
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from bpviz import limits
from bpviz.errors import InputError, quoted
from bpviz.formats.models.bayes_net import BayesNet
from bpviz.formats.models.declarations import check_count
from bpviz.formats.models.tokens import Tokens
from bpviz.formats.text import LineError, at_line, decoded
from bpviz.model.graph import FactorGraph

# An editor that saves a file in another encoding leaves "UTF-8" standing, so that says nothing.
_DECLARED_CODE_PAGE = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf|us-ascii)""", re.IGNORECASE)


@dataclass(slots=True)
class _Element:
    tag: str
    line: int
    attributes: dict[str, str]
    children: list["_Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join("".join(self.pieces).split())

    def every(self, tag: str) -> list["_Element"]:
        return [child for child in self.children if child.tag == tag]

    def only(self, tag: str) -> "_Element":
        found = self.every(tag)
        if len(found) != 1:
            raise LineError(self.line, f"<{self.tag}> needs one <{tag}>, but has {len(found):,}.")
        return found[0]


def read_xmlbif(content: bytes, most_entries: int) -> FactorGraph:
    """The Bayesian network in an XMLBIF file, with a factor for each variable."""
    root = _parsed(content)
    if root.tag != "BIF":
        raise LineError(root.line, f"An XMLBIF file opens with <BIF>, not {quoted(root.tag)}.")
    body, network = root.only("NETWORK"), BayesNet(most_entries)
    network.title = " ".join(name.text for name in body.every("NAME"))
    for variable in body.every("VARIABLE"):
        with at_line(variable.line):
            _add_variable(network, variable)
    for definition in body.every("DEFINITION"):
        with at_line(definition.line):
            _add_table(network, definition)
    return network.model()


def _add_variable(network: BayesNet, variable: _Element) -> None:
    name = variable.only("NAME").text
    kind = variable.attributes.get("TYPE", "nature").lower()
    if kind in ("decision", "utility"):
        raise InputError(f"{quoted(name)} is a {kind} node, and a Bayes net has none.")
    network.add_variable(name, [state.text for state in variable.every("OUTCOME")], variable.line)
    for child in variable.children:
        with at_line(child.line):
            if child.tag == "PROPERTY":
                network.add_property(name, child.text)
            elif child.tag == "OBS" and child.text:
                network.observe(name, child.text)


def _add_table(network: BayesNet, definition: _Element) -> None:
    child, table = definition.only("FOR").text, definition.only("TABLE")
    parents = [parent.text for parent in definition.every("GIVEN")]
    shape = network.table_shape(child, parents, definition.line)
    lines = map(str.split, "".join(table.pieces).split("\n"))
    with Tokens(enumerate(lines, start=table.line)) as tokens:
        weights = tokens.weights()
    with at_line(table.line):
        check_count(f"The table of {child}", len(weights), math.prod(shape))
    network.add_table(child, parents, weights.reshape(shape))


def _parsed(content: bytes) -> _Element:
    """Expat is used directly because ElementTree neither keeps lines nor refuses entities."""
    parser = expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    open_elements = [_Element("", 1, {})]
    declared_attributes = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        limits.refuse_above(limits.NESTING, len(open_elements), "The tags are nested", "deep")
        in_upper_case = {key.upper(): value for key, value in attributes.items()}
        element = _Element(tag.rpartition(":")[2].upper(), parser.CurrentLineNumber, in_upper_case)
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def comment(text: str) -> None:
        # The numbers that follow keep their lines.
        open_elements[-1].pieces.append("\n" * text.count("\n"))

    def refuse_entity(name: str, *_: object) -> NoReturn:
        raise InputError(f"XML entities are not expanded; write {quoted(name)} out in full.")

    def count_attribute(*_: object) -> None:
        nonlocal declared_attributes
        declared_attributes += 1
        subject = "The DOCTYPE declares at least"
        limits.refuse_above(limits.XML_ATTRIBUTES, declared_attributes, subject, "attributes")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].pieces.append(text)
    parser.CommentHandler = comment
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.AttlistDeclHandler = count_attribute
    source = content if _DECLARED_CODE_PAGE.match(content) else decoded(content)
    try:
        parser.Parse(source, True)
    except expat.ExpatError as error:
        cause = f"The file is not valid XML: {expat.ErrorString(error.code)}."
        raise LineError(error.lineno, cause) from None
    except InputError as error:
        raise LineError(parser.CurrentLineNumber, error) from None
    except (LookupError, ValueError):
        raise LineError(1, "The file's encoding cannot be read; save it again as UTF-8.") from None
    return open_elements[0].children[0]
