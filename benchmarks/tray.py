"""Times the real tray process on a private desktop.

    scripts/desktop-session .venv/bin/python -m benchmarks.tray DATA_FOLDER [--notes 10000]

DATA_FOLDER holds `pages/`, whose pages are served on loopback. Their images and the browser are switched off, as
both would follow the addresses inside the pages. Every source is on, against the fake Feishu. The model and the
Bitable join once the vault has been indexed.
"""

import argparse
import gzip
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from Xlib import XK, X, display
from Xlib.ext import xtest

from benchmarks.corpus import WORK, real_questions, write_notes
from benchmarks.long_notes import write_article
from benchmarks.vectors import give_vectors
from kbtray.processes import ipc
from kbtray.vault.identity import link_id
from tests.support import screen
from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.bitable import WRITE, Bitable
from tests.support.fake_feishu.blocks import text
from tests.support.fake_feishu.cloud import Cloud
from tests.support.instance import Instance, wait_for
from tests.support.site import Site


def report(what, seconds):
    ordered = sorted(1000 * each for each in seconds)
    p95 = ordered[min(int(0.95 * len(ordered)), len(ordered) - 1)]
    print(
        f"{what}: median {statistics.median(ordered):.0f} ms,",
        f"p95 {p95:.0f}, worst {ordered[-1]:.0f} (n={len(ordered)})",
        flush=True,
    )


def serve_pages(site, data, headers=None):
    """All the labelled pages, in a fixed order."""
    files = [
        file
        for name in ("articles", "zh", "mixed")
        for file in sorted((data / "pages" / name).glob("*.html.gz"))
    ]
    random.Random(1).shuffle(files)
    return [
        site.serve(f"/{file.name}", gzip.decompress(file.read_bytes()), "text/html", headers=headers)
        for file in files
    ]


def is_indexed(kb, url):
    entry = kb.app.vault.catalogue.entry(link_id(url))
    sql = "SELECT 1 FROM docs WHERE path = ? AND status != 'pending'"
    return entry and kb.app.indexer.store.db.value(sql, entry.path)


def time_copy(kb, url):
    """From starting the copying program until the note has its content, on disk and in the index."""
    started = time.perf_counter()
    screen.copy(url)
    wait_for(lambda: is_indexed(kb, url), interval=0.004)
    seconds = time.perf_counter() - started
    note = kb.app.vault.find(link_id(url))
    if note.status:
        print(f"  ({note.status}, not counted: {note.title[:40]})")
        return None
    hits = ipc.call(kb.folders.data, ipc.ENGINE, "search", query=note.title[:200], limit=50, mode="keyword")[
        "hits"
    ]
    assert note.path in [hit["path"] for hit in hits], note.title
    return seconds


def time_copies(kb, urls, *, during=lambda: True):
    times = []
    while urls and during():
        times.append(time_copy(kb, urls.pop()))
        time.sleep(0.4)
    return [seconds for seconds in times if seconds]


def title_of(connection, window):
    return window.get_full_text_property(connection.get_atom("_NET_WM_NAME"))


def time_launch(kb):
    """Until the panel has taken the icon in."""
    connection = display.Display()
    panel = connection.create_resource_object("window", int(screen.window("panel")))

    def has_icon(window):
        return title_of(connection, window) == "kbtray" or any(map(has_icon, window.query_tree().children))

    wait_for(lambda: not screen.tray_icon())
    started = time.perf_counter()
    process = kb.start()
    wait_for(lambda: has_icon(panel), interval=0.005)
    return process, time.perf_counter() - started


def time_hotkeys(count):
    """From the key event until the popup has the input focus."""
    connection, times = display.Display(), []

    def press(*names):
        codes = [connection.keysym_to_keycode(XK.string_to_keysym(name)) for name in names]
        for kind, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
            for code in order:
                xtest.fake_input(connection, kind, code)
        connection.sync()

    def has_focus():
        focus = connection.get_input_focus().focus
        return not isinstance(focus, int) and title_of(connection, focus) == screen.POPUP

    for _ in range(count):
        started = time.perf_counter()
        press("Control_L", "Alt_L", "k")
        wait_for(has_focus, interval=0.0005)
        times.append(time.perf_counter() - started)
        time.sleep(0.3)
        press("Escape")
        wait_for(lambda: not has_focus())
        time.sleep(0.3)
    return times


