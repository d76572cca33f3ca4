"""Captures that the user asks for, through the real tray on a real desktop."""

import itertools
import os

from kbtray.capture.files.drop_folder import folder_of
from tests.support import screen
from tests.support.instance import wait_for
from tests.support.screen import POPUP, press, type_text, xdotool
from tests.support.site import article


def note_titled(kb, start, status=""):
    return wait_for(lambda: [note for note in kb.notes(status) if note.title.startswith(start)])[0]


def test_the_save_hotkey_takes_a_selection_a_screenshot_and_a_file(kb, site, tray, other_program, tmp_path):
    source = {"chromium/x-source-url": f"{site.base}/a".encode()}
    other_program.offer(text="一句要点", html="<p>一句<b>要点</b></p>", raw=source)
    press("ctrl+alt+j")
    selection = note_titled(kb, "一句要点")
    assert (selection.body, selection.source) == ("一句**要点**", f"{site.base}/a")

    other_program.offer(image=(4, 4))
    press("ctrl+alt+j")
    assert (kb.vault / note_titled(kb, "Screenshot").get("attachment")).read_bytes().startswith(b"\x89PNG")

    (file := tmp_path / "会议 记录.txt").write_text("下周发布", "utf-8")
    other_program.offer(files=[str(file)])
    press("ctrl+alt+j")
    assert "下周发布" in note_titled(kb, "会议 记录").body
    assert (len(kb.notes()), site.paths) == (3, [])


def test_a_selection_from_a_saved_page_is_announced_as_a_highlight(kb, site, tray, other_program):
    kb.run("add", url := site.serve("/a", article("限流算法", "开头。一句要点。再一句。")))
    source = {"chromium/x-source-url": url.encode()}
    other_program.offer(text="一句要点", html="<p>一句要点</p>", raw=source)
    press("ctrl+alt+j")
    tray.await_text(screen.TOAST, "Highlighted in its note")

    other_program.offer(text="再一句", html="<p>再一句</p>", raw=source)
    assert "Highlighted in: 限流算法" in kb.run("add").stderr
    (note,) = kb.notes()
    assert [each.text for each in note.highlights] == ["一句要点", "再一句"]


def test_the_save_hotkey_takes_a_few_words_around_a_link_as_its_remark(kb, site, tray):
    tray.copy(f"这篇不错 {site.serve('/a', article('限流算法'))}")
    press("ctrl+alt+j")
    assert note_titled(kb, "限流算法").get("remark") == "这篇不错"

    tray.copy(f"周会纪要\n发布推迟一周\n背景见 {site.serve('/b')}")
    press("ctrl+alt+j")
    assert (note_titled(kb, "周会纪要").kind, site.paths) == ("text", ["/a"])


def test_a_screenshots_notice_says_that_ocr_is_missing(kb, start_tray, other_program, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['rapidocr'] = None\n")
    paths = filter(None, [str(tmp_path), kb.env.get("PYTHONPATH")])
    tray = start_tray(kb, env={"PYTHONPATH": os.pathsep.join(paths)})
    other_program.offer(image=(4, 4))
    press("ctrl+alt+j")
    tray.await_text(screen.TOAST, "OCR is not installed")


def test_a_remark_is_asked_for_only_when_something_was_saved(kb, other_program):
    kb.set(capture__ask_remark=True)
    screen.start_tray(kb)
    other_program.offer(text=" ")
    press("ctrl+alt+j")
    wait_for(lambda: screen.window(screen.TOAST))
    assert screen.focused_title() != "kbtray"

    other_program.offer(text="买牛奶")
    press("ctrl+alt+j")
    wait_for(lambda: screen.focused_title() == "kbtray")
    type_text("two litres\n")
    wait_for(lambda: [note.get("remark") for note in kb.notes()] == ["two litres"])


def test_the_menu_switches_the_drop_folder_on_and_imports_bookmarks(kb, site, tray, tmp_path):
    tray.choose_in_menu("Drop folder")
    wait_for((folder := folder_of(kb.app)).is_dir)
    (folder / "清单.txt").write_text("护照和充电器", "utf-8")

    link = site.serve("/a", article("页面的标题", "导入的正文"))
    (export := tmp_path / "links.csv").write_text(f"url,title,tags\n{link},我的书签,阅读\n", "utf-8")
    tray.choose_in_menu("Import bookmarks or highlights…")
    tray.await_window("Import bookmarks or highlights…")
    type_text(f"{export}\n")
    bookmark = note_titled(kb, "我的书签")
    assert ("导入的正文" in bookmark.body, bookmark.tags) == (True, ["阅读"])
    assert "护照和充电器" in note_titled(kb, "清单").body


def test_f5_fetches_again(kb, site, start_tray):
    tray = start_tray(kb)
    screen.copy(site.serve("/a", article("narwhal", "第一版")))
    tray.search("narwhal", note_titled(kb, "narwhal").path)
    site.serve("/a", article("narwhal", "第二版"))
    press("F5")
    wait_for(lambda: ["第二版" in note.body for note in kb.notes()] == [True])


def test_files_and_links_are_dropped_on_the_pinned_popup(kb, site, tray, other_program, tmp_path):
    def drag(address, title):
        other_program(f"drag_source.prepare({address!r})")
        source, popup = screen.window("drag source"), screen.window(POPUP)
        xdotool(
            "mousemove", "--window", source, 20, 20, "mousedown", 1, "mousemove", "--window", source, 60, 60
        )
        places = itertools.cycle([250, 260])  # A window agrees only to a drag that moves.
        wait_for(
            lambda: (
                xdotool("mousemove", "--window", popup, next(places), 250)
                or other_program("drag_source.is_accepted()")
            )
        )
        xdotool("mouseup", 1)
        return note_titled(kb, title)

    other_program("drag_source.prepare('')")
    wait_for(lambda: screen.window("drag source"))
    tray.open_popup()
    press("ctrl+p")
    tray.await_text(POPUP, "It stays open.")
    (file := tmp_path / "报价 单.txt").write_text("三百元", "utf-8")
    assert "三百元" in drag(file.as_uri(), "报价 单").body
    site.serve("/a b", article("带空格的地址"))
    assert drag(f"{site.base}/a%20b", "带空格的地址").source == f"{site.base}/a%20b"
    assert (file.exists(), len(kb.notes())) == (True, 2)
