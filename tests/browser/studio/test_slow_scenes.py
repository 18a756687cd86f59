"""Editing while a scene takes long: the server has made the edit, but has yet to draw it."""

from playwright.sync_api import expect

# Playwright cannot hold a response open, so the page's own fetch holds back the real reply.
# On a static site, its way to Python does.
HOLD_SCENES = """() => {
    const realFetch = fetch;
    window.holding = true;
    if (bpviz.python) {
        const { python, recordings } = bpviz;
        const ask = python.ask.bind(python);
        recordings.reply = async () => undefined;
        python.ask = async (action, request, options) => {
            const reply = await ask(action, request, { signal: options.signal });
            if (!holding || action !== "scene") return reply;
            options.onProgress({ label: "Drawing", share: 0.3, outcomes: reply.outcomes });
            while (holding && !options.signal.aborted) await new Promise((go) => setTimeout(go, 9));
            return reply;
        };
        return;
    }
    window.fetch = async (url, options) => {
        const response = await realFetch(url, options);
        if (!holding || !String(url).endsWith("/scene")) return response;
        const reply = (await response.text()).trim().split("\\n").at(-1);
        const working = { label: "Drawing", share: 0.3, outcomes: JSON.parse(reply).outcomes };
        async function start(stream) {
            const send = (line) => stream.enqueue(new TextEncoder().encode(line + "\\n"));
            send(JSON.stringify({ working }));
            while (holding && !options.signal.aborted) await new Promise((go) => setTimeout(go, 9));
            if (!options.signal.aborted) send(reply);
            stream.close();
        }
        return new Response(new ReadableStream({ start }), { headers: response.headers });
    };
}"""


def edit_slowly(app, node):
    app.node(node).click()
    expect(app.cell("Name")).to_have_value(node)
    app.page.evaluate(HOLD_SCENES)
    return app.inspector.locator("input[type=text]")


def enter(app, field, text):
    field.fill(text)
    app.press("Enter")
    expect(app.page.get_by_label("Progress")).to_be_visible()


def saved_at_last(app):
    app.page.evaluate("holding = false")
    app.settle()
    return app.saved()


def test_typed_values_stay_in_their_fields_until_the_scene_has_them(app):
    fields = edit_slowly(app, "D")
    typed = {1: "11", 2: "12", 0: "Q", 3: "13"}
    for place, text in typed.items():
        enter(app, fields.nth(place), text)
    app.click("Cancel")
    expect(app.page.get_by_text("Cancelled.")).to_be_visible()
    for place, text in typed.items():
        expect(fields.nth(place)).to_have_value(text)
    app.click("Start again")
    factor = saved_at_last(app)["factors"][3]
    assert (factor["name"], factor["table"]) == ("Q", [[11, 12], [13, 6]])


def test_an_undone_value_is_not_sent_again_with_the_next(app):
    fields = edit_slowly(app, "D")
    enter(app, fields.nth(1), "11")
    app.click("Undo")
    expect(fields.nth(1)).to_have_value("8")
    enter(app, fields.nth(2), "12")
    assert saved_at_last(app)["factors"][3]["table"] == [[8, 12], [2, 6]]


def test_the_picture_of_one_model_cannot_edit_the_next(app):
    app.node("x1").click()
    other = app.at("x2")
    app.page.evaluate(HOLD_SCENES)
    app.page.get_by_role("button", name="Models:").click()
    app.click("Star")
    app.click("Cancel")
    app.press("Delete")
    app.page.mouse.click(*other)
    app.press("Delete")
    app.page.evaluate("holding = false")
    app.click("Start again")
    assert {"x1", "x2", "f2"} <= set(app.names())
    app.node("x2").click()
    expect(app.cell("Name")).to_have_value("x2")


def test_renaming_a_state_keeps_a_name_that_is_not_on_show_yet(app):
    fields = edit_slowly(app, "x3")
    enter(app, fields.nth(1), "low")
    app.click("Observe 1")
    enter(app, fields.nth(2), "high")
    model = saved_at_last(app)
    assert (model["variables"]["x3"], model["evidence"]) == (["low", "high"], {"x3": "high"})


def test_a_cell_of_a_gaussian_factor_is_named_by_its_variables(app):
    app.go("Gaussians")
    app.node("f12").click()
    expect(app.cell("precision of f12 at x1, x2")).to_have_value("-1")


def test_cancel_works_in_the_middle_of_typing(app):
    fields = edit_slowly(app, "D")
    enter(app, fields.nth(1), "11")
    app.page.keyboard.type("12")
    app.page.get_by_role("button", name="Cancel").click(delay=50)
    expect(app.page.get_by_text("Cancelled.")).to_be_visible()
    expect(fields.nth(2)).to_have_value("12")
