"""Times the browser extension in real Chromium, from the key press until the note is complete and searchable.

    scripts/desktop-session .venv/bin/python -m benchmarks.extension DATA_FOLDER [--notes 10000]

DATA_FOLDER holds `pages/`, whose pages are served on loopback. They may load nothing, and the browser's proxy is dead.
A save after a pause is the usual one: the browser has stopped the extension's worker, and the host has ended. After ten
minutes with no change of page or tab, the engine's child has ended too. This ends those processes before each such
save. `--pauses` ends nothing, and waits on each page instead.
"""

import argparse
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.corpus import write_notes
from benchmarks.tray import is_indexed, report, serve_pages, stop
from kbtray.vault.identity import link_id
from tests.support import screen
from tests.support.chromium import Chromium
from tests.support.essays import essay
from tests.support.instance import Instance, wait_for
from tests.support.sample_files import png
from tests.support.site import Site

LOADS_NOTHING = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox allow-same-origin"
}
PAUSE_SECONDS = 165  # The host ends after two idle minutes, and the worker half a minute later.


def time_save(kb, browser, url, before=lambda: None):
    """Return the seconds that a page takes, or None if it is refused or too short to count as an article."""
    tab = browser.open(url)
    before()
    time.sleep(1.5)
    started = time.perf_counter()
    screen.xdotool("key", "--delay", 0, "alt+shift+s")
    wait_for(lambda: is_searchable(kb, url), seconds=300, interval=0.01)
    seconds = time.perf_counter() - started
    note = kb.app.vault.find(link_id(url))
    wait_for(
        lambda: not any(job.due < time.time() and not job.error for job in kb.app.ledger.about([note.id]))
    )
    if browser.has_popup():
        browser.close_popup()
    tab.close()
    return None if note.status else seconds


def is_searchable(kb, url):
    with suppress(sqlite3.OperationalError):
        return is_indexed(kb, url)


def end_what_a_pause_ends(browser, tray=None):
    browser.kill_hosts()
    for child in psutil.Process(tray.pid).children() if tray else ():
        if child.cmdline()[-1] == "fresh":
            child.kill()
    for target in browser.devtools.targets():
        if target["type"] == "service_worker" and "/worker/main.js" in target["url"]:
            browser.devtools.call("Target.closeTarget", targetId=target["targetId"])


def time_saves(what, kb, browser, urls, count, before=lambda: None):
    times = []
    while len(times) < count:
        if seconds := time_save(kb, browser, urls.pop(), before):
            times.append(seconds)
    report(what, times)


def time_large_page(kb, browser, site):
    """A page of 20 MB that is all article, with 300 pictures."""
    pictures = [
        site.serve(f"/{n}.png", png((n % 256, n // 256, 0), (600, 400)), "image/png") for n in range(300)
    ]
    parts = (
        essay(f"Part {n}", f'<img src="{address}">', paragraphs=150) for n, address in enumerate(pictures)
    )
    body = "".join(part.partition("</h1>")[2].removesuffix("</article>") for part in parts)
    url = site.serve(
        "/large", page := f"<title>A large page</title><article><h1>A large page</h1>{body}</article>"
    )
    kb.set(capture__save_images=True)
    browser.open(url)
    time.sleep(5)
    started, seconds = time.perf_counter(), []
    screen.press("alt+shift+s")
    for is_reached in (
        lambda: kb.app.ledger.has(link_id(url)),
        lambda: len(list(kb.vault.glob("attachments/*"))) >= 300 and not kb.app.ledger.has(link_id(url)),
        lambda: is_searchable(kb, url),
    ):
        wait_for(is_reached, seconds=600, interval=0.05)
        seconds.append(time.perf_counter() - started)
    on_disk, whole, searchable = seconds
    print(
        f"{len(page) / 1e6:.1f} MB with 300 pictures: on disk after {on_disk:.1f} s,",
        f"with its pictures after {whole:.1f} s, searchable after {searchable:.1f} s",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", type=int, default=10_000, help="the size of the vault")
    parser.add_argument("--saves", type=int, default=20, help="for each case")
    parser.add_argument("--pauses", type=int, default=0, help="how many saves to make after a real pause")
    parser.add_argument("--no-large", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        kb = stack.enter_context(closing(Instance(folder / "home")))
        urls = serve_pages(site := stack.enter_context(Site()), options.data, LOADS_NOTHING)
        kb.set(capture__save_images=False)
        write_notes(options.data, kb.vault, options.notes, 7)
        kb.run("index")
        stack.callback((browser := Chromium(folder, kb.env)).kill)
        browser.register(kb)
        browser.devtools.call("Target.detachFromTarget", targetId=browser.worker.id)
        saves = options.saves

        time_saves("no tray, after a pause", kb, browser, urls, saves, lambda: end_what_a_pause_ends(browser))
        time_saves("no tray, one after another", kb, browser, urls, saves)
        tray = screen.start_tray(kb)
        time.sleep(10)
        for what, engine in (("tray, after ten minutes on the page", tray), ("tray, after a pause", None)):
            time_saves(what, kb, browser, urls, saves, partial(end_what_a_pause_ends, browser, engine))
        time_saves("tray, one after another", kb, browser, urls, saves)
        (child,) = (each for each in psutil.Process(tray.pid).children() if each.cmdline()[-1] == "fresh")
        memory = child.memory_full_info()
        print(
            f"the child that stands by: {memory.rss / 1e6:.0f} MB, {memory.uss / 1e6:.0f} MB of it unshared"
        )
        if options.pauses:
            time_saves(
                "tray, after a real pause",
                kb,
                browser,
                urls,
                options.pauses,
                lambda: time.sleep(PAUSE_SECONDS),
            )
        if not options.no_large:
            time_large_page(kb, browser, site)
        stop(tray)


if __name__ == "__main__":
    main()
