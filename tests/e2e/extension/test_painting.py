"""These tests highlight selections in a real browser, and check what is painted on a later visit."""

import json
import subprocess

from tests.support import screen
from tests.support.instance import eventually, wait_for
from tests.support.site import article

FILLER = "is long enough to be taken for one of the sentences of the article."
BODY = f"""
    <p id=a>The first kettle {FILLER} It boils.</p>
    <p id=b>The second kettle {FILLER} It <b>boils</b>.<sup><a href=#fn1>[1]</a></sup> Then it rests.</p>
    <p id=c>The energy <span class=katex><span class=katex-mathml><math><semantics><mi>E</mi><annotation
      encoding="application/x-tex">E=mc^2</annotation></semantics></math></span><span
      id=glyphs>E=mc2</span></span> {FILLER}</p>
    <x-card id=card><template shadowrootmode=open><p>The shaded teapot {FILLER}</p></template></x-card>
    <iframe id=frame width=600 srcdoc="<p>The framed cup {FILLER}</p>"></iframe>
    <ol><li id=fn1>The footnote {FILLER}</li></ol>"""
PAINTED = """[window, frame.contentWindow].flatMap((view) => [...(view.CSS.highlights.get("kbtray") ?? [])])
    .map((range) => `${range.startContainer.parentElement.closest("[id]")?.id ?? ""}:${range.toString().trim()}`)
    .filter((each) => !each.endsWith(":")).sort()"""


def select(browser, tab, start, end=None):
    """Select from one place to another, each a node and an offset in JavaScript."""
    browser.focus(tab)
    tab.evaluate(f"""{{
        const view = [{start}][0].ownerDocument.defaultView;
        view.focus();
        view.getSelection().setBaseAndExtent({start}, {end});
    }}""")


def highlight(browser, kb):
    """Press the key, and return the passage that the note has gained."""

    def passages():
        return [(each.text, each.before) for note in kb.notes("") for each in note.highlights]

    known = passages()
    browser.press("alt+shift+h")
    passage, _ = wait_for(lambda: next((each for each in passages() if each not in known), None))
    browser.popup()
    browser.close_popup()
    return passage


def count_painted_pixels():
    window = screen.xdotool("getactivewindow")
    pixels = subprocess.run(["import", "-window", window, "-depth", "8", "rgb:-"], capture_output=True).stdout
    return pixels.count(bytes.fromhex("ffe37a"))


def test_selections_are_highlighted_and_painted_again(kb, site, allowed_chromium):
    browser, html = allowed_chromium, article("Kettles").replace("</h1>", f"</h1>{BODY}")
    url = site.serve("/a", html, headers={"Content-Security-Policy": "default-src 'none'"})
    tab = browser.open(url)
    shaded, framed = (
        "card.shadowRoot.firstChild.firstChild",
        "frame.contentDocument.body.firstChild.firstChild",
    )
    select(browser, tab, f"{shaded}, 4", f"{shaded}, 17")
    assert highlight(browser, kb) == "shaded teapot"
    tab.evaluate("getSelection().empty()")
    wait_for(lambda: count_painted_pixels() > 500)
    select(browser, tab, "b.childNodes[1].firstChild, 0", "b.childNodes[1].firstChild, 5")
    assert highlight(browser, kb) == "boils"
    select(browser, tab, "c.firstChild, 4", "glyphs.firstChild, 2")
    assert highlight(browser, kb) == "energy $E=mc^2$"
    select(browser, tab, f"{framed}, 4", f"{framed}, 14")
    assert highlight(browser, kb) == "framed cup"

    # On the later visit, the article is drawn only after the page has loaded.
    site.serve("/a", "<title>Kettles</title><p>Loading")
    tab = browser.open(url)
    wait_for(browser.badge)
    tab.evaluate(f"document.body.setHTMLUnsafe({json.dumps(BODY)})")
    drawn = tab.evaluate("document.body.innerHTML")
    painted = [":framed cup", ":shaded teapot", "b:boils", "c:EE=mc^2E=mc2", "c:energy"]
    eventually(lambda: tab.evaluate(PAINTED), painted)
    assert tab.evaluate("document.body.innerHTML") == drawn


def test_a_selection_keeps_its_form_and_a_password_is_never_read(kb, site, chromium):
    body = """<div class=language-python><pre id=code>skipped()\nif hot:\n    pour()\n</pre></div>
        <table><tr><th>Tea<th>Heat<tr><td>Green<td id=green>80<tr><td id=black>Black<td>95</table>
        <ol><li>Boil<li id=pour>Pour <a href=/slowly>slowly</a><li id=wait>Wait</ol>
        <textarea id=draft>My own draft</textarea><input id=secret type=password value=hunter2>"""
    tab = chromium.open(site.serve("/a", f"<title>Tools</title><nav>{body}</nav>" + article("Tools")))

    def note_gains(text):
        chromium.press("alt+shift+h")
        wait_for(lambda: any(text in note.body.replace("> ", "").replace("==", "") for note in kb.notes()))
        chromium.popup()
        chromium.close_popup()

    select(chromium, tab, "code.firstChild, 10", "code.firstChild, 28")
    note_gains("```python\nif hot:\n    pour()\n```")
    select(chromium, tab, "green.firstChild, 0", "black.firstChild, 5")
    note_gains("|  | 80 |\n| --- | --- |\n| Black |  |")
    select(chromium, tab, "pour.firstChild, 0", "wait.firstChild, 4")
    note_gains(f"2. Pour [slowly]({site.base}/slowly)\n3. Wait")
    chromium.focus(tab)
    tab.evaluate("draft.focus(); draft.setSelectionRange(3, 12)")
    note_gains("own draft")
    chromium.focus(tab)
    tab.evaluate("secret.focus(); secret.select()")
    chromium.press("alt+shift+h")
    chromium.popup().await_text("Nothing is selected")
    assert not kb.files_holding("hunter2")
