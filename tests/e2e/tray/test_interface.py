"""What holds in every window: text stays text, and the keyboard reaches everything."""

import json

import pytest

from tests.support import screen
from tests.support.instance import wait_for
from tests.support.sample_articles import write_own
from tests.support.sample_files import picture
from tests.support.screen import press, type_text


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_control_is_named_reached_by_tab_and_fits_a_small_screen(kb, watch, language):
    kb.set(language=language)
    kb.env["QT_SCALE_FACTOR"] = "1.5"  # leaves 853 by 533
    tray = watch(kb, first_run=True)
    tray.expect("shell._welcome is not None")
    faults = {"welcome": tray("faults_of(shell._welcome)")}
    tray("shell._settings('')")
    settings = kb.app.settings
    for page in tray("shell._settings_window._names"):
        tray(f"shell._settings({page!r})")
        faults[page] = tray("faults_of(shell._settings_window)")
        assert tray("scroll_over_controls(shell._settings_window)"), page
    assert faults == {name: [] for name in faults}
    assert kb.app.settings == settings


def test_markup_in_a_note_stays_text_and_loads_nothing(kb, site, watch, opened, tmp_path):
    outside = picture(tmp_path / "outside.png")
    markup = f'<img src="{outside}"><b>R&D</b>'
    fields = dict.fromkeys(["title", "author", "summary", "remark"], markup)
    fields |= {"tags": [markup], "suggested_tags": [markup], "source": outside.as_uri()}
    front = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    remote = site.serve("/pixel.png")
    script = f'<script src="{remote}"></script>'
    links = f"![]({remote}) ![]({outside.as_uri()}) [here]({outside.as_uri()}) [web]({remote})"
    picture(kb.vault / "own.png")
    write_own(
        kb, "odd.md", f"---\n{front}---\nThe narwhal eats cod {markup}\n\n{script}\n\n{links} ![](own.png)"
    )
    tray = watch(kb)

    tray.search("narwhal", "odd.md")
    tray.expect("preview.shown is not None")
    page = tray("preview._page.toPlainText()")
    assert page.count(markup) >= 5 and script in page
    assert (tray("page_images()"), tray("page_links()")) == (["image:0"], [remote])
    assert "Ctrl+Return" not in tray("popup_keys()")  # a file is no source to open

    press("ctrl+a")
    type_text("? what does the narwhal eat\n")
    tray.expect(f"{markup!r} in popup._answer._page.toPlainText()")

    tray(f"popup._footer.flash({markup!r})")
    assert markup in (texts := tray("texts(popup)")) and None not in texts
    tray(f"toasts.show({markup!r}, {markup!r})")
    assert tray("texts(toasts._toast)") == [markup, markup]
    tray(f"popup._show_menu([type(next(shell._tray.commands()))({markup!r} + chr(9) + 'Ctrl+Q')])")
    (entry,) = tray("[action.text() for action in popup._menu.actions()]")
    assert entry.startswith("<img") and "\t" not in entry and "&" not in entry.replace("&&", "")
    assert tray("[each.toolTip() for each in qt.allWidgets() if '<' in each.toolTip()]") == []
    assert site.paths == []


def test_a_notices_buttons_are_in_the_popups_menu(kb, site, watch):
    tray = watch(kb)
    url = site.serve("/verify", "<title>after all</title>") + "?code=a1b2c3d4"
    screen.copy(url)
    tray.expect("[command.label for command in toasts.offer()]", ["Not captured"])
    screen.open_popup()
    press("ctrl+k", "Up", "Up", "Right", "Return")
    wait_for(lambda: [note.title for note in kb.notes()] == ["after all"])
