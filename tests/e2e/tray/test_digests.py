"""Digests, from the real tray's menu."""

from pathlib import Path

from tests.support.sample_articles import capture_all
from tests.support.screen import type_text


def test_the_menu_writes_digests(kb, opened, start_tray):
    notes = capture_all(kb.app)
    kb.set(language="zh", reviews__summaries=False)
    tray = start_tray(kb)

    tray.choose_in_menu("生成简报", "五个要点…")
    tray.await_window("五个要点")
    type_text("sourdough\n")
    points = Path(opened()).read_text("utf-8")
    assert "要点：sourdough" in points and "wild yeasts" in points

    tray.choose_in_menu("生成简报", "每周回顾")
    weekly = Path(opened()).read_text("utf-8")
    assert all(title in weekly for title in notes)
