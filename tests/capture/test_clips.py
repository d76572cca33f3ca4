import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.clips import save_clip
from kbtray.capture.code_detection import code_language
from kbtray.capture.files.readers import ocr
from kbtray.core.errors import KbtrayError
from tests.support import sample_files
from tests.support.desktop_driver import Probe
from tests.support.site import article

EMPTY = {"text": "", "html": "", "source_url": "", "image_png": b"", "files": ()}


@pytest.fixture
def clip(app, finish, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    return lambda **parts: [finish(each.id) for each in save_clip(app, Capture("tray"), **EMPTY | parts)]


def test_a_selection_is_markdown_with_its_source_and_is_not_the_pages_note(kb, site, trust, clip):
    trust(site)
    site.serve("/a.png", sample_files.png(), "image/png")
    url = site.serve("/a", article("整篇文章"))
    html = '<p>一句<b>要点</b>，见<a href="/b">此处</a><img src="/a.png"></p>'
    (note,) = clip(text="一句要点，见此处", html=html, source_url=url, image_png=sample_files.png())
    assert (note.title, note.source, note.status, note.is_private) == ("一句要点，见此处", url, "", True)
    assert note.body.startswith(f"一句**要点**，见[此处]({site.base}/b)![](../attachments/")
    assert clip(text=url)[0].title == "整篇文章"
    assert len(kb.notes()) == 2


def test_a_selection_from_an_intranet_or_a_signed_in_site_is_private(kb, clip):
    kb.set(capture__trusted_hosts=["wiki.example.com"])
    (kb.folders.data / "browser").mkdir()
    (kb.folders.data / "browser/signed-in-sites.json").write_text('["example.org"]')
    hosts = ("wiki.example.com", "members.example.org", "example.com")
    notes = [clip(text=f"摘自 {n}", source_url=f"https://{host}/a")[0] for n, host in enumerate(hosts)]
    assert [note.is_private for note in notes] == [True, True, False]


def test_a_secret_source_is_not_stored(kb, site, clip):
    clip(text="一句话", html="<p>一句话</p>", source_url=f"{site.base}/doc?access_token=a1b2c3d4e5f6")
    assert kb.files_holding("a1b2c3d4e5f6") == []


def test_code_is_fenced_and_keeps_its_indentation(clip):
    code = "def f(x):\r\n    return x * 2"
    html = '<div style="font-family: Consolas, monospace; white-space: pre"><div><span>def</span></div></div>'
    (note,) = clip(text=code, html=html)
    assert (note.kind, note.title, note.body) == (
        "code",
        "def f(x):",
        "```python\ndef f(x):\n    return x * 2\n```",
    )


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ('{"a": [1, 2]}', "json"),
        ("package main\n\nfunc main() {\n\tfmt.Println(1)\n}", "go"),
        ("SELECT id\nFROM notes\nWHERE id > 3;", "sql"),
        ("# install\nsudo apt update\npip install kbtray", "bash"),
        ("a { color: red; }\nb {\n}", ""),
        ("明天下午三点开会；\n记得带电脑。", None),
        ("Select a date from the list and\nreturn the form by Friday.\nThanks (again)", None),
        ("用法如下\n```\nx = 1\ny = 2\n```", None),
        ("42", None),
    ],
)
def test_code_is_told_from_prose(text, language):
    assert code_language(text) == language


def test_plain_text_and_screenshots(kb, clip):
    assert [(note.kind, note.body, note.status) for note in clip(text="买牛奶")] == [("text", "买牛奶", "")]
    (shot,) = clip(image_png=sample_files.png())
    assert (shot.kind, shot.status, shot.title.startswith("Screenshot 2")) == ("image", "", True)
    assert (kb.vault / shot.get("attachment")).read_bytes() == sample_files.png()
    with pytest.raises(KbtrayError, match="nothing to save"):
        clip()


def test_a_refused_file_does_not_hold_back_the_others(kb, clip, tmp_path):
    (tmp_path / "b.txt").write_text("second")
    with pytest.raises(KbtrayError, match=r"a\.txt.*other files were saved"):
        clip(files=[tmp_path / "a.txt", tmp_path / "b.txt"], text="a.txt b.txt")
    assert [note.title for note in kb.notes()] == ["b"]


def test_a_feishu_documents_link_goes_to_the_api_and_not_to_the_page_fetcher(kb, app):
    kb.set(feishu__app_id="cli_test")
    link = "https://example.feishu.cn/docx/doxcnAbCdEfGhIjKlMnOpQrStUv"
    (saved,) = save_clip(app, Capture("tray"), **EMPTY | {"text": link})  # its job is never run here
    assert (saved.note.kind, saved.note.is_private) == ("feishu_doc", True)
    assert [job.kind for job in app.ledger.about([saved.id])] == ["mirror-link"]


@pytest.mark.usefixtures("desktop")
def test_add_with_no_argument_saves_what_the_hotkey_would(kb):
    other_program = Probe()
    try:
        other_program.offer(text="一句要点", html="<p>一句<b>要点</b></p>")
        kb.run("add", "--tag", "摘录")
    finally:
        other_program.kill()
    assert [(note.body, note.tags) for note in kb.notes()] == [("一句**要点**", ["摘录"])]
