"""These tests read the extension's files: what it asks a browser for, and its two languages."""

import json
import re
from importlib.metadata import version

from kbtray.core.limits import LARGEST_DRAWN_PAGE, MEGABYTE
from tests.support.chromium import EXTENSION

MANIFEST = json.loads((EXTENSION / "manifest.json").read_text("utf-8"))
SOURCE = "\n".join(
    file.read_text("utf-8") for pattern in ("*.js", "*.html") for file in EXTENSION.rglob(pattern)
)


def messages(language):
    entries = json.loads((EXTENSION / "_locales" / language / "messages.json").read_text("utf-8"))
    return {name: entry["message"] for name, entry in entries.items()}


def test_installing_gives_it_no_site_and_no_addresses():
    assert sorted(MANIFEST["permissions"]) == [
        "activeTab",
        "contextMenus",
        "nativeMessaging",
        "scripting",
        "storage",
    ]
    assert not {"host_permissions", "content_scripts"} & MANIFEST.keys()


def test_no_page_has_a_way_in_and_no_note_becomes_markup():
    assert not {"externally_connectable", "web_accessible_resources"} & MANIFEST.keys()
    assert not re.search(r"runtime\.onMessage|on(Connect|Message)External", SOURCE)
    popup = "".join(file.read_text("utf-8") for file in (EXTENSION / "popup").glob("*.js"))
    assert not re.search(r"(inner|outer|Adjacent|set)HTML", popup)


def test_it_agrees_with_kbtray_on_the_version_and_the_largest_page():
    assert MANIFEST["version"] == version("kbtray")
    assert f"LARGEST_PAGE = {LARGEST_DRAWN_PAGE // MEGABYTE} * MEGABYTE" in SOURCE


def test_both_languages_have_the_same_texts_with_the_same_blanks():
    def blanks(language):
        return {name: sorted(re.findall(r"\$\d", text)) for name, text in messages(language).items()}

    assert blanks("en") == blanks("zh_CN")
    assert [name for name, text in messages("zh_CN").items() if text.isascii()] == ["language"]


def test_every_text_that_is_named_exists_and_every_text_is_used():
    in_manifest = set(re.findall(r"__MSG_(\w+)__", json.dumps(MANIFEST)))
    named = in_manifest | set(re.findall(r'(?:\btr\(|data-text=|data-label=)"(\w+)"', SOURCE))
    assert named <= messages("en").keys()
    assert messages("en").keys() <= in_manifest | set(re.findall(r"\w+", SOURCE))
