"""Somebody's existing vault: all of it is searchable, and not a byte of it changes."""

import os
import sys
from pathlib import Path

import pytest

from kbtray.vault.edits import annotate

# Each holds its own word, which is made from its place in this list.
FILES = {
    "links.md": "See [[Daily/2026-01-01|WORD]], ![[图片.png]] and [[odd#Part^block]].",
    "target.md": "[[WORD]] %%a comment%%",
    "Daily/2026-01-01.md": "---\r\ntags:\r\n  - 日记\r\n---\r\n# 元旦\r\n\r\nWORD\r\n",
    "classic mac.md": "---\rtitle: 老文件\r---\r# 标题\r\r```\rcode\r```\rWORD\r",
    "bom.md": "\ufeff---\ntitle: 带签名\n---\nWORD",
    "broken.md": "---\ntitle: a: b: [\n---\nWORD",
    "template.md": "---\ndate: {{date}}\ncreated: <% tp.date.now() %>\n---\nWORD",
    "tabs.md": "---\ntags:\n\t- a\n---\nWORD",
    "rules.md": "---\nWORD is between two rules, and is prose.\n\n---\nThe end.",
    "unclosed.md": "---\ntitle: WORD\n",
    "empty front.md": "---\n---\nWORD",
    "only front.md": "---\ntitle: WORD\n---",
    "aliases.md": "---\naliases: [WORD]\n---\n",
    "property.md": "---\nbook: '[[WORD]]'\nrating: 5\n---\ntext",
    "bare link.md": "---\nbook: [[WORD]]\n---\ntext",
    "nested.md": "---\nbook:\n  name: WORD\n---\ntext",
    "like ours.md": "---\nid: 3f9a1c7e52b04d68\nstatus: pending\ntype: web\nsource: https://a.invalid/\n---\nWORD",
    "dates.md": "---\ncollected_at: 0000-13-45\ntags: 2024\ntitle: [a, b]\nprivate:\n---\nWORD",
    "callout.MD": "> [!note]- 折叠\n> - [ ] WORD #标签/子级 ^abc123\n\n$$x$$",
    "100% #1 [草稿].markdown": "WORD",
}
TITLES = {"2026-01-01", "老文件", "带签名", "gbk"}
if sys.platform == "linux":  # the others refuse such names
    NAMES = (b"two\nlines?.md", "旧的/读书笔记.md".encode("gbk"), "café.md".encode("latin-1"))
    FILES |= dict.fromkeys(map(os.fsdecode, NAMES), "WORD")
    TITLES.add("读书笔记")
ENCODED = {"gbk.md": "gb18030", "notepad.md": "utf-16"}


def state(vault):
    files = [file for file in vault.rglob("*") if file.is_file() and ".kbtray" not in file.parts]
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def test_all_of_it_is_searchable_and_nothing_changes(kb, tmp_path):
    kb.vault = tmp_path / "Obsidian 库"
    kb.write(".obsidian/app.json", "{}")
    kb.write("empty.md", "")
    texts = FILES | dict.fromkeys(ENCODED, "# 旧编码\r\n这篇笔记写在很久以前。WORD")
    words = {name: f"word{number}x" for number, name in enumerate(texts)}
    for name, text in texts.items():
        kb.write(name, text.replace("WORD", words[name]).encode(ENCODED.get(name, "utf-8")))
    before = state(kb.vault)

    kb.app.choose_vault(kb.vault)
    answers = dict(zip(words, kb.json("search", "-", stdin="\n".join(words.values())), strict=True))
    found = {name: [Path(hit["path"]) for hit in hits] for name, hits in answers.items()}
    assert [name for name in words if found[name] != [kb.vault / name]] == []
    titles = {hit["title"] for hits in answers.values() for hit in hits}
    assert titles >= TITLES
    assert kb.app.ledger.unfinished() == []
    assert state(kb.vault) == before


@pytest.mark.skipif(sys.platform != "linux", reason="the others refuse such names")
def test_a_note_whose_name_is_not_utf8_can_be_edited(app, kb):
    file = kb.write(os.fsdecode("读书笔记.md".encode("gbk")), "正文\r")
    (path,) = app.vault.scan()
    annotate(app.vault, path, ["书"])
    assert file.read_bytes().decode() == "---\rtags: [书]\r---\r正文\r"
