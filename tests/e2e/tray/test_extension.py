"""The tray's side of the browser extension: setting it up, rescuing a link, and showing a note in the library."""

import psutil
import pytest

from kbtray.extension.registration.places import ExtensionPlaces
from tests.support import screen
from tests.support.instance import eventually, wait_for
from tests.support.registered_host import RegisteredHost, chrome_manifest, pretend_chrome_has_run
from tests.support.screen import LIBRARY, TOAST
from tests.support.site import article

SETTINGS = "kbtray settings"


@pytest.fixture(autouse=True)
def chrome(trusting, kb, tmp_path):
    kb.env |= {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    kb.set(capture__use_browser=False, reviews__summaries=False)
    pretend_chrome_has_run(kb.env)


def start_host(kb):
    return RegisteredHost(chrome_manifest(kb.env), kb.env)


def test_the_switch_leads_to_the_page_that_installs_and_removes_it(kb, opened, start_tray):
    tray, folder = start_tray(kb), str(ExtensionPlaces.of(kb.folders).unpacked)
    tray.choose_in_menu("Browser extension")
    tray.await_window(SETTINGS)
    assert not kb.app.settings.sources.extension
    tray.click(SETTINGS, "Install")
    tray.await_text(SETTINGS, "kbtray is registered with Chrome")
    assert kb.app.settings.sources.extension and chrome_manifest(kb.env)
    tray.use(SETTINGS, "Copy the folder's path", "space")
    assert screen.paste() == folder
    tray.use(SETTINGS, "Open the folder", "space")
    assert opened() == folder
    tray.use(SETTINGS, "Public sites", "Tab", text="blog.example")
    eventually(lambda: kb.app.settings.extension.public_sites, ("blog.example",))
    for is_on in (False, True):
        tray.choose_in_menu("Browser extension")
        eventually(lambda: kb.app.settings.sources.extension, is_on)
        tray.settle()
    tray.use(SETTINGS, "Remove", "space")
    wait_for(lambda: "Install" in tray.buttons(SETTINGS))
    assert not kb.app.settings.sources.extension and not chrome_manifest(kb.env)


def test_a_link_that_meets_a_wall_is_completed_in_the_browser_without_another_notice(
    kb, site, opened, start_tray
):
    kb.run("extension", "install")
    (manifest := ExtensionPlaces.of(kb.folders).unpacked / "manifest.json").unlink()
    tray = start_tray(kb)
    wait_for(manifest.exists)  # The tray renews the folder at its start.
    tray.copy(url := site.serve("/members/1", "Members only", status=403))
    tray.await_text(TOAST, "kbtray's button")
    assert "Set up the extension…" not in tray.buttons(TOAST)
    tray.click_in_notice("Open in the browser")
    assert opened() == url
    tray.choose_in_menu("Problems (1)", kb.notes()[0].title, "Open in the browser")
    assert opened() == url

    with start_host(kb) as host:
        note = host.save(url, article("Narwhals"))
        assert [(each.id, each.status) for each in kb.notes()] == [(note["id"], "")]
        host.ask("open", note=note["id"])
    tray.await_window(LIBRARY)
    eventually(lambda: tray.rows(LIBRARY)["selected"], ["Narwhals"])
    assert not any("Saved" in label for label in tray.labels(TOAST))
    wait_for(lambda: "Extract again" in (actions := actions_offered(tray)) and "Fetch again" not in actions)


def actions_offered(tray):
    screen.press("ctrl+k")
    entries = wait_for(tray.menu)["entries"]
    tray.close_menu()
    return [entry.partition("\t")[0] for entry in entries]


def test_a_teaser_or_a_sign_in_leads_to_the_set_up_and_a_dead_link_does_not(kb, site, start_tray):
    tray = start_tray(kb)
    tray.copy(f"{site.base}/gone")
    tray.await_text(TOAST, "HTTP 404")
    assert "Open in the browser" not in tray.buttons(TOAST)
    tray.copy(site.redirect("/post/1", "/login?next=/post/1"))
    tray.await_text(TOAST, "browser extension")
    assert "Open in the browser" in tray.buttons(TOAST) and not tray.squeezed_buttons(TOAST)
    tray.copy(site.serve("/post/2", "<title>Teaser</title><p>Narwhals have tusks. Subscribe to read on."))
    tray.await_text(TOAST, "Teaser")
    assert "Open in the browser" in tray.buttons(TOAST) and not tray.squeezed_buttons(TOAST)
    tray.click_in_notice("Set up the extension…")
    wait_for(lambda: "Install" in tray.buttons(SETTINGS))

    for title in ("Teaser", kb.notes("failed")[0].title):
        kb.run("library", title)
        eventually(lambda: (tray.rows(LIBRARY) or {}).get("selected"), [title])


def test_a_one_time_link_is_not_offered_to_the_browser(kb, site, start_tray):
    tray = start_tray(kb)
    kb.run("add", site.serve("/reset?token=Zk8fQ2mXw7Lp0aB4cD9eR1tY", status=403), code=1)
    tray.await_text(TOAST, "Link kept")
    assert "Open in the browser" not in tray.buttons(TOAST)


def test_a_tray_that_is_started_for_a_note_outlives_the_host_and_holds_none_of_its_pipes(kb):
    kb.skip_welcome()
    kb.run("extension", "install")
    kb.write("-独角鲸.md", "Narwhals dive.")
    kb.run("index")
    with start_host(kb) as host:  # Leaving it reads the host's output to the end.
        host.ask("open", path="-独角鲸.md")
        family = psutil.Process(host.process.pid).children(recursive=True)
        (tray,) = (process for process in family if "library" in process.cmdline())
    try:
        wait_for(lambda: screen.window(LIBRARY))
    finally:
        tray.kill()
