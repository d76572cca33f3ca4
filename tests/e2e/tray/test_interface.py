"""What holds in every window: text stays text, and the keyboard reaches everything."""

import itertools
import json

import pytest

from kbtray.core.i18n import load_translations
from tests.support.instance import wait_for
from tests.support.sample_articles import write_own
from tests.support.sample_files import picture
from tests.support.screen import POPUP, TOAST, press, type_text


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_control_is_named_reached_by_tab_and_fits_a_small_screen(kb, start_tray, language):
    welcome, entry, window = (
        load_translations(language).get(text, text)
        for text in ("Welcome to kbtray", "Settings…", "kbtray settings")
    )
    kb.set(language=language)
    tray = start_tray(kb, first_run=True, env={"QT_SCALE_FACTOR": "1.5"})  # leaves 853 by 533
    tray.await_window(welcome)
    faults = {"welcome": tray.faults(welcome)}
    tray.choose_in_menu(entry)
    tray.await_window(window)
    settings = kb.app.settings
    for page in itertools.takewhile(lambda row: tray.select_row(window, "pages", row), itertools.count()):
        tray.settle()
        faults[page] = tray.faults(window)
        assert not tray.changes_under_the_wheel(window), page
    assert len(faults) > 8 and faults == {name: [] for name in faults}
    tray.settle()
    assert kb.app.settings == settings


def test_markup_in_a_note_stays_text_and_loads_nothing(kb, site, start_tray, opened, tmp_path):
    outside = picture(tmp_path / "outside.png")
    markup = f'<img src="{outside}"><b>R&D</b>'
    fields = dict.fromkeys(["title", "author", "remark"], markup) | {
        "summary": f"Quite another matter: {markup}"
    }
    fields |= {"tags": [markup], "suggested_tags": [markup], "source": outside.as_uri()}
    front = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    remote = site.serve("/pixel.png")
    script = f'<script src="{remote}"></script>'
    links = f"![]({remote}) ![]({outside.as_uri()}) [here]({outside.as_uri()}) [web]({remote})"
    picture(kb.vault / "own.png")
    write_own(
        kb, "odd.md", f"---\n{front}---\nThe narwhal eats cod {markup}\n\n{script}\n\n{links} ![](own.png)"
    )
    tray = start_tray(kb)

    tray.search("narwhal", "odd.md")
    wait_for(lambda: script in tray.page(POPUP, "Preview")["text"])
    page = tray.page(POPUP, "Preview")
    assert page["text"].replace("\N{WORD JOINER}", "").count(markup) >= 5
    assert page["links"] == [remote]
    wait_for(lambda: tray.page(POPUP, "Preview")["images"] == 1)
    keys = tray.offered_keys()
    assert "Enter" in keys and "Ctrl+Enter" not in keys  # a file is no source to open

    press("ctrl+a")
    type_text("? what does the narwhal eat\n")
    wait_for(lambda: (answer := tray.page(POPUP, "Answer")) and markup in answer["text"])

    tray.flash(POPUP, markup)
    assert markup in (labels := tray.labels(POPUP)) and None not in labels
    tray.show_notice(markup, markup)
    assert tray.labels(TOAST) == [markup, markup]
    entry = tray.menu_entry_for(f"{markup}\tCtrl+Q")
    assert entry.startswith("<img") and "\t" not in entry and "&" not in entry.replace("&&", "")
    assert [tip for tip in tray.tool_tips() if "<" in tip] == []
    assert site.paths == []
