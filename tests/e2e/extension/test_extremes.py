"""These tests give the extension very large pages, and kill the browser in the middle of many saves."""

import os

import pytest

from tests.support.chromium import Chromium, install
from tests.support.essays import essay
from tests.support.instance import eventually, wait_for
from tests.support.sample_files import png

CONFIRMED = (
    "[...document.querySelectorAll('li[data-tone=success] .sign + p')].map((each) => each.textContent)"
)


@pytest.fixture
def own_chromium(desktop, kb, tmp_path):
    """A browser that has loaded the folder that `kbtray extension install` names, and may be killed."""
    extension = install(kb, tmp_path)["folder"]
    browser = Chromium(tmp_path, dict(os.environ), extension=extension, flags=["--process-per-site"])
    yield browser
    browser.kill()


def test_a_page_of_20_mb_with_300_pictures_is_saved_after_a_larger_one_is_refused(kb, site, chromium):
    def padded(megabytes, *more):
        # Large pages are mostly data for their scripts, which a reader may leave out, so this is in attributes.
        filler = f'<span title="{"x" * 100_000}">.</span>' * (megabytes * 10)
        return essay(f"Album of {megabytes}", *more, filler)

    chromium.open(site.serve("/larger", padded(25)))
    chromium.press("alt+shift+s")
    chromium.popup().await_text("larger than the limit of 24 MB", ".detail")
    assert not kb.notes()

    photos = {f"/{number}.png": png((number % 256, number // 256, 9), (160, 120)) for number in range(300)}
    for path, photo in photos.items():
        site.serve(path, photo, "image/png")
    chromium.open(
        site.serve("/album", padded(20, *(f"This is photo {path}. <img src={path}>" for path in photos)))
    )
    chromium.press("alt+shift+s")
    eventually(lambda: [note.body.count("](../attachments/") for note in kb.notes()], [300], seconds=100)
    assert {file.read_bytes() for file in kb.vault.glob("attachments/**/*.png")} == set(photos.values())


def test_each_confirmed_tab_of_40_is_saved_once_though_the_browser_is_killed_halfway(kb, site, own_chromium):
    chromium = own_chromium
    urls = [site.serve(f"/{number}", essay(f"Tab {number}")) for number in range(40)]
    # The last tab waits for a picture, so that the work cannot end before the browser is killed.
    site.handle("/slow.png", lambda request: site.closing.wait())
    site.serve("/0", essay("Tab 0", "<img data-src=/slow.png>"))
    for url in urls[1:]:
        chromium.devtools.call("Target.createTarget", url=url, background=True)
    wait_for(lambda: sum(target["title"].startswith("Tab ") for target in chromium.devtools.targets()) == 39)
    chromium.choose_from_menu(chromium.open(urls[0]), "h1", "k", "Down", "Down", "Return")
    popup = chromium.popup()
    popup.await_text("needs access to all sites", "#all-tabs .detail")
    chromium.allow(lambda: popup.use("#allow-all-tabs"))

    chromium.popup().await_text("Saving tabs")  # The browser's question has closed the first popup.
    chromium.close_popup()
    chromium.click_button()
    popup = chromium.popup()
    confirmed = wait_for(lambda: len(titles := popup.evaluate(CONFIRMED)) >= 20 and titles)
    chromium.kill_hosts()
    chromium.kill()

    site.serve("/slow.png", png(), "image/png")
    kb.run("retry")
    saved = [note.title for note in kb.notes("")]
    assert set(confirmed) <= set(saved)
    assert len(set(saved)) == len(kb.notes())
    assert all(site.paths.count(f"/{number}") == 1 for number in range(40))
