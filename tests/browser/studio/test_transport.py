"""What passes between the page and the server: a proxy's answers, uploads, progress and Cancel."""

import json

import pytest
from playwright.sync_api import expect

import bpviz
from bpviz.formats.models.model_writing import to_document
from tests import oracle
from tests.browser.harness import Server

pytestmark = pytest.mark.server_only

# Enough to count as a long text, and quick to read.
PADDED = json.dumps(to_document(bpviz.load("ice-cream")) | {"data": "x" * 50_000})


def run(app, script, argument=None):
    """The value of a script that can call `ask`, or the name and code of its error."""
    return app.page.evaluate(
        f"""async (given) => {{
            const ask = bpviz.request;
            try {{ {script} }} catch (error) {{ return [error.name, error.code]; }}
        }}""",
        argument,
    )


def sizes_sent(app):
    sizes = []
    app.page.on("request", lambda sent: sizes.append(len(sent.post_data_buffer or b"")))
    return sizes


def start_a_long_hand_out(app):
    app.click("File")
    app.page.get_by_role("button", name="Worksheet and key").click()
    app.click("A variant per student")
    app.page.get_by_label("Students").fill("2000")
    app.click("Download")
    expect(app.page.get_by_text("Choosing each student’s numbers")).to_be_visible()


def test_only_bpviz_itself_can_refuse_a_request(app):
    lines = {"content_type": "application/x-ndjson"}
    answers = [
        ({"status": 401, "json": {}}, "login"),
        ({"status": 403, "body": "No"}, "login"),
        ({"status": 302, "headers": {"location": "/log-in"}}, "login"),
        ({"status": 429, "json": {"error": "Slow down"}}, "busy"),
        ({"status": 503, "body": "Later"}, "busy"),
        ({"status": 502, "json": {"error": "Bad gateway"}}, "offline"),
        ({"status": 200, "json": {}}, "offline"),
        ({"body": '{"working": {"label": "A", "share": 0}}\n{"scene": n', **lines}, "offline"),
    ]
    waiting = [answer for answer, _ in answers]
    app.page.route(
        "**/api/file", lambda r: r.fulfill(**waiting.pop(0)) if waiting else r.fallback()
    )
    for answer, code in answers:
        assert run(app, "await ask('file', {})") == ["Unavailable", code], answer
    app.page.route("**/api/file", lambda route: route.fulfill(status=413, body="Large"), times=1)
    assert run(app, "await ask('file', {})") == ["Refused", "too-large"]
    assert run(app, "await ask('scene', {step: -1})") == ["Refused", "input"]


def test_a_long_text_is_sent_once_and_again_only_after_a_restart(visit):
    script = """
        const requests = [1, 2, 3].map((n) => ask("panels", { model: given, keys: [`step:${n}`] }));
        return (await Promise.all(requests)).flatMap((reply) => Object.keys(reply.panels));
    """
    with Server() as server:
        app = visit(server.url)
        sizes = sizes_sent(app)
        for uploads in (1, 2):
            for _ in range(2):
                assert run(app, script, PADDED) == ["step:1", "step:2", "step:3"]
            assert sum(size > 50_000 for size in sizes) == uploads
            if uploads == 1:
                server.kill()
                server.start()


def test_edits_to_a_large_model_do_not_send_it_back(app):
    sizes = sizes_sent(app)
    script = """
        let model = given;
        for (const name of ["a", "b", "c"]) {
            const operations = [{ op: "add_variable", name, at: [0, 0] }];
            model = (await ask("scene", { model, operations })).outcomes[0].model;
        }
        return model;
    """
    model = json.loads(run(app, script, PADDED))
    assert len(model["variables"]) == len(json.loads(PADDED)["variables"]) + 3
    assert sum(size > 50_000 for size in sizes) == 1


def test_an_upload_outlives_the_request_that_began_it(app):
    sizes = sizes_sent(app)
    script = """
        const first = new AbortController();
        const cancelled = ask("scene", { model: given }, { signal: first.signal });
        first.abort();
        const why = await cancelled.catch((error) => error.name);
        return [why, (await ask("scene", { model: given, step: 1 })).scene.steps > 0];
    """
    assert run(app, script, PADDED) == ["AbortError", True]
    assert sum(size > 50_000 for size in sizes) == 1


def test_training_starts_on_a_large_corpus_over_a_slow_link(visit, server, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can slow its link")
    app = visit(f"{server.url}learning")
    app.choose("Tagger")
    link = app.page.context.new_cdp_session(app.page)
    speed = dict.fromkeys(("uploadThroughput", "downloadThroughput"), 5e6 / 8)
    link.send("Network.enable")
    link.send("Network.emulateNetworkConditions", {"offline": False, "latency": 20, **speed})
    sizes = sizes_sent(app)
    # Long words make it 1.7 MB, and still quick to train on.
    sentence = "".join(f"{letter * 400}\t{letter.upper()}\n" for letter in "abcd")
    app.pick_file("Open a corpus", "long.txt", "\n".join([sentence] * 1050).encode())
    expect(app.page.get_by_text("Uploading")).to_be_visible()
    expect(app.explanation).not_to_contain_text("model-labelled", timeout=120_000)
    app.settle()
    assert set(json.loads(app.downloaded("Save the tagger"))["tags"]) == set("ABCD")
    assert sum(size > 100_000 for size in sizes) == 1


def test_a_hand_out_for_a_large_class_shows_progress_and_can_be_cancelled(app):
    downloads = []
    app.page.on("download", lambda download: downloads.append(download))
    start_a_long_hand_out(app)
    with app.page.expect_event("requestfailed", lambda sent: sent.url.endswith("/handout")):
        app.click("Cancel")
    expect(app.page.get_by_label("Progress")).to_be_hidden()
    expect(app.alert).to_have_count(0)
    assert downloads == []


def test_a_slow_panel_can_be_cancelled_and_started_again(app):
    # Playwright cannot hold a response open, so the page's own fetch plays the slow server.
    app.page.evaluate("""() => {
        const line = JSON.stringify({ working: { label: "Explaining", share: 0.4 } }) + "\\n";
        const start = (stream) => stream.enqueue(new TextEncoder().encode(line));
        const headers = { "content-type": "application/x-ndjson" };
        window.realFetch = fetch;
        window.fetch = async (url, options) => String(url).endsWith("/panels")
            ? new Response(new ReadableStream({ start }), { headers })
            : realFetch(url, options);
    }""")
    app.upload(to_document(oracle.chain(20, [[1, 2], [3, 1]], [1, 2])))
    app.slider.fill("30")
    expect(app.page.get_by_label("Progress")).to_be_visible()
    app.click("Cancel")
    expect(app.page.get_by_text("Cancelled.")).to_be_visible()
    app.page.evaluate("() => { window.fetch = realFetch; }")
    app.click("Start again")
    expect(app.explanation).to_contain_text("Step 30 of")
    expect(app.page.get_by_text("Cancelled.")).to_be_hidden()


def test_the_lessons_come_once_an_expired_log_in_is_renewed(app):
    app.page.route("**/api/lessons", lambda route: route.fulfill(status=401, json={}))
    app.page.get_by_role("link", name="Lessons", exact=True).click()
    expect(app.page.get_by_text("Your log-in has expired")).to_be_visible()
    app.page.unroute("**/api/lessons")
    expect(app.page.locator(".bp-catalogue")).to_be_visible()
    expect(app.page.get_by_text("Your log-in has expired")).to_be_hidden()
