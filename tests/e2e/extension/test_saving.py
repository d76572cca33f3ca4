"""These tests save from real Chromium with real keys, with the extension as it is installed."""

import json
import shutil
import sys

import psutil

from tests.support import screen
from tests.support.essays import essay
from tests.support.instance import eventually, wait_for
from tests.support.sample_files import png

HOSTILE_SCRIPT = """<script>
heard = [];
addEventListener("message", (event) => event.data.isOwn || heard.push(event.data));
attack = async (popup) => {
  for (const type of ["save_page", "search", "start"]) postMessage({ isOwn: true, id: 1, type, view: "save" }, "*");
  for (const code of ["KeyS", "KeyH", "KeyF"]) {
    const key = { code, key: code[3], altKey: true, shiftKey: true, bubbles: true };
    for (const type of ["keydown", "keyup"]) document.body.dispatchEvent(new KeyboardEvent(type, key));
  }
  for (const each of document.querySelectorAll("*")) each.click();
  document.body.append(Object.assign(document.createElement("iframe"), { src: popup }));
  return { hasRuntime: Boolean(window.chrome?.runtime), hasFetched: await fetch(popup).then(() => true, () => false) };
};
</script>"""
# This runs where the extension's own injected scripts do, which a page that broke out of its world would reach.
CONNECT_FROM_THE_PAGE = """chrome.tabs.query({active: true}).then(([tab]) => chrome.scripting.executeScript({
  target: {tabId: tab.id},
  func: () => new Promise((resolve) => {
    const port = chrome.runtime.connect();
    port.onMessage.addListener(resolve);
    port.onDisconnect.addListener(() => resolve("disconnected"));
    port.postMessage({id: 1, type: "search", query: ""});
  }),
})).then(([{result}]) => result)"""

# This host waits until the file `go` is beside it, and then answers that it could not read a request.
PUZZLED_HOST = f"""#!{sys.executable}
import json, pathlib, struct, sys, time
while not pathlib.Path(__file__).with_name("go").exists():
    time.sleep(0.02)
reply = json.dumps({{"id": None, "error": {{"code": "malformed", "message": "That made no sense."}}}}).encode()
sys.stdout.buffer.write(struct.pack("=I", len(reply)) + reply)
sys.stdout.flush()
sys.stdin.buffer.read()
"""


def titles(kb):
    return sorted(note.title for note in kb.notes(""))


def pictures(kb):
    return {file.read_bytes() for file in kb.vault.glob("attachments/**/*.png")}


def test_a_signed_in_page_that_scripts_draw_is_saved_whole_and_kbtray_requests_nothing(kb, site, chromium):
    def for_members(path, body, content_type="text/html; charset=utf-8"):
        def answer(request):
            is_member = request.headers["Cookie"] == "session=secret"
            request.reply(*((body, content_type) if is_member else ("Sign in", "text/plain", 403)))

        return site.handle(path, answer)

    chart = png("teal", (400, 300))
    for_members("/chart.png", chart, "image/png")
    for_members("/text", essay("Quarterly report", "Sales of marzipan doubled.", "<img src=/chart.png>"))
    draw = "fetch('/text').then(r => r.text()).then(text => { document.body.innerHTML = text })"
    url = for_members("/report", f"<title>Quarterly report</title><body><script>{draw}</script>")
    cookie = {"Set-Cookie": "session=secret; HttpOnly", "Location": url}
    tab = chromium.open(site.serve("/enter", status=302, headers=cookie))
    wait_for(lambda: tab.evaluate("document.images[0]?.naturalWidth"))

    chromium.press("alt+shift+s")
    chromium.popup().await_text("Saved")
    eventually(lambda: pictures(kb), {chart})
    (note,) = wait_for(lambda: [note for note in kb.notes("") if "attachments/" in note.body])
    assert note.is_private and note.source == url
    assert kb.titles_found("marzipan") == ["Quarterly report"]
    assert all(headers["Cookie"] for path, headers in site.requests if path != "/enter")
    assert chromium.badge() == "✓"


def test_saving_completes_a_failed_link_even_if_the_tab_is_closed_from_the_popup(kb, site, chromium):
    kb.set(capture__use_browser=False)
    url = site.serve("/story", "Members only", status=403)
    kb.run("add", url, "--tag", "later", code=1)
    (failed,) = kb.notes("failed")
    site.serve("/story", essay("The whole story"))
    tab = chromium.open(url)
    chromium.press("alt+shift+s")
    chromium.popup()
    chromium.press("ctrl+w")
    wait_for(lambda: tab.id not in [target["targetId"] for target in chromium.devtools.targets()])
    eventually(lambda: titles(kb), ["The whole story"])
    assert [(note.id, note.tags) for note in kb.notes()] == [(failed.id, ["later"])]


