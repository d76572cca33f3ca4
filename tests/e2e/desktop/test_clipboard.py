import contextlib
import os
import signal
import subprocess
import time

import pytest

from kbtray.core.errors import KbtrayError
from tests.support.desktop_driver import (
    GNOME,
    MARKERS,
    WAYLAND,
    WINDOWS,
    X11,
    eventually,
    native,
    only_linux,
    only_wayland,
    only_windows,
    only_x11,
    xclip,
)

LINK = "https://example.com/文章?a=1"
PAGE = "https://example.com/page"


@contextlib.contextmanager
def frozen(probe):
    probe.process.send_signal(signal.SIGSTOP)
    os.waitpid(probe.process.pid, os.WUNTRACED)
    yield
    probe.process.send_signal(signal.SIGCONT)


def assert_nothing_was_reported(app, other):
    """Copies are reported in order, so a later one proves that the earlier ones were passed over."""
    time.sleep(0.3)
    other.offer(text="later")
    app.expect("texts", ["later"])


def test_each_copy_is_reported_even_of_the_same_text(app, other):
    app("watch()")
    other.offer(text=LINK)
    app.expect("texts", [LINK])
    time.sleep(0.7)
    other.offer(text=LINK)
    app.expect("texts", [LINK, LINK])


def test_what_was_there_before_is_ignored(app, other):
    other.offer(text=LINK)
    time.sleep(0.3)
    app("watch()")
    assert_nothing_was_reported(app, other)


def test_nothing_is_read_while_stopped(app, other):
    app("watch()")
    app("clipboard.stop()")
    other.offer(text=LINK)
    time.sleep(0.3)
    if X11:
        assert other("fetched") == []
    app("watch()")
    assert_nothing_was_reported(app, other)


def test_own_copy_reaches_other_programs_but_not_the_watcher(app, other):
    app("watch()")
    app(f"clipboard.copy({LINK!r})")
    other.expect("read()['text']", LINK)
    assert app("read()['text']") == LINK
    assert_nothing_was_reported(app, other)


def test_a_copy_from_an_own_window_is_not_reported(app, other):
    app("watch()")
    app.offer(text=LINK)
    other.expect("read()['text']", LINK)
    assert app("read()['text']") == LINK
    assert_nothing_was_reported(app, other)


@pytest.mark.parametrize("marker", MARKERS)
def test_a_marked_secret_is_never_read(app, other, marker):
    app("watch()")
    other.offer(text=LINK, raw=marker)
    other.await_reader()
    with pytest.raises(KbtrayError, match="password manager"):
        app("read()")
    # Elsewhere the system itself asks the owner for its text.
    if X11:
        assert other("fetched") == []
    assert_nothing_was_reported(app, other)


@only_windows
def test_an_entry_that_allows_history_is_no_secret(app, other):
    app("watch()")
    other.offer(text=LINK, raw={native("CanIncludeInClipboardHistory"): b"\1\0\0\0"})
    app.expect("texts", [LINK])


@only_x11
def test_a_secret_that_replaces_a_link_mid_request_is_not_reported(app, other, start_probe):
    manager = start_probe()
    app("watch()")
    with frozen(app):
        other.offer(text=LINK)
        other.process.send_signal(signal.SIGSTOP)
    time.sleep(0.2)
    # The link's formats arrive, and by the time that they are seen the clipboard holds the secret.
    with frozen(app):
        other.process.send_signal(signal.SIGCONT)
        other.await_reader()
        manager.offer(text="secret", raw=MARKERS[0])
    assert_nothing_was_reported(app, other)


@only_x11
def test_an_entry_put_back_by_the_clipboard_manager_is_not_a_copy(app, other, start_probe):
    app("watch()")
    manager = start_probe()
    manager("become_clipboard_manager()")
    manager.offer(text=LINK)
    assert_nothing_was_reported(app, other)
    manager.kill()
    xclip(b"in its place")
    app.expect("texts", ["later", "in its place"])


@only_x11
def test_an_answer_from_an_owner_that_was_never_checked_is_left_unread(other):
    from kbtray.ui.desktop.clipboard.selection import X11Selection

    answers = []
    with contextlib.closing(X11Selection(lambda owner, time: None)) as selection:
        other.offer(text="copied just before the request")
        for count in (1, 2):
            selection.ask(selection.atom("UTF8_STRING"), 0, 1000, answers.append)
            eventually(lambda: selection.process() or len(answers), count)
    assert [(answer.is_usable, answer.content) for answer in answers] == [
        (False, b""),
        (True, b"copied just before the request"),
    ]


@only_x11
def test_the_watcher_fetches_only_plain_text(app, other):
    app("watch()")
    other.offer(text=LINK, html="<b>x</b>", image=(4, 4))
    app.expect("texts", [LINK])
    assert {name.split(";")[0] for name in other("fetched")} == {"text/plain"}


def test_an_image_is_not_reported_but_can_be_read(app, other):
    app("watch()")
    other.offer(image=(30, 20))
    app.expect("read()['image_png']", [30, 20])
    assert_nothing_was_reported(app, other)


