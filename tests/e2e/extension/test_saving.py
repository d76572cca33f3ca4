"""These tests save pages from real Chromium with real keys."""

from tests.support.instance import wait_for
from tests.support.site import article


def test_the_key_saves_the_page(kb, site, chromium):
    chromium.open(site.serve("/a", article("混合检索")))
    chromium.press("alt+shift+s")
    wait_for(lambda: kb.titles_found("混合检索"))