def test_the_context_menu_saves_a_selection_a_link_a_picture_and_the_page(kb, site, chromium):
    photo = png("orange", (200, 120))
    site.serve("/photo.png", photo, "image/png")
    site.serve("/linked", essay("Linked"))
    top = "<p><a href=/linked>More</a> <b>Quinces ripen late.</b></p><img src=/photo.png><div style=height:40px></div>"
    tab = chromium.open(site.serve("/menu", essay("Menus").replace("<article>", f"{top}<article>")))

    def choose(selector, keys, headline):
        chromium.choose_from_menu(tab, selector, *keys, "Return")
        chromium.popup().await_text(headline)
        chromium.close_popup()
        chromium.focus(tab)

    tab.evaluate("getSelection().selectAllChildren(document.querySelector('b'))")
    choose("b", ["k", "Down"], "Selection saved")
    assert ["Quinces ripen late." in note.body for note in kb.notes()] == [True]
    tab.evaluate("getSelection().empty()")
    choose("a", ["Up", "Up"], "Link saved")  # An extension's only item is the last but one.
    choose("img", ["Up", "Up"], "Picture saved")
    choose("div", ["k", "Down"], "Saved")
    wait_for(lambda: {"Linked", "Menus"} <= set(titles(kb)))
    assert photo in pictures(kb) and len(kb.notes()) == 4


def test_the_popup_says_what_to_do_about_each_obstacle(kb, site, chromium, tmp_path):
    chromium.unregister()
    chromium.open(site.serve("/a", essay("Obstacles")))
    chromium.press("alt+shift+s")
    popup = chromium.popup()
    popup.await_text("Connect this browser")
    assert popup.text("code") == "kbtray extension install"
    assert chromium.badge() == "!" and "kbtray extension install" in chromium.badge("Title")

    chromium.register(kb)
    chromium.registered_program().write_text("#!/bin/sh\nexit 1\n")
    popup.use("#retry")
    popup.await_text("kbtray did not answer")
    assert popup.text("code") == "kbtray doctor"

    chromium.register(kb)
    kb.set(sources__extension=False)
    popup.use("#retry")
    popup.await_text("switched off")
    assert "tray menu" in popup.text() and not kb.notes()

    kb.set(sources__extension=True)
    popup.use("#retry")
    popup.await_text("Saved")
    eventually(lambda: titles(kb), ["Obstacles"])
    chromium.press("alt+shift+h")
    popup.await_text("Nothing is selected")

    chromium.open("chrome://version")
    chromium.press("alt+shift+s")
    chromium.popup().await_text("This page cannot be read")

    chromium.kill_hosts()  # The next save starts another.
    shutil.move(kb.vault, tmp_path / "unplugged")
    chromium.open(site.serve("/b", essay("Held")))
    chromium.press("alt+shift+s")
    chromium.popup().await_text("Kept for later")


def test_words_that_were_typed_for_a_save_that_then_fails_are_shown_again(site, chromium):
    chromium.registered_program().write_text(PUZZLED_HOST)
    chromium.open(site.serve("/a", essay("Doomed")))
    chromium.press("alt+shift+s")
    chromium.popup().await_text("Saving")
    chromium.press("Tab")
    screen.type_text("A thought worth keeping")
    chromium.close_popup()
    chromium.registered_program().with_name("go").touch()
    wait_for(lambda: "A thought" in chromium.badge("Title"))
    assert chromium.badge() == "!"
    chromium.press("alt+shift+f")
    popup = chromium.popup()
    popup.await_text("A thought worth keeping", "#announcement")
    assert "That made no sense." in popup.text("#announcement")


def test_a_page_that_posts_messages_and_fakes_input_can_neither_save_nor_read(kb, site, chromium):
    kb.write("diary.md", "# Diary\n\nThe safe's code is under the flowerpot.\n")
    tab = chromium.open(site.serve("/hostile", essay("Hostile", head=HOSTILE_SCRIPT)))
    chromium.press("alt+shift+f")  # The search lets the extension into this tab, and saves nothing.
    popup = chromium.popup()
    screen.type_text("safe")
    popup.await_text("flowerpot", "#hits")
    address = chromium.worker.evaluate("chrome.runtime.getURL('popup/popup.html')")
    assert tab.evaluate(f"attack({json.dumps(address)})") == {"hasRuntime": False, "hasFetched": False}
    assert chromium.worker.evaluate(CONNECT_FROM_THE_PAGE) == "disconnected"
    assert tab.evaluate("heard") == [] and "flowerpot" not in tab.evaluate("document.body.outerHTML")

    # A real save comes after anything that the page could have started.
    chromium.open(site.serve("/honest", essay("Honest")))
    chromium.press("alt+shift+s")
    eventually(lambda: titles(kb), ["Honest", "diary"])
    assert len(kb.notes()) == 2


def test_browsing_has_the_engine_start_its_extractor_only_while_the_source_is_on(kb, site, chromium):
    kb.set(sources__extension=False)
    daemon = psutil.Process(kb.start_daemon().pid)

    def extractors():
        return [child for child in daemon.children() if child.cmdline()[-1:] == ["fresh"]]

    chromium.worker.evaluate("chrome.runtime.sendNativeMessage('local.kbtray', {id: 0, type: 'stand_by'})")
    assert not extractors()
    kb.run("config", "set", "sources.extension", "true")
    chromium.worker.evaluate("chrome.storage.session.clear()")
    chromium.open(site.serve("/read", essay("Only read")))
    wait_for(extractors)
    wait_for(lambda: not chromium.hosts())
    assert not kb.notes()
