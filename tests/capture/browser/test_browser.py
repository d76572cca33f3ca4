"""With the real engine. Every address in these pages is on a loopback server of the test's own."""

import http.client
import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from kbtray.capture import browser
from kbtray.net.guarding_proxy import GuardingProxy
from kbtray.processes import child
from tests.support import sample_files, screen
from tests.support.instance import wait_for
from tests.support.news_flashes import news_flash
from tests.support.site import article

SIGN_IN_PAGE = """<title>Sign in</title><form method=post action=/session>
<input type=password name=password autofocus></form>"""


def shell(script, title="应用"):
    return f"<!doctype html><meta charset=utf-8><title>{title}</title><div id=app></div><script>{script}</script>"


def showing(text):
    return f"app.innerHTML = {json.dumps(article('应用', text))};"


def test_a_page_built_by_javascript_is_captured(kb, site):
    site.handle(
        "/api", lambda request: site.closing.wait(1.5) or request.reply(article("应用", "脚本写出的正文"))
    )
    menu = "<nav>" + "<a href=/x>菜单项目</a> " * 60 + "</nav>"
    script = "alert('hi'); prompt('?'); fetch('/api').then(r => r.text()).then(html => app.innerHTML = html)"
    (result,) = kb.json("add", site.serve("/spa", shell(script).replace("<div", f"{menu}<div")))
    assert result["status"] == "ok"
    assert kb.titles_found("脚本写出") == ["应用"]
    assert not (kb.folders.data / "browser").exists()


@pytest.mark.parametrize("status", [403, 521])
def test_a_javascript_challenge_is_passed(site, capture, status):
    def guarded(request):
        if "passed=1" in request.headers.get("Cookie", ""):
            return request.reply(article("验证之后"))
        script = "setTimeout(() => { document.cookie = 'passed=1'; location.reload() }, 300)"
        return request.reply(shell(script), status=status)

    assert capture(site.handle("/a", guarded)).title == "验证之后"


def test_the_plain_result_stands_when_the_browser_does_no_better(site, capture):
    refused = capture(site.serve("/no", article("拒绝访问的说明"), status=403))
    assert (refused.status, "HTTP 403" in refused.get("error")) == ("failed", True)
    short = capture(site.serve("/short", shell("app.remove(); p.remove()") + "<p id=p>只有一句话。</p>"))
    assert (short.status, short.body) == ("review", "只有一句话。")
    assert site.paths.count("/no") == site.paths.count("/short") == 2


def test_a_short_item_is_whole_unless_a_script_puts_up_a_paywall(site, capture):
    offer = (
        "document.querySelector('article').insertAdjacentHTML('afterend', '<a href=/pay>订阅后继续阅读</a>')"
    )
    assert capture(site.serve("/cut", news_flash(after=f"<script>{offer}</script>"))).status == "review"
    assert not capture(site.serve("/whole", news_flash(after="<script>visits = 1</script>"))).status


def test_a_page_that_never_finishes_is_stopped_with_its_processes(site, capture, monkeypatch, caplog):
    started = []
    # The time is up once the page runs, however long the browser took to start.
    monkeypatch.setattr(child, "time", SimpleNamespace(monotonic=lambda: 3600 if started else 0))

    def note_processes(request):
        started.extend(psutil.Process().children(recursive=True))
        request.reply()

    before = set(psutil.Process().children(recursive=True))
    site.handle("/running", note_processes)
    script = "fetch('/running'); setTimeout(() => { while (true); }, 50)"
    assert capture(site.serve("/a", shell(script) + "<p>只有一句话。</p>")).status == "review"
    assert caplog.messages == [
        "The browser-render child passed its time limit",
        "The browser failed (TooSlowError), so the plain fetch stands",
    ]
    browsers = set(started) - before
    assert len(browsers) > 1
    wait_for(
        lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in browsers)
    )


def test_a_download_is_not_waited_for_as_a_page(app, site, monkeypatch):
    def offer_file(request):
        asked_at.append(time.monotonic())
        request.reply(b"PK\3\4", "application/zip")

    # The clock starts with the request, and runs out before the child's own patience would.
    asked_at = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() - asked_at[0] if asked_at else 0)
    monkeypatch.setattr(child, "time", clock)
    monkeypatch.setattr(browser, "_RENDER_SECONDS", 15)
    url = site.handle("/a.zip", offer_file)
    assert browser.render(app, url, "cli", signed_in=False, is_named_private=True).html == ""
    assert site.paths == ["/a.zip"]


def test_the_browser_is_left_alone_when_switched_off_or_of_no_use(kb, site, capture):
    capture(site.serve("/static", "<p>没有脚本的短页。</p>"))
    capture(site.base + "/missing")
    kb.set(capture__use_browser=False)
    capture(site.serve("/spa", shell(showing("正文"))))
    assert site.paths == ["/static", "/missing", "/spa"]


