import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbtray.capture.extraction import extract
from kbtray.capture.files.file_notes import name_of
from kbtray.core.errors import KbtrayError
from kbtray.text.decoding import decode
from kbtray.vault.edits import annotate

SENTENCES = {
    "cp1252": "It’s Müller’s café in Göttingen",
    "big5": "混合檢索把關鍵詞檢索和向量檢索結合起來",
    "cp932": "髙橋さんは①北海道のライ麦粉を買いました",
    "gb18030": "朱镕基与陶喆都写过文章",
}
each_encoding = pytest.mark.parametrize(("encoding", "sentence"), SENTENCES.items(), ids=list(SENTENCES))


@each_encoding
@pytest.mark.parametrize("lines_before", [0, 20_000])
def test_older_encodings_are_read_however_late_they_show(encoding, sentence, lines_before):
    text = "A plain line of a log.\n" * lines_before + sentence
    assert decode(text.encode(encoding))[0] == text


@given(st.sampled_from(["", "%PDF-", "GIF89a", "a\0b\0c\0d\0", "<meta charset=big5>"]), st.text())
def test_valid_utf8_is_never_taken_for_anything_else(start, rest):
    text = (start + rest).lstrip("\ufeff")
    assert decode(text.encode()) == decode(text.encode("utf-8-sig")) == (text, "utf-8")


@each_encoding
def test_files_piped_text_and_exports_are_read(kb, tmp_path, encoding, sentence):
    (file := tmp_path / "a.csv").write_bytes(f"url;title\r\nhttps://example.com/;{sentence}".encode(encoding))
    assert kb.json("import", file, "--dry-run")[0]["title"] == sentence
    kb.run("add", file)
    (piped := tmp_path / "piped").write_bytes(sentence.encode(encoding))
    with piped.open("rb") as stdin:
        subprocess.run([sys.executable, "-m", "kbtray", "add", "-"], stdin=stdin, env=kb.env, check=True)
    assert [sentence in note.body for note in kb.notes()] == [True, True]


@each_encoding
@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_file_names_are_read(encoding, sentence):
    assert name_of(Path(os.fsdecode(f"{sentence}.txt".encode(encoding)))) == f"{sentence}.txt"


@each_encoding
def test_a_note_is_found_and_edited_in_its_own_encoding(kb, app, encoding, sentence):
    file = kb.write("own.md", f"{sentence}\n".encode(encoding))
    assert kb.titles_found(sentence[-9:]) == ["own"]
    annotate(app.vault, "own.md", [tag := sentence[-4:]])
    assert file.read_bytes() == f"---\ntags: [{tag}]\n---\n{sentence}\n".encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-be"])
def test_an_edit_keeps_the_byte_order_mark(kb, app, encoding):
    text = "中" * 99 + "\n"
    file = kb.write("own.md", f"\ufeff{text}".encode(encoding))
    annotate(app.vault, "own.md", ["书"])
    assert file.read_bytes() == f"\ufeff---\ntags: [书]\n---\n{text}".encode(encoding)


def test_an_edit_that_the_encoding_cannot_hold_is_refused(kb, app):
    file = kb.write("own.md", data := SENTENCES["cp1252"].encode("cp1252"))
    with pytest.raises(KbtrayError, match="Save it as UTF-8"):
        annotate(app.vault, "own.md", ["书"])
    assert file.read_bytes() == data


@pytest.mark.parametrize("place", ["meta", "header"])
@pytest.mark.parametrize("is_stale", [False, True])
@pytest.mark.parametrize(
    ("label", "sentence"),
    [
        ("gb2312", "阳台种菜最要紧的是光照"),
        ("euc-kr", "베란다에서 채소를 기르려면 햇빛이 중요하다"),
        ("koi8-r", "Главное для огорода на балконе это свет"),
        ("windows-1251", "Главное для огорода на балконе это свет"),
        ("iso-8859-2", "Najważniejsze jest światło"),
        ("iso-2022-jp", "ベランダ菜園では日当たりが大切です"),
    ],
)
def test_a_pages_label_holds_unless_the_page_is_utf8(label, sentence, is_stale, place):
    meta, header = (f"<meta charset={label}>", "") if place == "meta" else ("", f"text/html; charset={label}")
    page = f"{meta}<p>{sentence}".encode("utf-8" if is_stale else label)
    assert extract(page, "", header).markdown == sentence
