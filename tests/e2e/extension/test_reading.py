"""These tests save pages from a real browser, and check that the note has what the reader saw."""

import base64
import re
from io import BytesIO

import pytest
from PIL import Image

from tests.support.instance import wait_for
from tests.support.sample_files import pdf, png
from tests.support.site import Site, article

STRICT = {
    "Content-Security-Policy": "default-src 'self' blob: data:; script-src 'unsafe-inline'; style-src 'unsafe-inline';"
    " require-trusted-types-for 'script'"
}


def says(word):
    return f"The {word} paragraph is part of the article, and long enough to be read as one of its sentences."


def page(title, body, script="", head=""):
    html = article(title).replace("</h1>", f"</h1><p>{says('opening')}</p>{body}")
    return html.replace("</head>", f"{head}</head>").replace("</body>", f"<script>{script}</script></body>")


def save(browser, kb, url, ready="true"):
    """Open a page, press the key, and return the note once it has its text and pictures."""
    tab = browser.open(url)
    wait_for(lambda: tab.evaluate(ready))
    known = {note.id for note in kb.notes()}
    browser.press("alt+shift+s")

    def finished():
        new = (note for note in kb.notes() if note.id not in known and note.status != "pending")
        return next((note for note in new if not re.search(r"!\[[^]]*\]\((?:http|data:)", note.body)), None)

    note = wait_for(finished)
    browser.popup()
    browser.close_popup()
    return note


def words_in(note):
    return re.findall(r"The (\S+) paragraph", note.body)


def colours_in(kb, note):
    files = [(kb.vault / note.path).parent / path for path in re.findall(r"!\[[^]]*\]\((\S+?)\)", note.body)]
    return [Image.open(BytesIO(file.read_bytes())).convert("RGB").getpixel((5, 5)) for file in files]


def picture(colour):
    return png(colour, (240, 160))


def test_a_strict_page_is_saved_as_it_is_drawn(kb, site, chromium):
    site.serve("/frames/inner", f"<p>{says('framed')}</p><p>{says('linking')} <a href='next'>More</a></p>")
    site.serve("/frames/offer", f"<p>{says('advert')}</p>")
    body = f"""
        <form id=kbtray><input name=firstChild><input name=localName><input name=getAttribute><input name=nodeType>
          <input type=hidden value=hidden-secret><input type=password></form><img name=body><img name=title>
        <x-card><template shadowrootmode=closed><slot name=a></slot><p>{says("closed")}</p><slot name=b></slot>
          <x-inner><template shadowrootmode=open><p>{says("nested")}</p></template></x-inner></template>
          <p slot=b>{says("second")}</p><p slot=a>{says("first")}</p><p slot=none>{says("unslotted")}</p></x-card>
        <iframe src=/frames/inner width=600></iframe>
        <iframe srcdoc="<p>{says("inline")}</p>" width=600></iframe>
        <iframe src=/frames/offer width=300 height=250></iframe>
        <div class=wall><p>{says("hidden")}</p></div><div class=dismissed><p>{says("dismissed")}</p></div>
        <div class=veiled>{says("veiled")}<br></div>
        <button aria-controls=more>More</button><div id=more hidden><p>{says("closable")}</p></div>
        <div class="collapse wall"><p>{says("collapsed")}</p></div><details><p>{says("folded")}</p></details>
        <div class=wall><pre>other_tab()</pre></div><noscript><p>{says("scriptless")}</p></noscript>
        <p class=lines>{says("upper")}\n{says("lower")}</p>
        <p>{says("formula")} <mjx-container><mjx-math>E</mjx-math></mjx-container></p>"""
    script = """
        const field = document.querySelector("[type=password]");
        field.setAttribute("value", field.value = "typed-" + "secret");
        const typesetRoot = document.querySelector("mjx-container");
        MathJax = {startup: {document: {math: [{inputJax: {name: "TeX"}, math: "E=mc^2", typesetRoot}]}}};
        new MutationObserver(() => fetch("/changed")).observe(document, {subtree: true, attributes: true});"""
    style = """<style>.wall {display: none} .dismissed {position: fixed; opacity: 0} .lines {white-space: pre-wrap}
        .veiled {visibility: hidden}</style>"""
    html = page("混合\u200b\u2062检索", body, script, style).replace("charset=utf-8", "charset=gbk")
    url = site.serve("/a", html.encode("gb18030"), "text/html", headers=STRICT)
    note = save(chromium, kb, url)
    assert note.title == "混合检索"
    assert words_in(note) == [
        *("opening", "first", "closed", "second", "nested", "framed", "linking", "inline"),
        *("closable", "collapsed", "folded", "upper", "lower", "formula"),
    ]
    for kept in (
        f"[More]({site.base}/frames/next)",
        "other_tab()",
        "  \nThe lower",
        "$E=mc^2$",
        "第3节。混合检索",
    ):
        assert kept in note.body
    assert not kb.files_holding("typed-secret") + kb.files_holding("hidden-secret")
    assert "/changed" not in site.paths

    claims = f"""<link rel=canonical href="{url}"><meta property=og:title content="混合检索">"""
    moved = page("The second story", f"<p>{says('new')}</p>", "history.pushState(0, '', '/second')", claims)
    note = save(chromium, kb, site.serve("/first", moved))
    assert (note.title, len(kb.notes())) == ("The second story", 2)

    assert "纯文本的内容" in save(chromium, kb, site.serve("/t.txt", "纯文本的内容", "text/plain")).body


