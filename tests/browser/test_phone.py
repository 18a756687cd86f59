"""The app on a phone's screen."""

from playwright.sync_api import expect

PHONE = {"width": 390, "height": 760}


def test_a_refused_cell_is_in_view_with_its_reason_and_buttons(app):
    app.node("F").click()
    app.page.set_viewport_size(PHONE)
    app.cell("F at x5=0").fill("oops")
    app.press("Enter")
    expect(app.alert).to_contain_text("is not a number")
    for part in (
        app.cell("F at x5=0"),
        app.alert.get_by_text("is not a number"),
        app.alert.get_by_role("button", name="Discard"),
        app.inspector.get_by_role("button", name="Close"),
    ):
        expect(part).to_be_in_viewport(ratio=0.99)
