"""Multiplying and marginalising factors in canonical form, block by block."""

from collections.abc import Sequence

from bpviz.algebra.logs import Floats
from bpviz.errors import counted
from bpviz.model.gaussian import product
from bpviz.teaching import markup
from bpviz.teaching.gaussian.notation import (
    MOST_VARIABLES_SHOWN,
    bracketed,
    factor_table,
    number,
    relation,
    sub,
)
from bpviz.teaching.markup import Block, Rich, joined, mark

Named = tuple[Rich, Sequence[str], Floats]
"""A factor's symbol, scope and packed matrix."""

_MOST_FACTORS_SHOWN = 5
_KEPT, _CROSS, _GONE = "in0", "in1", "in2"


def multiplying(factors: Sequence[Named], scope: Sequence[str], total: Floats) -> list[Block]:
    """Each factor padded with zeros to the product's scope, and their sum."""
    shown = factors[:_MOST_FACTORS_SHOWN]
    terms: Rich = [mark(f"in{n}", *label) for n, (label, _, _) in enumerate(shown)]
    terms += ["⋯"] * (len(factors) > len(shown))
    said = markup.formula(mark("out", "product"), " = ", *(joined(terms, " · ") or ["1"]))
    if len(scope) > MOST_VARIABLES_SHOWN:
        return [said, markup.text(f"It is over {counted(len(scope), 'variable')}.")]
    tables = []
    for place, (label, own, table) in enumerate(shown):
        padded = factor_table(label, scope, product(scope, [(own, table)]), f"in{place}")
        inside = (
            row in own and column in (*own, None) for row in scope for column in (*scope, None)
        )
        tables.append(padded | {"roles": [f"in{place}" if held else "padding" for held in inside]})
    outcome = factor_table(["product"], scope, total, "out")
    how = markup.text("Pad each with zeros, then add them entry by entry.", tone="quiet")
    return [said, how, markup.tables(*tables, outcome)]


def marginalising(
    scope: Sequence[str], total: Floats, variable: str, label: Rich, left: Floats
) -> list[Block]:
    """`left` is the product `total` with `variable`, the block B, integrated out."""
    rest, gone = [name for name in scope if name != variable], scope.index(variable)
    pivot = total[gone, gone]
    if not rest:
        mean, variance = total[0, 1] / pivot, 1 / pivot
        said = f"mean = {number(total[0, 1])} / {number(pivot)}{relation(mean)}{number(mean)}"
        return [
            markup.text("Nothing else is left in this factor, so it is the marginal:"),
            markup.formula(said),
            markup.formula(f"variance = 1 / {number(pivot)}{relation(variance)}{number(variance)}"),
        ]
    cross, inverse = mark(_CROSS, *sub("Λ", "AB")), mark(_GONE, *sub("Λ", "BB"), mark("sup", "−1"))
    blocks = [
        markup.formula(
            *(mark("out", "Λ′"), " = ", mark(_KEPT, *sub("Λ", "AA")), " − ", cross, " ", inverse),
            *(" ", mark(_CROSS, *sub("Λ", "BA"))),
        ),
        markup.formula(
            *(mark("out", "η′"), " = ", mark(_KEPT, *sub("η", "A")), " − ", cross, " ", inverse),
            *(" ", mark(_GONE, *sub("η", "B"))),
        ),
    ]
    named = ["B is ", mark(_GONE, markup.shortened(variable)), ", and A is "]
    blocks.insert(0, markup.text(*named, mark(_KEPT, *markup.names(rest)), ".", tone="quiet"))
    if len(scope) > MOST_VARIABLES_SHOWN:
        return blocks
    roles = [
        (_KEPT, _CROSS, _GONE)[(row == variable) + (column == variable)]
        for row in scope
        for column in (*scope, row)
    ]
    before = factor_table(["product"], scope, total, "own") | {"roles": roles}
    i, j = scope.index(rest[0]), scope.index(rest[-1])
    entry = [
        *(
            mark("out", number(left[0, -2])),
            relation(left[0, -2], *total[gone]),
            mark(_KEPT, number(total[i, j])),
        ),
        *(
            " − ",
            mark(_CROSS, bracketed(total[i, gone])),
            " · ",
            mark(_CROSS, bracketed(total[gone, j])),
        ),
        *(" / ", mark(_GONE, number(pivot))),
    ]
    after = factor_table(label, rest, left, "out") | {"marked": len(rest) - 1}
    return [*blocks, markup.tables(before, after), markup.formula(*entry)]
