"""What a note may and may not do in the preview."""

import re

from kbtray.ui.popup.marks import marked_spans
from kbtray.ui.popup.rendering import render
from kbtray.vault.note import Note
from tests.support.sample_files import picture


def shown(root, body, passage="", known=None):
    return render(root, Note("sub/note.md", body), passage, (known or {}).get, 1)


def test_nothing_runs_or_loads_from_outside_the_vault(tmp_path, site):
    outside = picture(tmp_path / "outside.png")
    (vault := tmp_path / "vault").mkdir()
    (vault / "link.png").symlink_to(outside)
    targets = [f"{site.base}/a.png", outside.as_uri(), outside, "../../outside.png", "../link.png"]
    body = "\n\n".join(f'![a]({each}) [b]({each}) <img src="{each}">' for each in targets)
    result = shown(vault, f"{body}\n\n<script>alert(1)</script> [c](javascript:alert(1)) <b onclick=x>")
    assert result.images == {}
    assert set(re.findall(r"<(\w+[^>]*)>", result.html)) == {
        "p",
        "a",
        'span class="muted"',
        f'a href="{targets[0]}"',
    }


def test_the_vaults_own_images_and_wiki_links_work(tmp_path):
    picture(tmp_path / "attachments/图 1.png")
    (tmp_path / "other.md").touch()
    known = {"图 1.png": "attachments/图 1.png", "other": "other.md"}
    result = shown(
        tmp_path,
        "![](../attachments/图%201.png) ![[图 1.png|200]] [[other#part|那篇]] `[[other]]`",
        known=known,
    )
    assert len(result.images) == 2
    assert re.findall('<a href="(.*?)">(.*?)</a>', result.html) == [("note:other.md", "那篇")]


def test_a_long_note_is_cut_around_the_passage(tmp_path):
    result = shown(
        tmp_path,
        "前面的话。\n\n" * 20_000 + "要找的**那一句**话。\n\n" + "后面的话。\n\n" * 20_000,
        "要找的那一句话。",
    )
    assert "那一句" in result.html
    assert len(result.html) < 40_000


def test_marks_are_counted_as_qt_counts():
    assert marked_spans("🎉ＧＰＴ与𠮷野", ["gpt", "𠮷野"]) == [(2, 3), (6, 3)]
