import csv
import math
import re
import shutil
import subprocess

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import bpviz
from bpviz.handouts.files import handout_files
from bpviz.handouts.roster import read_roster
from bpviz.handouts.run import run_of
from tests import oracle
from tests.conftest import skip_unless
from tests.handouts import awkward
from tests.test_cli import run


def key_of(model, **view):
    return handout_files(run_of(model, **view), ".md")[".md"]


def sums_in(key):
    """Each line of working: its left side, and the value of each stage after it."""
    for line in re.sub(r"</?ins>|\*\*|<br>", "", key).splitlines():
        found = re.fullmatch(r"&emsp;([μbp].*?\)) [=≈] (.*)|\d+\. (Z|best weight) [=≈] (.*)", line)
        if found:
            stages = re.split(" [=≈] ", (found[2] or found[4]).replace("·", "*"))
            yield found[1] or found[3], [eval(stage) for stage in stages]


def test_the_key_has_the_published_messages():
    key = key_of(bpviz.load("edinburgh-tree"))
    assert "μ<sub>E→x3</sub>(0) = 3·1 + 6·8 = 3 + 48 = **51**" in key
    found = dict(sums_in(key))
    assert len([left for left in found if left.startswith("μ")]) == 40
    assert [found[f"μ<sub>C→x1</sub>({s})"][-1] for s in "01"] == [19920, 25920]
    assert found["Z"] == [143520, 143520]


def test_a_max_marks_the_term_that_won():
    key = key_of(bpviz.load("edinburgh-tree"), mode="max")
    assert "μ<sub>E→x3</sub>(0) = max(3·1, 6·8) = max(3, <ins>48</ins>) = **48**" in key


@settings(max_examples=80)
@given(oracle.forests() | oracle.graphs(), st.sampled_from(["sum", "max"]))
def test_every_line_adds_up_and_the_answers_are_those_of_enumeration(model, mode):
    weights = oracle.joint(model)
    assume(any(weights.values()))
    key = key_of(model, mode=mode)
    found = list(sums_in(key))
    for left, stages in found:
        assert stages == pytest.approx([stages[-1]] * len(stages), rel=5e-3, abs=0), left
    answers = {left: stages[-1] for left, stages in found}
    if mode == "max":
        assert answers["best weight"] == pytest.approx(max(weights.values()), rel=1e-3, abs=0)
        best = dict(re.findall(r"(\w+) = (\w+)", key.rpartition("A best assignment:")[2]))
        assert oracle.weight_of(model, weights, best) == pytest.approx(max(weights.values()))
        return
    z = float(sum(weights.values()))
    assert answers["Z"] == pytest.approx(z, rel=1e-3, abs=0)
    for name, states in model.variables.items():
        if len(states) > 1 and not model.is_observed(name):
            written = [answers[f"p({name} = {state})"] for state in states]
            assert written == pytest.approx(oracle.marginal(model, weights, [name]) / z, rel=1e-3)


@pytest.mark.parametrize("mode", ["sum", "max"])
def test_a_worksheet_has_the_items_of_its_key_and_none_of_the_answers(mode):
    files = handout_files(run_of(bpviz.load("edinburgh-tree"), mode=mode), ".md", None, True)
    blank, key = (re.findall(r"^\*\*\d+\.\*\* [^=<]*", text, re.M) for text in files.values())
    assert [item[:9] for item in blank] == [item[:9] for item in key]
    assert not list(sums_in(files[".md"].replace(r" = \_", "")))
    assert "36864" not in files[".md"]
    assert "143520" not in files[".md"]


def test_names_stay_text_in_markdown():
    page = MarkdownIt("commonmark").enable("table").render(key_of(awkward.MODEL))
    page = re.sub(r"<span>([$\\])</span>", r"\1", page)
    allowed = "h1 h2 p sub br strong pre code table thead tbody tr th td"
    assert set(re.findall(r"</?(\w+)", page)) == set(allowed.split())
    for cell in ("&lt;/script&gt;", "x_1 &amp; 50% = [~^#]", "=1+1", "@a|b", r"\end{document}"):
        assert re.search(f"<t[hd]>{re.escape(cell)}</t[hd]>", page), cell


def typeset(path):
    skip_unless(shutil.which("pdflatex") and shutil.which("pdftotext"), "LaTeX is not installed")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    done = subprocess.run([*command, path.name], cwd=path.parent, capture_output=True)
    log = path.with_suffix(".log").read_text(encoding="latin-1")
    assert done.returncode == 0, log[-1500:]
    assert not re.search("Overfull|Missing character", log)
    text = subprocess.check_output(["pdftotext", "-layout", path.with_suffix(".pdf"), "-"])
    return "".join(text.decode().split())


