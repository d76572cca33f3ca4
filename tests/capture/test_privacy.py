"""What a capture may reach, and what it leaves behind. Every server here is the test's own."""

import gzip
import io
import socket
import zipfile

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.extraction import extract
from kbtray.capture.files.readers.office import word
from kbtray.capture.intake import save_given
from kbtray.core.errors import PrivateAddressError
from kbtray.links.link_finding import Link, copied_links
from kbtray.net import http_client
from kbtray.net.reach import Reach
from tests.support import sample_files
from tests.support.site import article

UNASKED = ["clipboard", "feishu", "feishu-self", "import", "mcp"]


@pytest.fixture
def dialled(monkeypatch):
    """Every name gets a fake IP, as from a proxy. Connections are noted, and none is made."""
    addresses = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("198.18.0.9", 80))])
    monkeypatch.setattr(socket, "create_connection", lambda address, _: addresses.append(address))
    return addresses


def test_behind_a_fake_ip_proxy_the_name_is_judged(dialled):
    def connect(host, reach):
        http_client.connect(host, 80, 1, f"http://{host}/", reach)
        return reach.was_private

    with pytest.raises(PrivateAddressError):
        connect("nas.lan", Reach())
    assert not dialled
    assert connect("nas.lan", Reach(["nas.lan"]))
    assert not connect("public.example", Reach())


def test_only_a_link_added_on_purpose_reaches_a_private_host_and_its_note_is_private(site, capture):
    for via in UNASKED:
        assert "private address" in capture(site.serve(f"/{via}", article("内网")), via).get("error")
    assert not site.requests
    assert capture(site.serve("/a", article("内网"))).is_private


def test_a_one_time_link_is_fetched_only_on_purpose(site, trust, capture):
    trust(site)
    site.serve("/open", article("一次"))
    for via in UNASKED:
        assert "one-time" in capture(f"{site.base}/open?token={via}", via).get("error")
    assert not site.requests
    assert capture(f"{site.base}/open?token=mine").status == ""


def test_a_dead_links_password_is_kept_nowhere(kb, site, capture):
    assert capture(f"{site.base}/gone".replace("//", "//me:hunter2@")).status == "failed"
    assert not kb.files_holding("hunter2")


def test_a_links_password_reaches_no_note_stored_page_or_other_host(kb, site, other_site, capture):
    picture = other_site.serve("/a.png", sample_files.png(), "image/png")
    page = article("内部", f'见<a href="/next">下一页</a>的说明。<img src="{picture}">')
    note = capture(site.serve("/a", page).replace("//", "//me:hunter2@"))
    assert f"]({site.base}/next)" in note.body
    assert "hunter2" not in note.text
    (stored,) = kb.home.rglob("pages/*.gz")
    assert b"hunter2" not in gzip.decompress(stored.read_bytes())
    ((_, headers),) = other_site.requests
    assert (headers["Authorization"], headers["Referer"]) == (None, f"{site.base}/a")


def test_a_persons_words_around_a_share_link_are_kept_only_on_purpose(app):
    message = "别告诉老板 https://b23.tv/Ab3dEf9 第三分钟"
    assert copied_links(message) == [Link("https://b23.tv/Ab3dEf9", "", "别告诉老板 第三分钟")]
    (accepted,) = save_given(app, message, Capture("cli"))  # no job is run
    assert accepted.note.get("remark") == "别告诉老板 第三分钟"


def test_extraction_touches_no_network(site):
    page = f"""<!DOCTYPE html SYSTEM "{site.base}/a.dtd"><link rel=canonical href={site.base}/c>
        <meta http-equiv=refresh content="0;{site.base}/r"><iframe src={site.base}/f></iframe>"""
    assert extract((page + article("正文", f"<img src={site.base}/a.png>")).encode(), site.base).markdown
    assert not site.requests


def test_a_document_cannot_pull_in_another_file(tmp_path):
    (private := tmp_path / "private.png").write_bytes(sample_files.png(size=(300, 300)))
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    drawing = "http://schemas.openxmlformats.org/drawingml/2006"
    picture = f"""</w:t><w:drawing><p:inline xmlns:p="{drawing}/wordprocessingDrawing" xmlns:a="{drawing}/main"
        xmlns:i="{drawing}/picture" xmlns:r="{relations}"><a:graphic><a:graphicData><i:pic><i:blipFill>
        <a:blip r:link="1"/></i:blipFill></i:pic></a:graphicData></a:graphic></p:inline></w:drawing><w:t>"""
    with zipfile.ZipFile(data := io.BytesIO(sample_files.docx("标题", picture)), "a") as package:
        package.writestr(
            "word/_rels/document.xml.rels",
            f"""<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
            <Relationship Id="1" Type="{relations}/image" Target="{private.as_uri()}" TargetMode="External"/>
            </Relationships>""",
        )
    (file := tmp_path / "a.docx").write_bytes(data.getvalue())
    named = f"*Not converted: a linked picture ({private.as_uri()}). See the original.*"
    assert word.read(file).markdown.replace("\\", "") == f"# 标题\n\n{named}"
