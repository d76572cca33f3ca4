"""The windows on a real X desktop, with real keys and the real keychain."""

import subprocess
import sys
from pathlib import Path

import pytest

from kbtray.recall.triage import merges
from kbtray.settings.credentials import LLM_API_KEY
from kbtray.settings.service_secrets import ServiceSecret
from tests.support import screen
from tests.support.fake_model import FakeModel
from tests.support.instance import wait_for
from tests.support.sample_articles import ARTICLES, capture
from tests.support.screen import press


@pytest.fixture
def show(kb):
    processes = []

    def start(name):
        command = [sys.executable, "-m", "tests.e2e.windows.show", name]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, env=kb.env, cwd=Path(__file__).parents[3], **pipes))
        assert processes[-1].stdout.readline()
        wait_for(lambda: screen.focused_title() == f"kbtray {name}")

    yield start
    for process in processes:
        process.kill()
        errors = process.communicate()[1].decode()
        assert "Traceback" not in errors, errors


def state(kb):
    return {note.title: (note.get("read"), note.get("remark"), note.status) for note in kb.notes()}


def test_quick_keys_each_meet_their_own_note_and_all_can_be_undone(kb, app, show):
    for title in ("混合检索入门", "手冲咖啡的水温", "Why sourdough rises"):
        capture(app, title)
    capture(app, "短页面", "只有一句话。", status="review")
    before = state(kb)
    show("review")
    press("r", "d", "t")
    screen.type_text("drk\n")
    press("Tab", "k")
    after = {"混合检索入门": ("true", "", ""), "Why sourdough rises": ("", "drk", ""), "短页面": ("", "", "")}
    wait_for(lambda: state(kb) == after)
    press(*"zzzz")
    wait_for(lambda: state(kb) == before)
    press("Escape")
    wait_for(lambda: not screen.window("kbtray review"))


def test_near_duplicates_are_kept_or_merged_with_undo(kb, app, show):
    for title in ("原文", "转载"):
        capture(app, title, ARTICLES["混合检索入门"] * 2, read=True)
    show("review")
    press("k")
    wait_for(lambda: not merges.suggestions(app, app.indexer.searcher))
    press("z")
    wait_for(lambda: merges.suggestions(app, app.indexer.searcher))
    wait_for(lambda: press("m") or len(kb.notes()) == 1)
    press("z")
    wait_for(lambda: len(kb.notes()) == 2)


def test_the_key_goes_to_the_keychain_and_never_to_another_service(kb, app, show):
    with FakeModel() as model:
        kb.set(llm__base_url=model.base_url, llm__model="small")
        show("models")
        press("Tab", "Tab", "Tab")
        screen.type_text("sk-very-secret")
        press("Tab", "Tab", "space")
        wait_for(lambda: model.asked)
    assert model.requests[0][1]["Authorization"] == "Bearer sk-very-secret"
    assert ServiceSecret.in_use(app, LLM_API_KEY).get() == "sk-very-secret" and not kb.files_holding(
        "sk-very-secret"
    )


SHOW_THE_KEY = """
import time
from PySide6.QtWidgets import QApplication
from kbtray.cli.console import open_app
qt = QApplication([])
from kbtray.ui.settings.models_page import ModelsPage
(page := ModelsPage(open_app())).reload()
while not page._key.placeholderText():
    qt.processEvents()
    time.sleep(0.01)
assert "Stored" in page._key.placeholderText()
"""


def test_showing_the_page_gives_the_key_to_no_service(kb, app, monkeypatch):
    monkeypatch.setenv("KBTRAY_LLM_API_KEY", kb.env.setdefault("KBTRAY_LLM_API_KEY", "sk-early"))
    kb.set(llm__base_url="https://a.invalid/v1")
    subprocess.run([sys.executable, "-c", SHOW_THE_KEY], env=kb.env, check=True, timeout=60)
    assert ServiceSecret(app, LLM_API_KEY, "https://b.invalid/v1").get() == "sk-early"


def test_a_presets_key_waits_for_it_while_another_is_chosen(app, show):
    def choose(key, host):
        press(key)
        wait_for(lambda: host in app.settings.llm.base_url)
        return ServiceSecret.in_use(app, LLM_API_KEY).get()

    app.settings_file.set({"llm.base_url": "https://api.deepseek.com", "llm.vision_model": "old"})
    ServiceSecret.in_use(app, LLM_API_KEY).set("for-deepseek")
    show("models")
    assert choose("Down", "dashscope") is None and app.settings.llm.vision_model == ""
    assert choose("Up", "deepseek") == "for-deepseek"


def test_the_popup_streams_an_answer_that_can_be_copied_and_stopped(kb, notes, model):
    kb.set(reviews__summaries=False)
    model.replies = [model.hang_after("At 24 degrees [1]. And"), "Ten days [1]."]
    screen.start_tray(kb)
    screen.open_popup()
    screen.type_text("?how warm is the sourdough starter kept\n")
    wait_for(lambda: press("ctrl+shift+c") or screen.paste().startswith("At 24 degrees. [1]"))
    assert "[1] Why sourdough rises https://example.com/" in screen.paste()
    press("Escape")
    assert screen.focused_title() == screen.POPUP
    screen.type_text(" and for how long\n")
    wait_for(lambda: press("ctrl+shift+c") or screen.paste().startswith("Ten days. [1]"))