def test_the_private_address_rule_binds_every_request(site, other_site, trust, capture):
    trust(site)
    inner, port = other_site.serve("/inner", "secret"), other_site.server_port
    site.redirect("/bounce", inner)
    site.serve("/worker.js", f"fetch('{inner}')", "text/javascript")
    connections = []
    other_site.verify_request = lambda *_: connections.append(1) or True
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        script = f"""
            for (const url of ['{inner}', '/bounce', 'http://localhost:{port}/', 'https://127.0.0.1:{port}/'])
                fetch(url, {{mode: 'no-cors'}}).catch(() => 0);
            new WebSocket('ws://127.0.0.1:{port}/'); new Worker('/worker.js'); navigator.sendBeacon('{inner}');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{stun.getsockname()[1]}'}}]}});
            peer.createDataChannel('a'); peer.setLocalDescription();
            setTimeout(() => {{ {showing("正文")} }}, 500)"""
        page = (
            shell(script)
            + f"<img src={inner}><iframe src={inner}></iframe><link rel=preconnect href={inner}>"
        )
        assert capture(site.serve("/a", page), "clipboard").status == ""
        stun.setblocking(False)
        with pytest.raises(BlockingIOError):
            stun.recv(1)
    assert connections == []
    assert {"/bounce", "/worker.js"} <= set(site.paths)

    trust(site, other_site)
    capture(site.serve("/b", page), "clipboard")
    assert "/inner" in other_site.paths


def test_a_copied_link_is_not_led_on_to_a_one_time_page(site, trust, capture):
    trust(site)
    note = capture(site.serve("/a", shell("location = '/unsubscribe?u=a1b2c3d4e5f6'")), "clipboard")
    assert (note.status, "one-time" in note.get("error")) == ("failed", True)
    assert not any("unsubscribe" in path for path in site.paths)


def test_the_browser_goes_through_the_system_proxy(site, other_site, trust, capture, monkeypatch):
    trust(site)
    load = f"fetch('{other_site.base}/untrusted').catch(() => fetch('/api'))"
    monkeypatch.setenv("http_proxy", other_site.base.replace("//", "//user:word@"))
    other_site.serve(f"{site.base}/a", shell(f"{load}.then(() => {{ {showing('经过代理')} }})"))
    other_site.serve(f"{site.base}/api", "{}")
    assert "经过代理" in capture(f"{site.base}/a", "clipboard").body
    assert site.requests == []
    assert f"{site.base}/api" in other_site.paths
    assert not any("untrusted" in path for path in other_site.paths)
    assert {headers["Proxy-Authorization"] for _, headers in other_site.requests} == {"Basic dXNlcjp3b3Jk"}


@pytest.mark.parametrize("is_chained", [False, True])
def test_tunnels_which_carry_https_are_guarded_too(site, other_site, monkeypatch, is_chained):
    def get(server):
        with closing(http.client.HTTPConnection("127.0.0.1", proxy.port)) as connection:
            connection.set_tunnel("127.0.0.1", server.server_port)
            connection.request("GET", "/a")
            return connection.getresponse().read()

    site.serve("/a", "through the tunnel")
    with GuardingProxy([site.base]) as proxy, GuardingProxy(["127.0.0.1"]) as system_proxy:
        # Both are in this process, so the second must be told to ignore the setting.
        system_proxy.connect = lambda url, _: GuardingProxy.connect(system_proxy, url, "")
        if is_chained:
            monkeypatch.setenv("https_proxy", f"127.0.0.1:{system_proxy.port}")
        assert get(site) == b"through the tunnel"
        assert system_proxy.was_private == is_chained
        with pytest.raises(ConnectionError):
            get(other_site)
        assert ("private address" in proxy.refusal, other_site.requests) == (True, [])
        proxy.shutdown()
        system_proxy.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="types into an X window")
@pytest.mark.usefixtures("desktop")
def test_signing_in_retries_the_sites_notes_and_serves_only_the_users_own_links(
    kb, app, site, trust, capture, finish
):
    def for_members(body, content_type="text/html; charset=utf-8"):
        def answer(request):
            if "member=1" in request.headers.get("Cookie", ""):
                return request.reply(body, content_type)
            return request.reply(status=302, headers={"Location": "/login"})

        return answer

    trust(site)
    site.serve("/login", SIGN_IN_PAGE)
    site.serve("/session", status=303, headers={"Set-Cookie": "member=1; HttpOnly", "Location": "/welcome"})
    site.serve("/welcome", "<title>Welcome</title>")
    site.handle("/chart.png", for_members(sample_files.png(), "image/png"))
    note = capture(
        site.handle("/a", for_members(article("会员文章", '图<img src="/chart.png">'))), "clipboard"
    )
    assert (note.status, "/login" in site.paths) == ("failed", False)

    with ThreadPoolExecutor() as pool:
        signing_in = pool.submit(browser.sign_in, app, f"{site.base}/login")
        wait_for(lambda: "/login" in site.paths and screen.focused_title().startswith("Sign in"))
        wait_for(lambda: screen.press("x", "Return") or "/welcome" in site.paths, interval=0.5)
        screen.press("alt+F4")
        assert signing_in.result(60) == [note.id]

    note = finish(note.id)
    assert (note.title, note.status, note.is_private) == ("会员文章", "", True)
    assert "](../attachments/" in note.body
    profile = kb.folders.data / "browser"
    assert all(path.stat().st_mode & 0o077 == 0 for path in [profile, *profile.rglob("Cookies")])

    site.requests.clear()
    for via in ("feishu", "import", "mcp"):
        assert capture(site.handle(f"/by-{via}", for_members(article("别人的链接"))), via).status == "failed"
    assert not any(headers["Cookie"] for _, headers in site.requests)


def test_a_podcasts_page_that_scripts_build_keeps_its_show_notes(site, capture):
    site.serve("/api", article("应用", "脚本写出的正文"))
    page = shell("fetch('/api').then(r => r.text()).then(html => app.innerHTML = html)")
    page = page.replace("<title>", '<meta property="og:audio" content="/1.mp3"><title>')
    assert "脚本写出的正文" in capture(site.serve("/episode", page)).body