def use_popup(data):
    """So that the idle figures include what searching and previews leave behind."""
    screen.open_popup()
    for question in real_questions(data)[:6]:
        screen.press("ctrl+a")
        screen.type_text(question[:6])
        screen.press("Down", "Down")
        time.sleep(0.3)
    screen.press("Escape")


def use_library(kb, tray):
    """Read a long note full of pictures and formulas, and browse, so that the idle figures include what that leaves."""
    write_article(kb)
    wait_for(lambda: not kb.app.indexer.out_of_date(["article.md"]))
    kb.run("library", as_process=True)
    wait_for(lambda: screen.focused_title() == screen.LIBRARY)
    for key in [*["space"] * 60, *["Down"] * 30, "End", *["Tab"] * 14, "slash"]:
        time.sleep(0.15)
        screen.press(key)
    screen.type_text("检索")
    time.sleep(2)
    print(f"with the library open: {psutil.Process(tray.pid).memory_info().rss / 1e6:.0f} MB", flush=True)
    screen.press("Down", "ctrl+w")
    wait_for(lambda: not screen.window(screen.LIBRARY))


def measure_idle(process, seconds=60):
    def family():
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]

    def cpu():
        return sum(sum(member.cpu_times()[:4]) for member in family())

    memory, count, before = sum(member.memory_info().rss for member in family()), len(family()), cpu()
    time.sleep(seconds)
    share = 100 * (cpu() - before) / seconds
    print(
        f"idle: {memory / 1e6:.0f} MB resident in {count} process(es),",
        f"{share:.2f}% of a core over the next {seconds} s",
        flush=True,
    )


def switch_sources_on(kb, stack):
    fake = stack.enter_context(FakeFeishu())
    (chat := fake.group()).text("第一条消息")
    document = Cloud(fake).document("手册", text("第一段"))
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
    kb.set(feishu__base_url=fake.base_url, feishu__app_id=fake.app_id, feishu__chats=[chat.id])
    (drop := kb.home / "drop").mkdir()
    kb.set(mirror__subscriptions=[document.url], capture__drop_folder=str(drop))
    kb.set(sources__feishu=True, sources__mirror=True, sources__drop_folder=True)
    return fake


def stop(process):
    process.terminate()
    process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", type=int, default=10_000, help="the size of the vault")
    parser.add_argument("--copies", type=int, default=100)
    parser.add_argument("--models", type=Path, default=WORK / "models")
    parser.add_argument("--no-idle", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        kb = Instance(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(kb.close)
        urls = serve_pages(stack.enter_context(Site()), options.data)
        kb.set(capture__trusted_hosts=["127.0.0.1"], capture__save_images=False, capture__use_browser=False)
        kb.skip_welcome()
        fake = switch_sources_on(kb, stack)
        tray, seconds = time_launch(kb)
        report("first launch ever, to the tray icon", [seconds])
        report("first copy ever, at once", time_copies(kb, [urls.pop()]))
        stop(tray)

        write_notes(options.data, kb.vault, options.notes, 7)
        tray, _ = time_launch(kb)

        def is_indexing():
            return bool(kb.app.ledger.about(["index", "merge"]))

        wait_for(is_indexing)
        report(
            "copy to searchable, while the vault is indexed",
            time_copies(kb, urls, during=lambda: len(urls) > options.copies + 10 and is_indexing()),
        )
        wait_for(lambda: not is_indexing(), seconds=3600, interval=1)

        stop(tray)
        give_vectors(kb.app, options.models, embedded=100)
        Bitable(fake)
        fake.scopes.update(WRITE)
        kb.run("feishu", "bitable", "--new")
        kb.set(sources__bitable=True)
        tray, _ = time_launch(kb)

        launches, firsts = [], []
        for _ in range(5):
            stop(tray)
            tray, seconds = time_launch(kb)
            launches.append(seconds)
            firsts += time_copies(kb, [urls.pop()])
        report("launch to tray icon", launches)
        report("first copy after a start, at once", firsts)
        time.sleep(3)
        report("hotkey to focused popup", time_hotkeys(30))
        use_popup(options.data)
        report("copy to searchable", time_copies(kb, urls[1 : options.copies + 1]))
        if not options.no_idle:
            time.sleep(60)
            measure_idle(tray)
            report("first copy after idling", time_copies(kb, urls[:1]))
            report("first hotkey after idling", time_hotkeys(1))
            use_library(kb, tray)
            time.sleep(60)
            print("a minute after the library closed,", end=" ")
            measure_idle(tray, seconds=10)


if __name__ == "__main__":
    main()
