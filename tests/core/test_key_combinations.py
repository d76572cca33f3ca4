import sys

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.core.key_combinations import KEYS, parse_keys


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (" alt + CTRL + k ", "Ctrl+Alt+K"),
        ("Control+Option+k", "Ctrl+Alt+K"),
        ("Ｃｔｒｌ＋Ａｌｔ＋Ｋ", "Ctrl+Alt+K"),
        ("cmd+shift+space", "Shift+Meta+Space"),
        ("Win+Super+/", "Meta+/"),
        ("f9", "F9"),
        ("Ctrl+Shift+C", "Ctrl+Shift+C"),
    ],
)
def test_spellings(text, canonical):
    assert str(parse_keys(text)) == canonical
    assert parse_keys(text) == parse_keys(canonical)


def test_every_key_reads_back():
    assert [parse_keys(f"Ctrl+Alt+{key}").key for key in KEYS] == list(KEYS)


@pytest.mark.parametrize(
    "text", ["", "Ctrl+", "Ctrl+Alt", "Ctrl+K+J", "Hyper+K", "Ctrl+F21", "Ctrl+中", "{x}"]
)
def test_nonsense_is_refused(text):
    with pytest.raises(KbtrayError, match="is not a hotkey"):
        parse_keys(text)


@pytest.mark.parametrize(
    ("system", "text"),
    [
        ("linux", "K"),
        ("linux", "Shift+Space"),
        ("win32", "Ctrl+C"),
        ("darwin", "Cmd+V"),
        ("darwin", "Option+K"),
    ],
)
def test_keys_needed_for_typing_are_refused(monkeypatch, system, text):
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(KbtrayError, match="needed for typing"):
        parse_keys(text)
