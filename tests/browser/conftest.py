import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import Driver
from tests.browser.harness import SCREEN, Server, chromium_path, launch_chromium
from tests.conftest import skip_unless

expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser():
    skip_unless(chromium_path(), "Chromium is not on PATH, and BPVIZ_CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor, or in another tab of `beside`. No script may throw."""
    contexts, errors = [], []

    def open_page(url, beside=None, **options):
        if not beside:
            contexts.append(browser.new_context(**{"viewport": SCREEN} | options))
        page = (beside.page.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: errors.append(error.stack))
        return Driver(page, url)

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def app(visit, server):
    return visit(server.url)
