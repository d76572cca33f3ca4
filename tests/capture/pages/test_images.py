import base64
import re
import threading

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.capture.pages import image_downloads, images
from tests.support import sample_files
from tests.support.instance import wait_for
from tests.support.site import article


def img(address):
    return f'图：<img src="{address}" alt="图">'


def shown(kb, note):
    """The bytes of each local image, found as a Markdown viewer would."""
    targets = re.findall(r"!\[[^\]]*\]\((?!http)([^)]+)\)", note.body)
    return [((kb.vault / note.path).parent / target).read_bytes() for target in targets]


def test_add_saves_images_with_the_pages_referer_and_by_content(kb, site):
    red, blue = sample_files.png("red"), sample_files.png("blue")
    embedded = (
        f"data:image/png;base64,{base64.b64encode(green := sample_files.png('green', (300, 300))).decode()}"
    )
    site.serve("/640", red, "application/octet-stream")
    site.serve("/same.jpg", red, "image/jpeg")
    site.serve("/图 (1).png", blue, "image/png")
    sources = ["/640?wx_fmt=png&amp;tp=1", "/same.jpg", "/图 (1).png", embedded]
    url = site.serve("/a", article("配图", *map(img, sources)))
    kb.run("add", url)
    (note,) = kb.notes()
    assert shown(kb, note) == [red, red, blue, green]
    assert [file.suffix for file in (kb.vault / "attachments").iterdir()] == [".png"] * 3
    assert {headers["Referer"] for path, headers in site.requests if path != "/a"} == {url}
    assert note.is_untouched


def test_the_text_is_searchable_before_the_images_arrive(kb, app, site):
    release = threading.Event()
    site.handle(
        "/slow.png", lambda request: release.wait(60) and request.reply(sample_files.png(), "image/png")
    )
    kb.start_daemon()
    kb.start("add", site.serve("/a", article("慢图", img("/slow.png"))))
    wait_for(lambda: "/slow.png" in site.paths)
    assert kb.titles_found("向量检索") == ["慢图"]
    (note,) = kb.notes("")
    kb.write(note.path, f"{note.text}\n我的批注\n")
    release.set()
    assert wait_for(lambda: shown(kb, kb.notes()[0])) == [sample_files.png()]
    assert kb.notes()[0].body.endswith("我的批注")


def test_a_failed_image_keeps_its_address_and_is_retried(kb, site):
    site.serve("/good.png", sample_files.png(), "image/png")
    late = site.serve("/late.png", "<html>hotlinking is forbidden</html>", "image/png")
    done = kb.run("add", site.serve("/a", article("缺图", img("/good.png"), img("/late.png"))))
    assert "Images not saved: 1" in done.stderr
    assert f"]({late})" in kb.notes("")[0].body
    assert kb.json("status")[0]["jobs"]["retrying"] == 1
    site.serve("/late.png", sample_files.png("blue"), "image/png")
    kb.run("retry")
    assert len(shown(kb, kb.notes()[0])) == 2
    assert site.paths.count("/good.png") == 1


def test_a_copied_pages_images_reach_no_untrusted_private_host(kb, site, other_site, trust, capture):
    trust(site)
    inner = other_site.serve("/inner.png", sample_files.png(), "image/png")
    site.redirect("/bounce.png", inner)
    note = capture(site.serve("/a", article("外页", img(inner), img("/bounce.png"))), "clipboard")
    assert (note.status, shown(kb, note), other_site.requests) == ("", [], [])


def test_huge_images_images_in_code_and_those_past_the_limit_stay_as_they_are(kb, site, capture, monkeypatch):
    monkeypatch.setattr(image_downloads, "MOST_IMAGES", 3)
    site.serve("/huge.png", sample_files.huge_png(), "image/png")
    pictures = [
        site.serve(f"/{colour}.png", sample_files.png(colour), "image/png")
        for colour in ("red", "blue", "tan")
    ]
    code = f"<pre><code>![a]({site.base}/block.png)\n</code></pre><p>写法 <code>![a]({site.base}/span.png)</code>"
    note = capture(site.serve("/a", article("多图", code, img("/huge.png"), *map(img, pictures))))
    assert len(shown(kb, note)) == 2
    assert sorted(site.paths) == ["/a", "/blue.png", "/huge.png", "/red.png"]
    assert "100 megapixels" in kb.app.ledger.problems()[0].error


def test_the_setting_switches_images_off(kb, site, capture):
    kb.set(capture__save_images=False)
    capture(site.serve("/a", article("配图", img("/a.png"))))
    assert site.paths == ["/a"]


def test_a_link_to_a_file_is_captured_as_that_file(kb, app, site, capture):
    pdf = sample_files.pdf(["Attention is all that a reader needs."])
    paper = capture(url := site.serve("/pdf/1706.03762", pdf, "application/octet-stream"))
    assert (paper.kind, paper.source, paper.status, paper.title) == ("file", url, "", "1706.03762")
    assert "Attention is all" in paper.body
    assert (kb.vault / paper.get("attachment")).read_bytes() == pdf
    assert not save_link(app, Capture("cli", url)).is_new

    picture = capture(site.serve("/photo", sample_files.png(), "image/png"))
    assert (picture.kind, shown(kb, picture)) == ("image", [sample_files.png()])

    named = {"Content-Disposition": "attachment; filename*=UTF-8''..%2F%E5%90%88%E5%90%8C.docx"}
    contract = capture(
        site.serve("/get", sample_files.docx("甲方"), "application/octet-stream", headers=named)
    )
    assert (contract.title, contract.body.endswith("# 甲方")) == ("合同", True)

    assert "```python\nx = 1\n```" in capture(site.serve("/raw/a.py", "x = 1", "text/plain")).body
    broken = capture(site.serve("/b.pdf", b"%PDF-1.4 broken", "application/pdf"))
    assert (broken.status, "attachments/" in broken.body) == ("failed", True)


def test_embedded_images_have_the_limit_too(kb, app, monkeypatch):
    monkeypatch.setattr(images, "MOST_IMAGES", 2)
    pictures = [
        base64.b64encode(sample_files.png(colour)).decode() for colour in ("red", "red", "blue", "tan")
    ]
    markdown = " ".join(f"![](data:image/png;base64,{picture})" for picture in pictures)
    local = images.with_local_images(app.vault, markdown, "2027/a.md")
    assert (local.count("attachments/"), len(list((kb.vault / "attachments").iterdir()))) == (3, 2)
    assert local.endswith("*Only the first 2 images of a note are saved.*")
