"""Where a page may lead the real browser. Every address is answered by a loopback server of the test's own."""

import json

import pytest

from kbtray.capture import browser
from tests.support.site import article

TOKEN = "Zk8fQ2mXw7Lp0aB4cD9eR1tY"


@pytest.fixture
def render(app):
    return lambda url: browser.render(app, url, "clipboard", signed_in=False, is_named_private=False)


def going_to(address):
    return f"<script>location = {json.dumps(address)}</script>"


def test_a_script_cannot_lead_to_a_secret_link(site, trust, render):
    trust(site)
    assert render(site.serve("/a", going_to(f"/results?token={TOKEN}"))).led_to_sign_in
    assert not any(TOKEN in path for path in site.paths)


def test_a_challenge_may_reload_the_page_and_a_player_may_load_but_a_secret_frame_may_not(
    site, trust, render
):
    trust(site)
    frames = f"<iframe src=/embed/1?token={TOKEN}></iframe><iframe src=/results?token={TOKEN}></iframe>"
    site.serve(f"/a?waf_token={TOKEN}", article("验证之后", frames))
    assert "验证之后" in render(site.serve("/a", going_to(f"?waf_token={TOKEN}"), status=403)).html
    assert f"/embed/1?token={TOKEN}" in site.paths
    assert not any(path.startswith("/results") for path in site.paths)


def test_behind_a_proxy_an_intranets_page_is_private_and_a_page_that_loads_its_picture_is_not(
    kb, site, render, monkeypatch
):
    monkeypatch.setenv("http_proxy", site.base)
    monkeypatch.setenv("https_proxy", site.base)
    kb.set(capture__trusted_hosts=["corp.example"])
    site.serve("http://wiki.corp.example/a", article("内部"))
    site.serve("http://public.example/a", article("公开", "<img src=http://wiki.corp.example/a.png>"))
    assert render("http://wiki.corp.example/a").was_private
    public = render("http://public.example/a")
    assert ("公开" in public.html, public.was_private) == (True, False)
    assert "http://wiki.corp.example/a.png" in site.paths
