"""These fixtures give real Chromium, registered for the test's `kb`. The tests of one file share a browser."""

import os

import pytest

from tests.support import screen
from tests.support.chromium import Chromium


@pytest.fixture(scope="module")
def shared_browsers():
    browsers = {}
    yield browsers
    for browser in browsers.values():
        browser.kill()


@pytest.fixture
def lend_browser(desktop, kb, shared_browsers, tmp_path_factory):
    lent = []

    def lend(*, is_allowed):
        if is_allowed not in shared_browsers:
            folder = tmp_path_factory.mktemp("chromium")
            shared_browsers[is_allowed] = Chromium(folder, dict(os.environ), is_allowed=is_allowed)
        lent.append(browser := shared_browsers[is_allowed])
        browser.register(kb)
        screen.xdotool("mousemove", 5, 700)
        return browser

    yield lend
    for browser in lent:
        browser.reset()


@pytest.fixture
def chromium(lend_browser):
    """The extension as it is installed, which may enter only a tab in which the user calls on it."""
    return lend_browser(is_allowed=False)


@pytest.fixture
def allowed_chromium(lend_browser):
    """The extension once the user has allowed it to see tabs' addresses and to enter all sites."""
    return lend_browser(is_allowed=True)
