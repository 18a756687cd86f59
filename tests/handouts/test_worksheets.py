import re
import shutil
import subprocess
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import bpviz
from bpviz.handouts.files import handout_of
from bpviz.handouts.run import run_of
from tests import oracle
from tests.conftest import skip_unless
from tests.handouts import awkward
from tests.test_cli import run


def key_of(model, **view):
    return handout_of(run_of(model, **view), ".md").files[".md"]


def sums_in(key):
    """Each line of working: its left side, and the value of each stage after it."""
    for line in re.sub(r"</?ins>|\*\*|<br>|, from .*", "", key).splitlines():
        found = re.fullmatch(
            r"(?:&emsp;|\d+\. )(p\(.*?\)|[μταβδbZ].*?) [=≈] ([\d(]|max\()(.*)", line
        )
        if found:
            stages = re.split(" [=≈] ", (found[2] + found[3]).replace("·", "*"))
            yield found[1], [eval(stage) for stage in stages]


def answers_in(key):
    """The result of each line of working, which must add up."""
    found = list(sums_in(key))
    for left, stages in found:
        assert stages == pytest.approx([stages[-1]] * len(stages), rel=5e-3, abs=0), left
    return {left: stages[-1] for left, stages in found}


def test_the_key_has_the_published_messages():
    key = key_of(bpviz.load("edinburgh-tree"))
    assert "μ<sub>E→x3</sub>(0) = 3·1 + 6·8 = 3 + 48 = **51**" in key
    found = dict(sums_in(key))
    assert len([left for left in found if re.fullmatch(r"μ.*\([01]\)", left)]) == 40
    assert [found[f"μ<sub>C→x1</sub>({s})"][-1] for s in "01"] == [19920, 25920]
    assert found["Z"] == [143520, 143520]


def test_a_max_marks_the_term_that_won():
    key = key_of(bpviz.load("edinburgh-tree"), mode="max")
    assert "μ<sub>E→x3</sub>(0) = max(3·1, 6·8) = max(3, <ins>48</ins>) = **48**" in key


@settings(max_examples=80)
@given(oracle.forests() | oracle.graphs(), st.sampled_from(["sum", "max"]), st.booleans())
def test_every_line_adds_up_and_the_answers_are_those_of_enumeration(model, mode, eliminating):
    weights = oracle.joint(model)
    assume(any(weights.values()))
    key = key_of(model, mode=mode, **{"method": "elimination"} if eliminating else {})
    answers = answers_in(key)
    free = [
        v for v, states in model.variables.items() if len(states) > 1 and not model.is_observed(v)
    ]
    if eliminating:
        order = re.findall(r"\* Eliminate (\w+): τ", key)
        assert (sorted(order), "μ" in key) == (sorted(free), False)
        free = order[-1:]
    if mode == "max":
        assert answers["best weight"] == pytest.approx(max(weights.values()), rel=1e-3, abs=0)
        best = dict(re.findall(r"(\w+) = (\w+)", key.rpartition("A best assignment:")[2]))
        assert oracle.weight_of(model, weights, best) == pytest.approx(max(weights.values()))
        return
    z = float(sum(weights.values()))
    assert answers["Z"] == pytest.approx(z, rel=1e-3, abs=0)
    for name in free:
        written = [answers[f"p({name} = {state})"] for state in model.variables[name]]
        assert written == pytest.approx(oracle.marginal(model, weights, [name]) / z, rel=1e-3)


@pytest.mark.parametrize("alpha", ["lecture", "textbook"])
@pytest.mark.parametrize(
    "example", ["find-preferred-tags", "umbrella-map-differs", "healthy-fever"]
)
def test_a_trellis_key_agrees_with_enumeration(example, alpha):
    model = bpviz.load(example)
    weights, row = oracle.joint(model), bpviz.trellis(model).chain.variables
    key = key_of(model, page="trellis", alpha=alpha)
    answers = answers_in(key)
    assert "μ" not in key
    assert answers["Z"] == pytest.approx(float(sum(weights.values())), rel=1e-3)
    for t, name in enumerate(row, start=1):
        a, b, belief = (
            np.array([answers[f"{letter}<sub>{t}</sub>({s})"] for s in model.variables[name]])
            for letter in "αβb"
        )
        assert belief == pytest.approx(oracle.marginal(model, weights, [name]), rel=1e-3)
        assert (a * b == pytest.approx(belief, rel=2e-3)) == (alpha == "textbook")

    key = key_of(model, page="trellis", alpha=alpha, mode="max")
    assert answers_in(key)["best weight"] == pytest.approx(max(weights.values()), rel=1e-3)
    path = re.search(r"A best path:\*\* (.*?)\.", key)[1].split(", ")
    best = {**model.evidence, **dict(zip(row, path, strict=True))}
    assert oracle.weight_of(model, weights, best) == pytest.approx(max(weights.values()))
    for t, (before, after) in enumerate(pairwise(path), start=2):
        assert before in re.search(rf"δ<sub>{t}</sub>\({after}\) .*, from (.*)", key)[1]


