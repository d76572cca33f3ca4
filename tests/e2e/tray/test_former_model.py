"""Someone who installed the model of an earlier kbtray goes on searching by meaning, and is offered the new one."""

import json
import shutil

import pytest

from kbtray.index.semantic.conversion import convert
from kbtray.index.semantic.model import CARD, folder_of
from kbtray.settings.search import DEFAULT_MODEL, FORMER_MODEL
from tests.support.fixtures.index import downloaded
from tests.support.instance import eventually, wait_for
from tests.support.sample_notes import NOTES

SETTINGS = "kbtray settings"


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_the_former_model_serves_until_one_click_replaces_it(kb, start_tray):
    (former := folder_of(kb.app, FORMER_MODEL)).mkdir(parents=True)
    convert(downloaded(FORMER_MODEL), former, FORMER_MODEL, "former")
    card = json.loads((former / CARD).read_text())
    del card["calibration"]  # An earlier kbtray wrote none.
    (former / CARD).write_text(json.dumps(card))
    for name, text in NOTES.items():
        kb.write(f"{name}.md", text)
    assert "stopped" not in kb.run("search", "咖啡 coffee", as_process=True).stderr
    assert "kbtray model install" in kb.run("index", as_process=True).stderr
    tray = start_tray(kb)
    eventually(lambda: kb.titles_found("looking after a kitten")[:1], ["cats"])

    new = folder_of(kb.app, DEFAULT_MODEL)
    shutil.copytree(downloaded(DEFAULT_MODEL), new.with_name(f"{new.name}.download"))
    tray.choose_in_menu("Get the better search model…")
    tray.await_window(SETTINGS)
    tray.use(SETTINGS, "Install the new model", "space")
    wait_for(lambda: not former.exists(), 300)
    tray.await_text(SETTINGS, "has read every note")
    assert kb.titles_found("火山为什么会喷发")[0] == "volcano"
