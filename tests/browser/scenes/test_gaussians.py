import math
import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def gaussians(visit, server):
    return visit(f"{server.url}gaussians")


def cell(app, label):
    return app.page.get_by_label(label, exact=True)


def enter(app, label, text):
    cell(app, label).fill(text)
    app.press("Enter")
    app.settle()


def test_editing_one_form_updates_the_other_and_the_graph(gaussians):
    enter(gaussians, "Λ at x2, x3", "0")
    expect(gaussians.node("f23")).to_have_count(0)
    expect(cell(gaussians, "Σ at x1, x1")).to_have_value("0.667")
    expect(gaussians.explanation).to_contain_text("have no edge, and they are independent")
    enter(gaussians, "Σ at x1, x2", "5")
    expect(gaussians.alert).to_contain_text("Σ is not positive definite")
    expect(cell(gaussians, "Σ at x2, x1")).to_have_value("5")
    gaussians.choose("Discard")
    expect(cell(gaussians, "Σ at x1, x2")).to_have_value("0.333")
    gaussians.reload()
    expect(cell(gaussians, "Λ at x3, x2")).to_have_value("0")


def test_dragging_the_slice_conditions_on_it(gaussians):
    gaussians.open("Two causes and their sum")
    gaussians.choose("Pair", "Go to end", "Go to start")
    box = gaussians.page.locator(".bp-draggable").bounding_box()
    gaussians.page.mouse.move(box["x"] + box["width"] / 3, box["y"] + 200)
    gaussians.page.mouse.down()
    gaussians.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 200, steps=3)
    gaussians.page.mouse.up()
    gaussians.settle()
    words = gaussians.explanation.locator(".bp-sentence").text_content().replace(",", " ").split()
    assert words[-2:] == [f"N({float(words[3]) + 2:g}", "1.5)."]


def test_drawing_a_model_with_a_conditional_factor(gaussians):
    gaussians.open("Blank Gaussian canvas")
    for place in ((150, 120), (500, 120)):
        gaussians.double_click(place)
        gaussians.settle()
    assert gaussians.at("x1") == pytest.approx(gaussians.at((150, 120)), abs=8)
    gaussians.drag("x1", "x2")
    gaussians.choose("Conditional")
    enter(gaussians, "weights of f1 at w=x1", "-2")
    gaussians.choose("Delete it")
    expect(cell(gaussians, "Σ at x2, x2")).to_have_value("5")
    gaussians.node("x2").click()
    enter(gaussians, "Observed value", "5")
    expect(cell(gaussians, "μ at x1")).to_have_value("−2")


def test_the_kalman_smoother_and_the_loop(gaussians):
    gaussians.open("Kalman smoother")
    gaussians.choose("Go to end")
    assert gaussians.sheet()[0] == ["X1", "8.693", "1.659"]
    gaussians.open("Gaussian loop")
    gaussians.choose("Go to end")
    expect(gaussians.explanation).to_contain_text("The means are exact.")
    expect(gaussians.explanation).to_contain_text("too small")


def test_each_kind_of_page_keeps_its_own_model(app):
    title = app.page.get_by_role("button", name="Models:")
    app.open("Rain and wet grass")
    app.press("ArrowRight", "ArrowRight")
    app.go("Gaussians")
    expect(title).to_contain_text("Gaussian chain")
    app.go("Studio")
    expect(title).to_contain_text("Rain and wet grass")
    expect(app.slider).to_have_value("2")
    app.open("Kalman smoother")
    app.page.wait_for_url("**/gaussians")
    app.settle()
    app.choose("Undo")
    expect(title).to_contain_text("Gaussian chain")
    expect(app.page.get_by_role("button", name="Undo", disabled=False)).to_have_count(0)
    app.reload()
    app.go("Studio")
    expect(title).to_contain_text("Rain and wet grass")


def test_a_visit_to_gaussians_costs_no_edit_and_no_redo(app):
    app.open("Rain and wet grass")
    app.type_table("prior", ["2", "3"])
    app.choose("Undo")
    app.go("Gaussians")
    enter(app, "η at x1", "4")
    app.go("Studio")
    app.choose("Redo")
    assert app.saved()["factors"][0]["table"] == [2, 3]
    app.go("Gaussians")
    expect(cell(app, "η at x1")).to_have_value("4")


def test_a_final_belief_is_a_bell_that_spans_four_deviations_to_each_side(gaussians):
    gaussians.choose("Two passes")
    gaussians.click("Go to end")
    badge = gaussians.page.locator(".bp-bell").first
    width, foot = (float(badge.locator("rect").get_attribute(side)) for side in ("width", "height"))
    outline = badge.locator("path.bp-final").get_attribute("d")
    points = [(float(x), foot - float(y)) for x, y in re.findall(r"L([\d.]+),([\d.]+)", outline)]
    peak = max(height for _, height in points)
    assert len(points) > 20
    assert peak > foot / 2
    for x, height in points:
        assert height == pytest.approx(peak * math.exp(-((8 * x / width - 4) ** 2) / 2), abs=0.3)
