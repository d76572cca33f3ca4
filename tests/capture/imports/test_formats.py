"""These tests show that one line in the table of formats is all that a new reader needs."""

import io
import json
import sys
import zipfile
from types import SimpleNamespace

import pytest

from kbtray.capture.imports import formats
from kbtray.capture.imports.entries import entry
from kbtray.core.errors import KbtrayError

URL = "https://example.com/a"
THIRD_JSON_FORMAT = json.dumps([{"made_up_link": URL, "description": "Knots"}], indent=1).encode()


def zipped(name, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return buffer.getvalue()


def test_unknown_json_is_refused_with_the_names_of_the_formats():
    with pytest.raises(KbtrayError, match="No links") as raised:
        formats.read_export(THIRD_JSON_FORMAT, "pins.json")
    assert all(name in str(raised.value) for name in ("Omnivore (ZIP, JSON)", "Pocket", "lists of links"))


def test_a_new_format_is_read_and_named_once_it_is_declared(monkeypatch):
    reader = SimpleNamespace(
        recognises=lambda file: isinstance(file.json, list) and "made_up_link" in file.json[0],
        read=lambda file: [entry(pin["made_up_link"], title=pin["description"]) for pin in file.json],
    )
    monkeypatch.setitem(sys.modules, "kbtray.capture.imports.pins", reader)
    declared = [*formats.import_formats(), formats.ImportFormat("pins", ".json .pins", "Pins")]
    monkeypatch.setattr(formats, "import_formats", lambda: declared)
    [capture] = formats.read_export(THIRD_JSON_FORMAT, "pins.json")
    assert (capture.url, capture.title) == (URL, "Knots")
    assert "Pins" in formats.format_names()
    assert [formats.file_suffixes().count(suffix) for suffix in (".json", ".pins")] == [1, 1]


def test_an_archive_inside_an_archive_is_not_opened():
    inner = zipped("links.csv", f"url,title\n{URL},Knots\n")
    assert formats.read_export(inner, "export.zip")[0].url == URL
    with pytest.raises(KbtrayError, match="No links"):
        formats.read_export(zipped("inner.csv", inner), "export.zip")
