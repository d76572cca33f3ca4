"""The patterns `notes.file_name` and `notes.folder` give names that every system and Obsidian accept."""

import re
import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbtray.settings.notes import DATED_NAME, NoteSettings
from kbtray.vault import listing
from kbtray.vault.names import Naming, example_path

ID, WHEN = "3f9a1c7e52b04d68", datetime(2027, 1, 2, 15, 30, 22, tzinfo=UTC)


def path_of(title, file_name="{title}", folder="", source="https://www.example.com/a"):
    naming = Naming(ID, WHEN, title, source)
    return "/".join([*naming.folders(NoteSettings(file_name, folder)), next(naming.file_names(file_name))])


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("4.8 级地震", "4.8 级地震"),
        ("Here’s why (really), C++ & Go!", "Here’s why (really), C++ & Go!"),
        ("混合检索：原理与实践？", "混合检索：原理与实践？"),
        ('TCP/IP: what is "MSS"?', "TCP IP what is MSS"),
        ("[译] #1 ^a | b", "(译) 1 a b"),
        ("../../etc/passwd", "etc passwd"),
        (".hidden...", "hidden"),
        ("CON", "CON_"),
        ("nul.txt", "nul_.txt"),
        ("Console", "Console"),
        ("a\u202eb\tc %%d%%", "ab c %d%"),
        ("cafe\u0301", "café"),
        ("notes.new-version", "notes new-version"),
        ("???", "20270102-153022"),
        ("{id}", "{id}"),
        ("长" * 100, "长" * 36),
    ],
)
def test_a_plain_name_keeps_what_it_may_of_the_title(title, stem):
    assert path_of(title) == f"{stem}.md"


@pytest.mark.parametrize(
    ("details", "path"),
    [
        (("4.8 级", DATED_NAME, "{year}"), "2027/20270102-153022-4-8-级-3f9a1c.md"),
        (("?", DATED_NAME, "{year}"), "2027/20270102-153022-3f9a1c.md"),
        (("A b", "{date} {time} {title}.md", "{year}\\{month}/"), "2027/01/20270102 153022 A b.md"),
        (("A", "{site} - {title}", "Web/{site}"), "Web/example.com/example.com - A.md"),
        (("A", "{site} - {title}", "Web/{site}", ""), "Web/A.md"),
        (("A", "{title} ({site})", "{site}/review", ""), "review_/A.md"),
        (("Attachments", "{id}", "{title}"), "Attachments_/3f9a1c.md"),
        (("node_modules", "{id}", "a/{title}"), "a/node_modules_/3f9a1c.md"),
        (("x" * 200, "{title} {id}"), f"{'x' * 101} 3f9a1c.md"),
    ],
)
def test_each_field_is_filled_in(details, path):
    assert path_of(*details) == path


@given(st.text() | st.text("./\\ :C$[]%conul\0"), st.sampled_from(["{title}", "{title}{site}.{title}"]))
def test_no_title_steers_or_spoils_a_path(title, pattern):
    naming = Naming(ID, WHEN, title, "http://[::1]:80/")
    names = naming.file_names(pattern)
    for name in [*naming.folders(NoteSettings(folder=pattern)), *(next(names) for _ in range(5))]:
        assert name == unicodedata.normalize("NFC", name).strip(". ") and not listing.is_hidden(name)
        assert 0 < len(name.replace(".md", ".new-version.md").encode()) <= 143
        assert not re.search(r'[\\/:*?"<>|#^\[\]\x00-\x1f]|^(?i:con|nul)(\.|$)', name)


@pytest.mark.parametrize(
    ("key", "pattern", "cause"),
    [
        ("file_name", "{titel}", "There is no field {titel}"),
        ("file_name", "{title.__class__}", "There is no field"),
        ("file_name", "{title} {", "stray brace"),
        ("file_name", "note", "It needs a field"),
        ("file_name", "../{title}", "notes.folder"),
        ("file_name", ".{title}", "starts with a dot"),
        ("file_name", "{date}: {title}", "':' is not allowed"),
        ("file_name", "{title}" + "长" * 30, "at most 60 bytes"),
        ("folder", "a/../../b", "inside kbtray's folder"),
        ("folder", "/tmp/{year}", "inside kbtray's folder"),
        ("folder", "C:\\notes", "inside kbtray's folder"),
        ("folder", "~/notes", "inside kbtray's folder"),
        ("folder", "{year}/.obsidian", "starts with a dot"),
        ("folder", "Review/{year}", "uses the folder Review"),
        ("folder", "a/node_modules", "never searched"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(kb, key, pattern, cause):
    error = kb.run("config", "set", f"notes.{key}", pattern, code=1).stderr
    assert f"notes.{key}" in error and cause in error
    assert kb.app.settings.notes == NoteSettings()


def test_the_example_follows_the_vaults_default():
    assert example_path(NoteSettings(folder="{site}"), "{title}") == "example.com/An article.md"
