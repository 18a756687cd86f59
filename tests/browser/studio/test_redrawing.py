"""A picture is redrawn only in part, and must still come out as if it were drawn afresh."""

from playwright.sync_api import expect

from bpviz.formats.models.model_writing import to_document
from tests import oracle

# A flash is not part of the picture.
PICTURE = """stage => {
  const copy = stage.querySelector(".bp-world").cloneNode(true);
  for (const part of copy.querySelectorAll(".bp-changed")) part.classList.remove("bp-changed");
  return [...copy.querySelectorAll(".bp-plot *, .bp-arrow, .bp-badge, .bp-node")].map((part) => [
    part.getAttributeNames().sort().map((name) => part.getAttribute(name).trim()),
    part.innerHTML,
  ]);
}"""


def test_an_edited_graph_is_drawn_as_it_is_after_a_reload(app):
    app.click("Go to end")
    variable, *_, factor = app.names()
    app.node(variable).click()
    for state in range(2):
        app.inspector.get_by_role("button", name="Observe").nth(state).click()
        app.settle()
    app.node(factor).focus()
    app.press("Enter")
    app.click("Delete")
    expect(app.node(factor)).to_have_count(0)
    app.press("0")
    app.settle()
    edited = app.canvas.evaluate(PICTURE)
    app.reload()
    assert app.canvas.evaluate(PICTURE) == edited


def test_a_long_chain_is_labelled_wherever_the_camera_goes(app):
    app.upload(to_document(oracle.chain(150, [[2, 1], [1, 2]], [1, 3])))
    names, beliefs = app.canvas.locator(".bp-plot text"), app.canvas.locator(".bp-badge")
    expect(names).to_have_count(0)
    app.seek(200)
    expect(app.canvas.locator(".bp-parcel")).to_be_in_viewport()
    before = set(names.all_text_contents())
    assert 0 < beliefs.count() < 50

    app.canvas.hover()
    app.page.mouse.wheel(5000, 0)
    expect(names.get_by_text(min(before), exact=True)).to_have_count(0)
    in_view = """(parts, stage) => {
        const view = stage.getBoundingClientRect();
        const boxes = parts.map((part) => part.getBoundingClientRect());
        return boxes.filter((box) => view.left < box.left && box.right < view.right).length;
    }"""
    stage = app.canvas.element_handle()
    variables = app.canvas.locator(".bp-node[data-kind=variable]").evaluate_all(in_view, stage)
    assert variables > 1
    assert names.evaluate_all(in_view, stage) >= variables
    assert beliefs.evaluate_all(in_view, stage) >= variables - 2


def test_every_node_of_a_large_graph_is_filled_where_it_can_be_clicked(app):
    app.upload(to_document(oracle.chain(60, [[2, 1], [1, 2]], [1, 3])))
    filled = """nodes => nodes.filter((node) => {
        const { x, y, width, height } = node.getBBox();
        const fill = node.dataset.kind === "variable" ? "raised" : "ink";
        const drawn = document.querySelector(`.bp-plot path[data-look=node][fill*="${fill}"]`);
        const isIn = (across, down) =>
          drawn.isPointInFill(new DOMPoint(x + across * width, y + down * height));
        return isIn(0.5, 0.15) && isIn(0.5, 0.85) && isIn(0.15, 0.5) && !isIn(0.98, 0.5);
    }).length"""
    assert app.canvas.locator(".bp-node").evaluate_all(filled) == len(app.names()) > 110


def test_beliefs_come_into_view_as_a_long_chain_is_zoomed_in_on(app):
    app.upload(to_document(oracle.chain(150, [[2, 1], [1, 2]], [1, 3])))
    beliefs = app.canvas.locator(".bp-badge")
    expect(beliefs).to_have_count(0)
    app.press(*"+" * 14)
    expect(beliefs.first).to_be_attached()
    app.press("0")
    expect(beliefs).to_have_count(0)
