"""The server is killed under each kind of page, and the work goes on when it is back."""

import pytest
from playwright.sync_api import expect

from bpviz.practice.exercises import exercise_on
from bpviz.practice.generate import generated
from tests.browser.harness import Server
from tests.browser.test_lessons import at, words
from tests.browser.test_practice import exercise_page
from tests.practice.student import Student, typed


@pytest.fixture(scope="module")
def fragile():
    with Server() as server:
        yield server


def restart_once_missed(app, server):
    expect(app.page.get_by_text("not answering").locator("visible=true")).to_be_visible()
    server.start()


def test_an_edit_whose_reply_is_lost_is_made_once(visit, fragile):
    app = visit(fragile.url)
    app.open("Blank canvas")

    def lose_reply(route):
        route.fetch()
        fragile.kill()
        route.abort()

    app.page.route("**/api/scene", lose_reply, times=1)
    app.double_click((100, 300))
    restart_once_missed(app, fragile)
    assert app.names() == ["x1"]
    expect(app.alert).to_have_count(0)


def test_a_gaussian_edit(visit, fragile):
    app = visit(f"{fragile.url}gaussians")
    fragile.kill()
    app.page.get_by_label("Λ at x2, x3", exact=True).fill("0")
    app.press("Enter")
    restart_once_missed(app, fragile)
    expect(app.page.get_by_label("Σ at x1, x1", exact=True)).to_have_value("0.667")


def test_a_prediction_in_a_lesson(visit, fragile):
    app = visit(f"{fragile.url}lessons#messages/a-factor-multiplies-then-sums")
    fragile.kill()
    words(app).get_by_role("button", name="48").click()
    app.page.get_by_role("button", name="Scene 4").click()
    restart_once_missed(app, fragile)
    at(app, "messages/.+")
    app.click("All lessons")
    expect(app.page.get_by_role("link", name="2 Messages")).to_contain_text("0 of 1 right")


def test_an_answer_in_practice(visit, fragile):
    app = exercise_page(visit, fragile, "activity=node&level=easy&seed=7")
    model = generated(7, "easy")
    right = typed(Student(model, "sum").answer(exercise_on(model).questions[0]))
    expect(app.page.locator("input.bp-blank").first).to_be_focused()
    fragile.kill()
    app.page.keyboard.type("".join(f"{cell}\n" for cell in right))
    restart_once_missed(app, fragile)
    expect(app.explanation).to_contain_text("Right.")


def test_training_starts_again(visit, fragile):
    app = visit(f"{fragile.url}learning")
    with app.page.expect_response(lambda reply: "api/scene" in reply.url):
        app.click("Tagger")
    fragile.kill()
    app.click("word")
    restart_once_missed(app, fragile)
    expect(app.explanation).to_contain_text("After iteration 1", timeout=60_000)
