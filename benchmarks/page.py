"""The studio in Chromium, beside a page that reruns its script on every step."""

import random
import re
import statistics
import tempfile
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
        count = "document.querySelectorAll('.bp-plot :is(circle, rect), [data-sketched]').length"
        drawn = "document.querySelectorAll('.bp-plot :is(circle, rect)').length"
        done = f"{count if number % 2 else drawn} > {len(app.names())}"
        place = (40 + 70 * number, app.canvas.bounding_box()["height"] - 12)
        taken, waited = timed(app.page, "dblclick", done, lambda at=place: app.double_click(at))
        (frames if number % 2 else times).append(waited if number % 2 else taken)
    return int(max(frames)), statistics.median(times)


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


def measure(browser: Browser, path: Path) -> list[str]:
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
        rate, edit = frame_rate(app), table_edits(app)
        frames, added = added_variables(app)
        app.page.close()
    shown = f"{frames} frame{'s' * (frames > 1)}"
    return [
        ms(step),
        beside(baseline, step),
        arrived,
        baseline_burst,
        rate,
        shown,
        ms(edit),
        ms(added),
    ]


def run() -> None:
    columns = [
        [
            "Key press to paint",
            "The same in the baseline",
            "Fast presses that arrive",
            "The same in the baseline",
            "Frames while playing",
            "A new variable shows within",
            "A table edit, to its recomputed numbers",
            "A new variable, to its numbers and figure",
        ]
    ]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        for nodes in (30, 300):
            # A variable, its unary factor and the factor to its parent make three nodes.
            path = Path(folder) / f"{nodes}.json"
            bpviz.save(tree_model("random tree", nodes // 3 + 1, 3), path)
            columns.append(measure(browser, path))
        print_table("The studio", ["", "32 nodes", "302 nodes"], list(zip(*columns, strict=True)))
        bpviz.save(hmm_model(50, 5), path)
        print_table(
            "An HMM of 50 positions and 5 states", ["", "Median"], chain_pages(browser, path)
        )
