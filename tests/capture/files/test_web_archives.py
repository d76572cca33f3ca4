from email.message import EmailMessage

import pytest

from kbtray.capture.files.readers import plain
from kbtray.core.errors import KbtrayError
from tests.support.sample_files import png
from tests.support.site import PARAGRAPH, article


def archive(page, location, parts, charset="utf-8"):
    message = EmailMessage()
    message.set_content(page, "html", charset, "quoted-printable", headers=[f"Content-Location: {location}"])
    for header, content in parts.items():
        kind = ("image", "png") if isinstance(content, bytes) else ("html",)
        message.add_related(content, *kind, headers=[header])
    return message.as_bytes()


def test_a_browsers_archive_gives_its_article_without_the_network(kb, site, tmp_path):
    page = article("检索", '<img src="i/a.png" alt="图"> <a href="b">另见</a>').replace(
        "<title>", "<meta name=author content=检索组><title>"
    )
    page = page.replace("</article>", '<iframe src="cid:frame"></iframe></article>')
    frame = f'<p>框架里的话。{PARAGRAPH}</p><iframe src="cid:frame"></iframe>'
    parts = {f"Content-Location: {site.base}/i/a.png": png(), "Content-ID: <frame>": frame}
    (file := tmp_path / "saved.mhtml").write_bytes(archive(page, f"{site.base}/a", parts))
    kb.run("add", file)
    (note,) = kb.notes()
    assert (note.title, note.get("author"), site.requests) == ("检索", "检索组", [])
    assert "![图](../attachments/" in note.body
    assert f"[另见]({site.base}/b)" in note.body
    assert note.body.count("框架里的话") == 1


def test_words_archive_is_read_in_its_encoding_and_a_missing_picture_is_named(read_file):
    page = f'<p>{PARAGRAPH}<img src="a.files/1.png"></p><p>{PARAGRAPH}<img src="a.files/2.png"></p>'
    data = archive(
        page, "file:///C:/1/a.htm", {"Content-Location: file:///C:/1/a.files/1.png": png()}, "gb2312"
    )
    markdown = read_file("a.mht", data).markdown
    assert markdown.startswith(f"{PARAGRAPH}![](data:image/")
    assert "a picture that is not in the file (a.files/2.png)" in markdown


def test_a_file_without_a_page_is_refused(read_file):
    with pytest.raises(KbtrayError, match="damaged"):
        read_file("a.mhtml", "Only words.")


def test_the_pictures_beside_a_saved_page_are_named():
    page = article("检索", '<img src="./a_files/图.png"><img src="https://example.org/b.png">')
    markdown = plain.read(page.encode(), ".html", "").markdown
    assert (
        "*Not converted: a picture that is not in the file (./a_files/图.png). See the original.*" in markdown
    )
    assert "![](https://example.org/b.png)" in markdown
