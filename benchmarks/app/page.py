"""The studio in Chromium, beside a page that reruns its script on every step."""

import random
import re
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

import bpviz
from benchmarks.common import SEED, beside, hmm_model, ms, print_table, tree_model
from tests.browser.driver import Driver
from tests.browser.harness import SCREEN, SERVE, Server, launch_chromium, streamlit_run

HERE = Path(__file__).parent
PRESSES = 30
BURST = 20
EDITS = 10
SETTLED = "document.querySelector('.bp-app[aria-busy=false] .bp-explanation[aria-busy=false]')"
STORED_MODEL = "JSON.parse(sessionStorage['bpviz.session']).work.model"
_jitter = random.Random(SEED)


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport=SCREEN)
    page.add_init_script(path=HERE / "probe.js")
    return page


def timed(page: Page, event: str, done: str, act: Callable[[], object]) -> tuple[float, int]:
    """Milliseconds and frames from the event that `act` causes to the paint where `done` holds."""
    page.evaluate(f"probe.expect('{event}', () => {done})")
    # Without this, every press would fall at the same point of a frame.
    page.wait_for_timeout(250 + _jitter.uniform(0, 17))
    act()
    result = page.evaluate("probe.result")
    return result["ms"], result["frames"]


def stepping(page: Page, where: str, first: int = 1) -> float:
    """`where` selects the element that names the step."""
    times = [
        timed(
            page,
            "keydown",
            f"probe.text('{where}').includes('Step {n} of')",
            lambda: page.keyboard.press("ArrowRight"),
        )[0]
        for n in range(first, first + PRESSES)
    ]
    return statistics.median(times)


def burst(page: Page, where: str) -> str:
    def step() -> int:
        return int(re.findall(r"Step (\d+) of", page.evaluate(f"probe.text('{where}')"))[0])

    before = step()
    for _ in range(BURST):
        page.keyboard.press("ArrowRight", delay=30)
    page.wait_for_timeout(2000)
    return f"{step() - before} of {BURST}"


def frame_rate(app: Driver) -> str:
    app.press("Home", ">", " ")
    app.page.wait_for_timeout(1000)
    rate = app.page.evaluate("probe.framesPerSecond(6000)")
    app.press("Home")
    return f"{rate:.0f} per second"


def table_edits(app: Driver) -> float:
    app.press("0")
    app.node("f0").focus()
    app.press("Enter")
    times = []
    for number in range(EDITS):
        app.inspector.locator("[data-cell='0']").first.fill(str(11 + number))
        done = f"probe.text('.bp-headline') !== {app.headline.text_content()!r}"
        times.append(timed(app.page, "keydown", done, lambda: app.press("Enter"))[0])
    app.click("Close")
    return statistics.median(times)


def added_variables(app: Driver) -> tuple[int, float]:
    """The most frames before a new variable shows, and the time until its numbers and figure do."""
    frames, times = [], []
    for number in range(EDITS):
        count = "document.querySelectorAll('.bp-node, [data-sketched]').length"
        drawn = "document.querySelectorAll('.bp-node').length"
        done = f"{count if number % 2 else drawn} > {len(app.names())}"
        place = (40 + 70 * number, app.canvas.bounding_box()["height"] - 12)
        taken, waited = timed(app.page, "dblclick", done, lambda at=place: app.double_click(at))
        (frames if number % 2 else times).append(waited if number % 2 else taken)
    return int(max(frames)), statistics.median(times)