@pytest.mark.parametrize("mode", ["sum", "max"])
@pytest.mark.parametrize("view", [{}, {"method": "elimination"}, {"page": "trellis"}])
def test_a_worksheet_has_the_items_of_its_key_and_none_of_the_answers(mode, view):
    files = handout_of(
        run_of(bpviz.load("umbrella"), mode=mode, **view), ".md", worksheet=True
    ).files
    blank, key = (re.findall(r"^\*\*\d+\.\*\* [^=≈<]*", text, re.M) for text in files.values())
    assert blank == key
    assert not list(sums_in(files[".md"]))
    assert not re.search(r"0\.0343|0\.01157|<ins>|from rain", files[".md"])


def test_names_stay_text_in_markdown():
    page = MarkdownIt("commonmark").enable("table").render(key_of(awkward.MODEL))
    page = re.sub(r"<span>([$\\])</span>", r"\1", page)
    allowed = "h1 h2 p sub br strong pre code table thead tbody tr th td"
    assert set(re.findall(r"</?(\w+)", page)) == set(allowed.split())
    for cell in ("&lt;/script&gt;", "x_1 &amp; 50% = [~^#]", "=1+1", "@a|b", r"\end{document}"):
        assert re.search(f"<t[hd]>{re.escape(cell)}</t[hd]>", page), cell


def typeset(path):
    """Its text with no spaces, and a null at the end of each page."""
    skip_unless(shutil.which("pdflatex") and shutil.which("pdftotext"), "LaTeX is not installed")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    done = subprocess.run([*command, path.name], cwd=path.parent, capture_output=True)
    log = path.with_suffix(".log").read_text(encoding="latin-1")
    assert done.returncode == 0, log[-1500:]
    assert not re.search("Overfull|Missing character", log)
    text = subprocess.check_output(["pdftotext", "-layout", path.with_suffix(".pdf"), "-"])
    return "".join(text.decode().replace("\f", "\0").split())


@pytest.mark.parametrize("view", [{}, {"page": "trellis", "mode": "max"}])
def test_names_stay_text_in_latex_and_those_that_cannot_be_set_are_reported(tmp_path, view):
    with pytest.warns(UserWarning, match="pdflatex cannot set 雨 or ☔"):
        text = typeset(*bpviz.export(awkward.MODEL, tmp_path / "odd.tex", **view))
    for name in ["=1+1", "x_1 & 50%", r"\end{document}", "[~^#]", "U+96E8", "</title></script>"]:
        assert name.replace(" ", "") in text


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ("edinburgh-tree --method elimination", "=3·1+6·8=3+48=51"),
        ("asia", "0.004501"),
        ("ice-cream", "W33"),
    ],
)
def test_the_latex_compiles(tmp_path, arguments, line):
    assert run("export", *arguments.split(), "-o", tmp_path / "key.tex").exit_code == 0
    assert line in typeset(tmp_path / "key.tex")


def test_every_page_says_whose_it_is_and_whether_it_is_the_key(tmp_path):
    model, asked = bpviz.load("find-preferred-tags"), {"variants": ["Đức Thảo Ada"], "seed": "xyz"}
    _, sheet, key, _ = bpviz.export(model, tmp_path / "hw.tex", page="trellis", **asked)
    for path, kind in ((sheet, "worksheet"), (key, "answerkey")):
        text = typeset(path)
        assert "Tagging“findpreferredtags”" in unicodedata.normalize("NFKC", text)
        assert text.count(kind) == text.count("Ada") == text.count("\0") > 1
        assert ("xyz" in text) == (path == key)


@pytest.mark.filterwarnings("ignore:pdflatex cannot set")
def test_any_character_compiles(tmp_path):
    blocks = (range(33, 0x530), range(0x1E00, 0x2300), range(0xFB00, 0xFB07), [0x1F600, 0xAC00])
    letters = "".join(c for block in blocks for c in map(chr, block) if c.isprintable())
    title = " ".join(letters[start : start + 8] for start in range(0, len(letters), 8))
    model = bpviz.FactorGraph({"x": "ab"}, [], about={"title": f"{title}\n\nend"})
    assert "endSum-product" in typeset(*bpviz.export(model, tmp_path / "all.tex"))