@pytest.mark.parametrize("mode", ["sum", "max"])
def test_names_stay_text_in_latex(tmp_path, mode):
    for path in bpviz.export(awkward.MODEL, tmp_path / "odd.tex", worksheet=True, mode=mode):
        text = typeset(path)
        for name in [*awkward.NAMES, r"\end{document}", "[~^#]", "U+96E8", "</title>"]:
            assert name.replace(" ", "") in text


@pytest.mark.parametrize(
    ("example", "line"),
    [("edinburgh-tree", "=3·1+6·8=3+48=51"), ("asia", "0.004501"), ("ice-cream", "W33")],
)
def test_the_latex_compiles(tmp_path, example, line):
    assert run("export", example, "-o", tmp_path / "key.tex").exit_code == 0
    assert line in typeset(tmp_path / "key.tex")


def test_any_character_compiles(tmp_path):
    blocks = (range(33, 0x530), range(0x1E00, 0x2300), range(0xFB00, 0xFB07), [0x1F600, 0xAC00])
    letters = "".join(c for block in blocks for c in map(chr, block) if c.isprintable())
    title = " ".join(letters[start : start + 8] for start in range(0, len(letters), 8))
    model = bpviz.FactorGraph({"x": "ab"}, [], about={"title": f"{title}\n\nend"})
    assert "endSum-product" in typeset(*bpviz.export(model, tmp_path / "all.tex"))


def test_each_student_has_other_small_numbers_and_a_key_to_match(tmp_path):
    done = run("export", "find-preferred-tags", "-o", tmp_path / "hw.md", "--variants", 12)
    assert done.exit_code == 0
    marks = list(csv.DictReader((tmp_path / "hw-answers.csv").read_text().splitlines()))
    original, tables = bpviz.load("find-preferred-tags"), set()
    for number, row in enumerate(marks, start=1):
        model = bpviz.load(tmp_path / f"hw-{number:02}.json")
        for factor, before in zip(model.factors, original.factors, strict=True):
            assert set(factor.table.flat) <= {0, 1, 2, 3, 4, 5}
            assert ((factor.table == 0) == (before.table == 0)).all()
        tables.add(str([factor.table.tolist() for factor in model.factors]))
        key = (tmp_path / f"hw-{number:02}-key.md").read_text(encoding="utf-8")
        assert dict(sums_in(key))["Z"][-1] == int(row["Z"]) == sum(oracle.joint(model).values())
        assert f"Variant {number}\n" in (tmp_path / f"hw-{number:02}.md").read_text("utf-8")
    assert len(tables) == 12


def test_a_variant_follows_from_the_seed_and_the_name():
    def ada(names, seed):
        files = handout_files(run_of(bpviz.load("edinburgh-tree")), ".md", None, True, names, seed)
        return files["-ada.json"]

    assert ada(["Ada"], "0") == ada(["Bo", "Ada", "Cy"], "0") != ada(["Ada"], "1")


def test_max_variants_have_one_best_assignment(tmp_path):
    bpviz.export(bpviz.load("tied-map"), tmp_path / "hw.md", variants=8, mode="max")
    for number in range(1, 9):
        weights = list(oracle.joint(bpviz.load(tmp_path / f"hw-{number}.json")).values())
        assert weights.count(max(weights)) == 1


def test_no_students_files_overwrite_anothers(tmp_path):
    names = ["Al", "Al", "al!", "Al Key", "../..", "=1+1", "answers", "李雷"]
    paths = bpviz.export(bpviz.load("rain"), tmp_path / "hw.tex", variants=names)
    assert len(paths) == len(list(tmp_path.iterdir())) == 3 * len(names) + 1
    assert "\n'=1+1," in (tmp_path / "hw-answers.csv").read_text(encoding="utf-8")


def test_a_model_with_too_few_variants_is_refused_with_nothing_written(tmp_path):
    model = bpviz.FactorGraph({"x": "a"}, [bpviz.Factor("f", "x", [math.pi])])
    with pytest.raises(bpviz.InputError, match="too few entries for 10 different variants"):
        bpviz.export(model, tmp_path / "hw.md", variants=10)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lovelace\r\n\r\n  Alan  Turing \r\n,,\r\n",
        "Name\nAda Lovelace\nAlan Turing",
        'Class of 2027\nID,"Student name",Mark\n1,Ada Lovelace,3\n2,"Alan Turing",',
        "SURNAME;First name;Email\nLovelace;Ada;a@example.org\nTuring;Alan;",
        "Student\tID\n    Points Possible\t\nAda Lovelace\t7\nAlan Turing\t8",
    ],
)
def test_rosters_as_people_save_them(text):
    assert read_roster(text) == ["Ada Lovelace", "Alan Turing"]


def test_a_comma_may_be_part_of_a_name_but_unheaded_columns_are_refused():
    assert read_roster('Lovelace, Ada\n"Turing, Alan"') == ["Lovelace, Ada", "Turing, Alan"]
    with pytest.raises(bpviz.InputError, match="Head the column of names"):
        read_roster("Ada,1815\nAlan,1912")