def test_a_tab_that_shows_a_pdf_is_saved_as_a_file(kb, site, chromium):
    assert "Teapots" in save(chromium, kb, site.serve("/p.pdf", pdf(["Teapots"]), "application/pdf")).body


def test_pictures_come_from_the_browser(kb, site, chromium):
    def serve(path, colour):
        def reply(request):
            is_known = "in=1" in request.headers.get("Cookie", "") and request.headers.get("Referer")
            request.reply(picture(colour), "image/png") if is_known else request.reply("no", status=403)

        site.handle(path, reply)

    def serve_once(request):
        site.serve("/once.png", status=410)
        request.reply(picture("#000005"), "image/png", headers={"Cache-Control": "no-store"})

    for path, colour in {
        "/图 1.png": 1,
        "/lazy.png": 2,
        "/large.png": 3,
        "/frames/own.png": 4,
        "/small.png": 99,
    }.items():
        serve(path, f"#{colour:06x}")
    site.handle("/once.png", serve_once)
    site.serve("/frames/inner", f"<p>{says('framed')}</p><p><img src=own.png></p><p>{says('framed')}</p>")
    parts = [
        "<img src='/图 1.png'>",
        "<img data-src=/lazy.png>",
        "<img src=/small.png srcset='/small.png 1x, /large.png 2x'>",
        "<iframe src=/frames/inner width=600></iframe>",
        "<img src=/once.png>",
        "<img id=made>",
        "<canvas></canvas><canvas></canvas>",
    ]
    script = f"""
        const pen = document.querySelector("canvas").getContext("2d");
        pen.fillStyle = "#000007";
        pen.fillRect(0, 0, 200, 100);
        const data = Uint8Array.from(atob("{base64.b64encode(picture("#000006")).decode()}"), (c) => c.charCodeAt());
        made.onload = () => URL.revokeObjectURL(made.src);
        made.src = URL.createObjectURL(new Blob([data], {{type: "image/png"}}));"""
    body = "".join(f"<div>{part}</div><p>{says('next')}</p>" for part in parts)
    url = site.serve("/a", page("Pictures", body, script), headers={"Set-Cookie": "in=1; HttpOnly"} | STRICT)
    note = save(chromium, kb, url, ready="made.naturalWidth")
    assert colours_in(kb, note) == [(0, 0, blue) for blue in range(1, 8)]
    assert all("in=1" in headers.get("Cookie", "") for path, headers in site.requests if ".png" in path)


@pytest.mark.parametrize("part", ["<img src={}/drawn.png>", "<iframe src={}/inner width=600></iframe>"])
def test_the_popup_offers_the_permission_for_what_it_could_not_read(kb, site, chromium, part):
    with Site(host="127.0.0.2") as other:
        other.serve("/drawn.png", picture("#000001"), "image/png")
        other.serve("/inner", f"<p>{says('foreign')}</p>")
        chromium.open(
            site.serve("/a", page("Origins", f"<p>{part.format(other.base)}</p><p>{says('last')}</p>"))
        )
        chromium.press("alt+shift+s")
        chromium.popup().await_text("allow it and save again", "#other-sites-offer:not([hidden])")


def test_other_origins_are_read_once_they_are_allowed(kb, site, allowed_chromium):
    with Site() as other:
        drawn = other.handle(
            "/drawn.png",
            lambda request: request.reply(
                picture("#000001" if request.headers["Cookie"] else "red"), "image/png"
            ),
        )
        lazy = other.serve("/lazy.png", picture("#000002"), "image/png")
        framed = other.serve("/inner", f"<p>{says('foreign')}</p>")
        body = f"""<p><img src={drawn}></p><iframe src={framed} width=600></iframe><p>{says("middle")}</p>
            <p><img data-src={lazy}></p><p>{says("last")}</p>"""
        url = site.serve("/a", page("Origins", body), headers={"Set-Cookie": "in=1"})
        note = save(allowed_chromium, kb, url)
        assert words_in(note) == ["opening", "foreign", "middle", "last"]
        assert colours_in(kb, note) == [(0, 0, 1), (0, 0, 2)]
        # The page never drew the lazy picture, so only the page itself and kbtray may ask for it.
        asked = [headers for path, headers in other.requests if path == "/lazy.png"]
        assert all(headers["Origin"] == site.base or not headers["Cookie"] for headers in asked)


@pytest.mark.slow
def test_scripts_are_left_out_of_a_page_that_is_over_the_limit(kb, site, chromium):
    url = site.serve("/a", page("Heavy", "", f"// {'x' * 25_000_000}"))
    assert words_in(save(chromium, kb, url)) == ["opening"]
