"""Each feature through Python, the command line and the page, at two sizes."""

import statistics
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import sync_playwright

import bpviz
from benchmarks.command_line import process
from benchmarks.common import hmm_model, ms, print_table, race, tree_model
from benchmarks.gaussians import gaussian_model
from benchmarks.page import new_page, timed
from bpviz import Factor, FactorGraph
from bpviz.families import Conjugate, Gamma
from tests.browser.driver import Driver
from tests.browser.harness import Server, launch_chromium

USUAL = 10
ROUNDS = 3


def tree(variables: int) -> FactorGraph:
    return tree_model("random tree", variables, 3)


def ring(variables: int) -> FactorGraph:
    chain = tree_model("chain", variables, 3)
    closing = Factor("closing", ["x0", f"x{variables - 1}"], chain.factors[0].table)
    return replace(chain, factors=[*chain.factors, closing])


class Feature(NamedTuple):
    name: str
    model: Callable[[int], FactorGraph]
    python: Callable[[FactorGraph], object] | None
    command: str
    page: str | None
    view: dict[str, Any]


def inferring(
    name: str, model: Callable[[int], FactorGraph], view: dict[str, Any], **how: Any
) -> Feature:
    options = "".join(f" --{option} {value}" for option, value in how.items())
    page = "gaussians" if "angle" in view else ""
    return Feature(
        name, model, lambda m: bpviz.infer(m, **how).marginals, f"infer MODEL{options}", page, view
    )


def features(folder: Path) -> list[Feature]:
    hmm, normal = partial(hmm_model, states=3), partial(gaussian_model, "chain")
    prior = Conjugate.around(Gamma().member(3, 1.5), strength=4)

    def updating(model: FactorGraph) -> object:
        return prior.updated(Gamma().member(2, 1).sample(5 * len(model.variables), seed=0)).mode

    def exporting(name: str, ending: str) -> Feature:
        job = partial(bpviz.export, path=folder / f"out{ending}")
        return Feature(name, tree, job, f"export MODEL -o {folder}/out{ending}", None, {})

    return [
        inferring("Sum-product", tree, {"mode": "sum"}),
        inferring("Max-product", tree, {"mode": "max"}, mode="max"),
        inferring("Annealing", tree, {"mode": "anneal"}, temperature=0.5),
        inferring("All at once", tree, {"mode": "sum", "method": "parallel"}, schedule="parallel"),
        inferring("Elimination", ring, {"method": "elimination"}, method="elimination"),
        inferring("Junction tree", ring, {"method": "junction"}, method="junction"),
        inferring("Loopy BP", ring, {"method": "loopy"}, method="loopy"),
        Feature(
            "Forward-backward",
            hmm,
            lambda m: bpviz.trellis(m).smoothed,
            "infer MODEL",
            "trellis",
            {"mode": "sum"},
        ),
        Feature(
            "Viterbi, 5 best",
            hmm,
            lambda m: bpviz.trellis(m, "max").result.best(5),
            "infer MODEL --best 5",
            "trellis",
            {"mode": "max"},
        ),
        Feature("Sum beside max", tree, None, "", "compare", {"topic": "beside"}),
        Feature("101 temperatures", tree, None, "", "compare", {"topic": "temperature"}),
        Feature(
            "Counting",
            tree,
            lambda m: bpviz.propagate(m, "counting").total,
            "infer MODEL --semiring counting",
            "compare",
            {"topic": "semirings"},
        ),
        Feature(
            "Sampling",
            tree,
            lambda m: bpviz.infer(m).sample(1000),
            "",
            "compare",
            {"topic": "samples"},
        ),
        Feature(
            "L-BFGS on 200 rows",
            tree,
            lambda m: bpviz.fit(m, folder / "data.csv"),
            f"fit MODEL {folder}/data.csv --method lbfgs",
            "learning",
            {"learner": "lbfgs"},
        ),
        inferring("Gaussian BP", normal, {"angle": "messages"}),
        inferring("Gaussian elimination", normal, {"angle": "elimination"}, method="elimination"),
        inferring("Gaussian loopy BP", normal, {"angle": "loopy"}, method="loopy"),
        Feature(
            "Conjugate prior",
            tree,
            updating,
            "",
            "families",
            {"aspect": "prior", "family": "gamma"},
        ),
        Feature("Slope of log Z", tree, None, "", "families", {"aspect": "graph"}),
        exporting("Offline page", ".html"),
        exporting("Worked solution", ".tex"),
    ]


def on_page(app: Driver, feature: Feature, model: FactorGraph, path: Path) -> float:
    """From choosing a file to the paint of its scene. Each copy differs, so that none is cached."""
    times = []
    for number in range(ROUNDS):
        title = f"{feature.name} {len(model.variables)} {number}"
        view = feature.view | {"seed": number, "draws": 5 * len(model.variables)}
        bpviz.save(replace(model, about={"title": title, "view": view}), path)
        done = (
            f"probe.text('.bp-model').includes({title!r}) "
            "&& document.querySelector('.bp-app[aria-busy=false]')"
        )
        choose = partial(app.page.get_by_label("Model file").set_input_files, path)
        times.append(timed(app.page, "change", done, choose)[0])
    assert not app.alert.count()
    return statistics.median(times)


def times_of(feature: Feature, size: int, app: Driver | None, folder: Path) -> list[str]:
    model, path = feature.model(size), folder / "model.json"
    bpviz.save(model, path)
    if feature.page == "learning":
        bpviz.infer(model).sample(200, seed=0).to_csv(folder / "data.csv", index=False)
    copies = [replace(model) for _ in range(ROUNDS)]
    words = feature.command.replace("MODEL", str(path)).split()
    return [
        ms(race(lambda: feature.python(copies.pop()), rounds=ROUNDS)[0]) if feature.python else "",
        ms(race(partial(process, "-m", "bpviz", *words), rounds=ROUNDS)[0]) if words else "",
        ms(on_page(app, feature, model, path)) if app else "",
    ]


def run() -> None:
    rows = []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as name, Server() as server:
        browser, folder = launch_chromium(playwright), Path(name)
        for feature in features(folder):
            app = (
                None
                if feature.page is None
                else Driver(new_page(browser), server.url + feature.page)
            )
            usual, large = (times_of(feature, size, app, folder) for size in (USUAL, 10 * USUAL))
            pairs = zip(usual, large, strict=True)
            rows.append(
                [feature.name, *(f"{one} / {other}" if one else "" for one, other in pairs)]
            )
            if app:
                app.page.close()
    title = f"Each feature, at {USUAL} / {10 * USUAL} variables"
    print_table(title, ["Feature", "Python", "Command line", "Page"], rows)