def test_files_are_read(app, other, tmp_path):
    files = [str(tmp_path / "论文 1.pdf"), str(tmp_path / "50% #2.txt")]
    other.offer(files=files)
    app.expect("read()['files']", files)


def sources():
    if WINDOWS:
        html = "<html><body><p>中文</p></body></html>".encode()
        header = "Version:0.9\r\nStartHTML:{:010}\r\nEndHTML:{:010}\r\nSourceURL:" + PAGE + "\r\n"
        start = len(header.format(0, 0))
        return [{native("HTML Format"): header.format(start, start + len(html)).encode() + html}]
    chromium = {"text/html": "<p>中文</p>".encode(), "chromium/x-source-url": PAGE.encode()}
    firefox = {"text/html": "<p>中文</p>".encode("utf-16"), "text/x-moz-url-priv": PAGE.encode("utf-16-le")}
    return [chromium, firefox]


@pytest.mark.parametrize("raw", sources())
def test_a_selection_comes_with_its_page(app, other, raw):
    other.offer(text="中文", raw=raw)
    app.expect("read()['source_url']", PAGE)
    clip = app("read()")
    assert clip["text"] == "中文"
    assert "<p>中文</p>" in clip["html"]


@only_x11
def test_an_empty_clipboard_reads_as_nothing(app, other):
    other.offer(text=LINK)
    other("app.clipboard().clear(), app.sync()")
    assert app("read()") == {"text": "", "html": "", "source_url": "", "image_png": [0, 0], "files": []}


@only_x11
def test_huge_text_is_passed_over_and_can_still_be_pasted(app, other):
    app("watch()")
    xclip("长".encode() * 2_000_000)
    time.sleep(1)
    assert app("read()['text'] == '长' * 2_000_000")
    assert_nothing_was_reported(app, other)


@only_x11
def test_fifty_quick_copies_arrive_while_the_gui_thread_is_held_up(app, tmp_path):
    links, all_copied = [f"https://example.com/{number}" for number in range(50)], tmp_path / "all-copied"
    app("watch()")
    app(f"hold_up(until_file={str(all_copied)!r})")
    for link in links:
        xclip(link.encode(), "-quiet", "-loops", "1")  # It ends once its text has been fetched.
    all_copied.touch()
    app.expect("texts", links)


@only_x11
def test_a_frozen_owner_holds_nothing_up(app, other, start_probe):
    stuck = start_probe()
    app("watch()")
    with frozen(app):
        stuck.offer(text="stuck")
        stuck.process.send_signal(signal.SIGSTOP)
    with pytest.raises(KbtrayError, match="not answering"):
        app("read()")
    assert_nothing_was_reported(app, other)


@only_x11
def test_an_owner_that_exits_mid_request_holds_nothing_up(app, other, start_probe):
    doomed = start_probe()
    app("watch()")
    with frozen(app):
        doomed.offer(text="lost")
        doomed.process.send_signal(signal.SIGSTOP)
    time.sleep(0.1)
    doomed.process.kill()
    assert_nothing_was_reported(app, other)


@only_x11
def test_without_a_desktop_back_end_pyperclip_reads_and_copies_but_does_not_watch(start_probe, other):
    app = start_probe(QT_QPA_PLATFORM="offscreen")
    with pytest.raises(KbtrayError, match="kbtray add"):
        app("watch()")
    other.offer(text=LINK)
    assert app("read()['text']") == LINK
    app("clipboard.copy('back')")
    other.expect("read()['text']", "back")


@only_wayland
def test_the_first_copy_onto_an_empty_clipboard_is_reported(app, other):
    subprocess.run(["wl-copy", "--clear"], check=True)
    app("watch()")
    assert_nothing_was_reported(app, other)


@pytest.mark.skipif(not WAYLAND or GNOME, reason="needs data-control")
def test_wl_paste_ends_when_the_app_is_killed(app):
    import psutil

    app("watch()")
    children = psutil.Process(app.process.pid).children(recursive=True)
    assert "wl-paste" in [child.name() for child in children]
    app.process.kill()
    eventually(lambda: [child for child in children if child.is_running() and child.status() != "zombie"], [])


@only_linux
def test_wayland_without_wl_clipboard_says_what_to_install(start_probe):
    app = start_probe(XDG_SESSION_TYPE="wayland", XDG_CURRENT_DESKTOP="sway", PATH="")
    with pytest.raises(KbtrayError, match="wl-clipboard"):
        app("watch()")


@pytest.mark.skipif(not GNOME, reason="needs a compositor without data-control")
def test_a_compositor_that_cannot_be_watched_says_so(start_probe):
    with pytest.raises(KbtrayError, match="does not let kbtray watch"):
        start_probe(XDG_CURRENT_DESKTOP="other")("watch()")


@pytest.mark.parametrize("ending", ["quit", "clear"])
def test_a_secret_that_the_desktop_keeps_after_its_owner_is_still_a_secret(app, other, start_probe, ending):
    manager = start_probe()
    app("watch()")
    manager.offer(text=LINK, raw=MARKERS[0])
    manager.await_reader()
    if ending == "quit":
        manager.process.kill()
    else:
        manager("app.clipboard().clear(), app.sync()")
    time.sleep(0.3)
    assert_nothing_was_reported(app, other)
