"""Templates and the data of drawings stay out of results."""

import pytest

from kbtray.vault.exclusions import Exclusions
from kbtray.vault.identity import random_id
from kbtray.vault.note import Draft, Note

DRAWING = """---
excalidraw-plugin: parsed
---
==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠== You can decompress Drawing data

# Excalidraw Data

## Text Elements
令牌桶 ^a1B2c3D4

## Embedded Files
0123456789abcdef0123456789abcdef01234567: [[photo.png]]

%%
## Drawing
```compressed-json
N4KAkARALgngDgUwgLgAQQQDwMYEMA2AlgCYBOuA7hADTgQBuCpAzoQPYB2KqATLPR

ZMzYBXUtiRoIACyhQ4zZAHoFAc0JRJQgEYA6bGwC2CgF7N6hbEcK4OCtptbErHALRY8
```
%%"""


def kept(app):
    return set(Exclusions(app.vault, app.settings.search).kept(app.vault.scan()))


def test_templates_are_left_out_but_not_notes_about_them_or_captures(kb):
    kb.set(notes__folder="Templates", search__excluded_folders=["old"])
    capture = kb.app.vault.create(random_id(), "text", Draft("A", "{{date}}"))
    kb.write(".obsidian/templates.json", '\ufeff{"folder": "/Meta/Forms/"}')
    kb.write(".obsidian/plugins/templater-obsidian/data.json", '{"templates_folder": "tp", "other": [1]}')
    for path in (
        "meta/forms/a.md",
        "tp/b/a.md",
        "Templates/a.md",
        "99 - 模板/a.md",
        "_templates/a.md",
        "old/a.md",
    ):
        kb.write(path, "text")
    kb.write("Extras/Templates/Daily.md", "<% tp.date.now() %>")
    notes = {"C++/Templates/SFINAE.md", "tpx/a.md", "Templates.md", "Template metaprogramming/a.md"}
    for path in notes:
        kb.write(path, "text")
    assert kept(kb.app) == {capture.path, *notes}


@pytest.mark.parametrize("settings", ['{"folder": "/"}', '{"folder": ""}', '{"folder": null}', "[", "[]", ""])
def test_settings_that_name_no_folder_hide_nothing(kb, settings):
    kb.write(".obsidian/templates.json", settings)
    kb.write("a.md", "text")
    kb.write("b/a.md", "text")
    assert kept(kb.app) == {"a.md", "b/a.md"}


def test_a_drawing_is_read_as_its_words():
    note = Note("Plan.excalidraw.md", DRAWING.replace("\n", "\r\n"))
    assert note.readable_body.split() == ["令牌桶", "[[photo.png]]"]
    assert (note.title, note.other_titles) == ("Plan.excalidraw", [])