def other_edits(app: Driver) -> dict[str, float]:
    """Each kind of edit, on the variables that were added last and on those of the tree."""
    added = [name for name in app.names() if name.startswith("x")][-EDITS:]
    times = defaultdict(list)

    def on(node: str, *keys: str) -> None:
        app.node(node).focus()
        app.press(*keys)
        app.settle()

    def edit(kind: str, event: str, act: Callable[[], object]) -> None:
        before = app.page.evaluate(STORED_MODEL)
        times[kind].append(timed(app.page, event, SETTLED, act)[0])
        assert app.page.evaluate(STORED_MODEL) != before, kind

    def press(kind: str, key: str) -> None:
        edit(kind, "keydown", partial(app.press, key))

    for number, variable in enumerate(added[: EDITS // 2]):
        on(f"x{number}", "f")
        press("A new factor", "Enter")
        on(app.names()[-1], "c", "Enter")
        on(variable)
        press("A new edge", "Enter")
        on(f"x{number}", "s", "Enter")
        edit("A new state", "click", app.button("Add state").click)
        edit("Evidence", "click", app.button("Observe 1").click)
        app.click("Close")
        on(f"x{number + 1}")
        press("Another root", "r")
        on(variable, "F2")
        app.page.keyboard.type(f"y{number}")
        press("A new name", "Enter")
        on(f"y{number}")
        press("Deleting a variable", "Delete")
        app.page.keyboard.down("Control")
        press("Undo", "z")
        app.page.keyboard.up("Control")
    return {kind: statistics.median(taken) for kind, taken in times.items()}


def every_edit(browser: Browser, url: str, key: str) -> tuple[int, dict[str, float]]:
    """The frames that a new variable takes, and each edit's time, at the step that `key` shows."""
    app = Driver(new_page(browser), url)
    app.press(key)
    app.settle()
    table = table_edits(app)
    frames, added = added_variables(app)
    times = {"A table": table, "A new variable": added} | other_edits(app)
    app.page.close()
    return frames, times


def chain_pages(browser: Browser, path: Path) -> list[list[str]]:
    """A 50×5 trellis, and the temperature of the same model."""
    with Server([*SERVE[:4], path, *SERVE[4:]]) as server:
        app = Driver(new_page(browser), f"{server.url}trellis")
        trellis = stepping(app.page, ".bp-kicker")
        app.go("Compare")
        app.choose("Temperature")
        slider = app.page.get_by_role("slider", name="Temperature")
        drags = [
            timed(
                app.page,
                "input",
                f"probe.text('.bp-kicker').includes('Step {n} of')",
                partial(slider.fill, f"{1 - n / 100:g}"),
            )[0]
            for n in range(1, PRESSES + 1)
        ]
        app.page.close()
    return [
        ["Key press to paint on the trellis", ms(trellis)],
        ["Temperature slider to paint", ms(statistics.median(drags))],
    ]


def measure(browser: Browser, path: Path) -> tuple[list[str], list[dict[str, str]]]:
    """A column of the first table, and the edits at the first step and at the last."""
    script = streamlit_run(str(HERE / "rerun_baseline.py"))
    with Server(script, env={"BPVIZ_BENCHMARK_MODEL": str(path)}) as server:
        page = new_page(browser)
        page.goto(server.url)
        page.wait_for_selector(".textpoint")
        baseline, baseline_burst = stepping(page, ".textpoint"), burst(page, ".textpoint")
        page.close()
    with Server([*SERVE[:4], path, *SERVE[4:]]) as server:
        app = Driver(new_page(browser), server.url)
        step, arrived = stepping(app.page, ".bp-kicker"), burst(app.page, ".bp-kicker")
        rate = frame_rate(app)
        app.page.close()
        frames, first = every_edit(browser, server.url, "Home")
    # Another server, which has none of those models in its caches.
    with Server([*SERVE[:4], path, *SERVE[4:]]) as server:
        _, last = every_edit(browser, server.url, "End")
    shown = f"{frames} frame{'s' * (frames > 1)}"
    edits = [
        {kind: f"{ms(taken)} ({baseline / taken:.1f}×)" for kind, taken in times.items()}
        for times in (first, last)
    ]
    return [ms(step), beside(baseline, step), arrived, baseline_burst, rate, shown], edits


def run() -> None:
    columns = [
        [
            "Key press to paint",
            "The same in the baseline",
            "Fast presses that arrive",
            "The same in the baseline",
            "Frames while playing",
            "A new variable shows within",
        ]
    ]
    edits = []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        for nodes in (30, 300):
            # A variable, its unary factor and the factor to its parent make three nodes.
            path = Path(folder) / f"{nodes}.json"
            bpviz.save(tree_model("random tree", nodes // 3 + 1, 3), path)
            column, at_both_ends = measure(browser, path)
            columns.append(column)
            edits += at_both_ends
        print_table("The studio", ["", "32 nodes", "302 nodes"], list(zip(*columns, strict=True)))
        print_table(
            "An edit to its new numbers, and how many times sooner than a step of the baseline",
            ["", *(f"{n} nodes, {end} step" for n in (32, 302) for end in ("first", "last"))],
            [[kind, *(column[kind] for column in edits)] for kind in edits[0]],
        )
        bpviz.save(hmm_model(50, 5), path)
        print_table(
            "An HMM of 50 positions and 5 states", ["", "Median"], chain_pages(browser, path)
        )
