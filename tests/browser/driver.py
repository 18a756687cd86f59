"""The app as a user handles it."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from bpviz.formats.models.examples import FIRST_EXAMPLE
from bpviz.scenes.registry import catalogue
from tests.browser.harness import FIREFOX_DOWNLOADS

# The app and the static site both get their settings as JSON.
OPEN_ANOTHER = """{
    const [parse, usual] = [JSON.parse, /("firstExample": ?)"%s"/g];
    JSON.parse = (text, reviver) =>
        parse(typeof text === "string" ? text.replace(usual, '$1"%s"') : text, reviver);
}"""
# Chromium changes the address's fragment at once, but may draw a frame before it tells the page.
MARK_NEW_FRAGMENT = """{
    const mark = (isNew) => document.documentElement.toggleAttribute("data-new-fragment", isNew);
    window.navigation?.addEventListener("navigate", (event) => event.hashChange && mark(true));
    addEventListener("hashchange", () => mark(false));
}"""
SWITCHES = {
    label
    for page in catalogue()["pages"].values()
    for scene in page["scenes"].values()
    for switch in [*scene["switches"], *filter(None, [scene["chooser"]])]
    for _, label, _ in switch["options"]
}
TOOLS = {"Select", "Variable", "Factor", "Connect", "Arrow", "Merge", "Formula", "Tidy", "Fit"}
# The buttons that may be in a menu, by a pattern for the buttons that open those menus.
FOLDED = {
    "^(Settings$|(Question|Topic|Algorithm|Lesson|View): )": SWITCHES
    | {"Network", "Undirected", "Factor graph"},
    "^Draw$": TOOLS,
    "^More actions$": {"Present", "Find a variable", "Help"},
}


def open_first(page, example="edinburgh-tree"):
    """Have a new visitor start from this example, which is the one that most tests know."""
    page.add_init_script(OPEN_ANOTHER % (FIRST_EXAMPLE, example))


class Driver:
    def __init__(self, page, url, opens="edinburgh-tree"):
        """With `opens=None`, a first visit opens what a real one does."""
        if opens:
            open_first(page, opens)
        page.add_init_script(MARK_NEW_FRAGMENT)
        self.page = page
        self.in_firefox = page.context.browser.browser_type.name == "firefox"
        self.canvas = page.get_by_label("Factor graph", exact=True)
        self.explanation = page.get_by_role("region", name="Explanation")
        self.inspector = page.get_by_role("region", name="Inspector")
        self.slider = page.get_by_role("slider", name="Step")
        self.headline = page.locator(".bp-headline")
        self.alert = page.locator(".bp [role=alert]:visible")
        page.goto(url)
        self.settle()

    def settle(self):
        shown = ".bp-app[aria-busy=false] :is(.bp-drawn, .bp-viewless):visible"
        self.page.wait_for_selector(f"html:not([data-new-fragment]) {shown}", timeout=60_000)
        explained = ".bp-explanation[aria-busy=false], .bp-viewless"
        self.page.wait_for_selector(explained, state="attached")

    @contextmanager
    def holding(self, action):
        """No request for this action gets to Python until the block ends. `held` counts them."""
        self.page.evaluate(
            """action => {
                const released = new Promise((release) => (window.release = release));
                const [owner, name] = bpviz.python ? [bpviz.python, "ask"] : [window, "fetch"];
                const send = owner[name].bind(owner);
                window.held = 0;
                owner[name] = async (first, ...rest) => {
                    if (String(first).split("/").at(-1) === action) (held++, await released);
                    return send(first, ...rest);
                };
            }""",
            action,
        )
        yield
        self.page.evaluate("release()")

    def wait_for_site(self, *states):
        """On a static site, until Python is "ready", all is "kept" for offline, or it "failed"."""
        anyone = ", ".join(f".bp-site-status[data-state={state}]" for state in states)
        self.page.wait_for_selector(anyone, state="attached", timeout=120_000)

    def reload(self):
        self.page.reload()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name):
        """`name` is its whole name, or a regular expression. If it is in a menu, that is opened."""
        found = self.page.get_by_role("button", name=name, exact=True)
        for menu in (menu for menu, names in FOLDED.items() if name in names):
            openers = self.page.get_by_role("button", name=re.compile(menu))
            found.or_(openers).first.wait_for()
            for opener in [] if found.count() else openers.all():
                opener.click()
                if found.count():
                    # A reply that is on its way may put its twin in the toolbar.
                    return found.last
                self.press("Escape")
        return found

    def click(self, name):
        self.button(name).click()

    def link(self, title):
        """The link to a page. If it is in the Explore menu, that is opened."""
        pages = self.page.get_by_role("navigation", name="Pages")
        found = pages.get_by_role("link", name=title, exact=True)
        if not found.count():
            pages.get_by_role("button", name="Explore").click()
        return found

    def go(self, title):
        self.link(title).click()
        self.page.wait_for_selector(f".bp-app[data-page={title.lower()}]")
        self.settle()

    def choose(self, *names):
        for name in names:
            self.click(name)
            self.settle()

    def seek(self, step):
        if self.slider.input_value() != str(step):
            self.slider.fill(str(step))
        self.settle()

    def sheet(self, place=0):
        """The rows of a table in the explanation."""
        self.settle()
        rows = self.explanation.locator(".bp-sheet").nth(place).locator("tbody tr")
        rows.first.wait_for()
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")

    def open(self, title):
        self.page.get_by_role("button", name="Models:").click()
        self.page.locator(".bp-item").filter(
            has=self.page.get_by_text(title, exact=True)
        ).last.click()
        self.settle()

    def upload(self, content, name="model.json"):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        file = {"name": name, "mimeType": "application/json", "buffer": data}
        # The app is busy only once the browser has read the file.
        self.page.evaluate(
            """() => {
                const app = document.querySelector(".bp-app");
                window.wasBusy = false;
                new MutationObserver(() => (window.wasBusy ||= app.ariaBusy === "true"))
                    .observe(app, {attributeFilter: ["aria-busy"]});
            }"""
        )
        self.page.get_by_label("Model file").set_input_files(file)
        self.page.wait_for_function("window.wasBusy")
        self.settle()

    def pick_file(self, button, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.click(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def downloaded(self, button):
        if self.in_firefox:
            return self._downloaded_in_firefox(button)
        with self.page.expect_download() as download:
            self.click(button)
        return Path(download.value.path()).read_bytes()

    def _downloaded_in_firefox(self, button):
        """Playwright hears nothing of a file that a page makes itself, so watch the folder."""
        folder = Path(FIREFOX_DOWNLOADS.name)
        for old in folder.iterdir():
            old.unlink()
        self.click(button)
        for _ in range(300):
            files = list(folder.iterdir())
            whole = all(file.suffix != ".part" for file in files)
            if files and whole and (content := files[0].read_bytes()):
                return content
            self.page.wait_for_timeout(50)
        raise TimeoutError(f"{button} saved no file")

    def saved(self):
        self.click("File")
        return json.loads(self.downloaded("Save this model"))

    def node(self, name):
        return self.canvas.locator(f"[data-node={json.dumps(name)}]")

    def names(self):
        self.settle()
        return self.canvas.locator("[data-node]").evaluate_all(
            "all => all.map(n => n.dataset.node)"
        )

    def at(self, place):
        """A node's centre, or a point measured from the canvas's corner."""
        box = (self.node(place) if isinstance(place, str) else self.canvas).bounding_box()
        x, y = (box["width"] / 2, box["height"] / 2) if isinstance(place, str) else place
        return box["x"] + x, box["y"] + y

    def double_click(self, place):
        point = self.at(place)
        self.page.mouse.dblclick(*point)
        if self.in_firefox:
            # Playwright sends Firefox two separate clicks, which make no dblclick event.
            self.page.evaluate(
                """([clientX, clientY]) => document.elementFromPoint(clientX, clientY)
                .dispatchEvent(new MouseEvent("dblclick", {clientX, clientY, bubbles: true}))""",
                point,
            )

    def drag(self, start, end):
        start, end = self.at(start), self.at(end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def cell(self, label):
        return self.inspector.get_by_label(label, exact=True)

    def type_table(self, factor, cells):
        self.page.bring_to_front()
        self.node(factor).click()
        self.inspector.locator(f'input[aria-label^="{factor} at"]').first.click()
        for text in cells:
            self.page.keyboard.type(text)
            self.press("Enter")
        self.settle()

    def results(self):
        self.click("Go to end")
        self.settle()
        expect(self.explanation).to_contain_text("results")
        return dict(
            self.explanation.locator("[data-variable]").evaluate_all(
                """all => all.map(table => [
                    table.dataset.variable,
                    [...table.querySelectorAll("td")].map(td => td.textContent)
                ])"""
            )
        )
