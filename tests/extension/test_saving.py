"""Pages and their pictures, as the extension sends them."""

import shutil

import pytest

from kbtray.capture.job_kinds import IMAGES
from kbtray.capture.pages import stored_pages
from kbtray.privacy import Destination, may_send
from tests.support.essays import essay
from tests.support.extension_host import Refused
from tests.support.sample_files import pdf, png
from tests.support.site import article

URL = "http://members.example/posts/2027-report"
PICTURES = [f"http://members.example/{name}.png" for name in ("chart", "map", "gone")]
WITH_PICTURES = essay("Report", *(f'A figure. <img src="{address}" width=600>' for address in PICTURES))


def test_a_page_becomes_a_private_searchable_note_without_any_request(kb, host, web):
    finished = host.save(
        f"{URL}?utm_source=mail", article("会员专栏", "只有会员才能读到的段落。"), title="(3) 会员专栏"
    )
    [note] = kb.notes()
    assert (note.title, note.source, note.status, note.get("via")) == ("会员专栏", URL, "", "browser")
    assert note.is_private and note.is_from_browser and "只有会员才能读到的段落。" in note.body
    assert finished["note"]["id"] == note.id and finished["note"]["status"] == "ok" and not finished["error"]
    host.close()
    assert kb.titles_found("会员") == ["会员专栏"]
    assert not web.requests and not kb.app.ledger.unfinished()
    assert not stored_pages.held_drawn_pages(kb.app, note.id)


@pytest.mark.parametrize("label", ["gbk", "big5", "shift_jis", "utf-16", "iso-2022-jp"])
def test_the_label_of_an_old_charset_is_ignored(kb, host, label):
    host.save(URL, article("旧网页", "café “引号” 𠮷").replace("charset=utf-8", f"charset={label}"))
    assert "café “引号” 𠮷" in kb.notes()[0].body


def test_the_browser_supplies_the_pictures(kb, host, web):
    finished = host.save(URL, WITH_PICTURES)
    assert finished["pictures"] == PICTURES
    note_id, stranger = finished["note"]["id"], "http://members.example/not-in-the-note.png"
    host.ask("add_pictures", note=note_id, pictures={PICTURES[0]: png("red"), stranger: png("black")})
    host.ask(
        "add_pictures", note=note_id, pictures={PICTURES[1]: png("blue")}, refused=PICTURES[2:], is_last=True
    )
    host.close()
    [note] = kb.notes()
    assert note.body.count("](../attachments/") == 2 and PICTURES[2] in note.body and note.is_untouched
    assert {file.read_bytes() for file in kb.vault.glob("attachments/*")} == {png("red"), png("blue")}
    assert not web.requests and not kb.app.ledger.unfinished()


def test_kbtray_downloads_only_the_pictures_that_the_browser_could_not_read(kb, host, web):
    web.serve(PICTURES[1], png("blue"), "image/png")
    note_id = host.save(URL, WITH_PICTURES)["note"]["id"]
    host.ask("add_pictures", note=note_id, pictures={PICTURES[0]: png()}, refused=PICTURES[2:], is_last=True)
    host.close()
    assert web.paths == [PICTURES[1]]
    assert kb.notes()[0].body.count("](../attachments/") == 2


def test_pictures_that_never_come_are_downloaded_later(kb, host, web):
    host.save(URL, WITH_PICTURES)
    host.close()
    assert not web.requests
    assert [job.kind for job in kb.app.ledger.unfinished()] == [IMAGES.name]


def test_a_public_pages_picture_on_a_private_address_is_not_downloaded(kb, host, site):
    address = site.serve("/router.png", png(), "image/png")
    note_id = host.save(URL, essay("Report", f'A figure. <img src="{address}" width=600>'))["note"]["id"]
    host.ask("add_pictures", note=note_id, is_last=True)
    host.close()
    assert not site.requests and address in kb.notes()[0].body


def test_no_pictures_are_asked_for_when_the_user_wants_none(kb, host):
    kb.set(capture__save_images=False)
    assert host.save(URL, WITH_PICTURES)["pictures"] == []


def test_a_tab_that_shows_a_pdf_becomes_that_links_note(kb, host, web):
    host.save(f"{URL}.pdf", file=pdf(["Quarterly figures for members"]), content_type="application/pdf")
    host.close()
    [note] = kb.notes()
    assert (note.kind, note.source, note.is_private, note.is_from_browser) == (
        "file",
        f"{URL}.pdf",
        True,
        True,
    )
    assert "Quarterly figures" in note.body and not web.requests


def test_a_sign_in_page_is_no_note_and_the_real_page_completes_it(kb, host):
    finished = host.save(URL, "<title>Sign in</title><h1>Sign in</h1><form><input type=password></form>")
    assert finished["note"]["status"] == "failed" and "sign-in" in finished["error"]
    assert host.save(URL, essay("Report"))["note"]["status"] == "ok"
    assert [note.title for note in kb.notes()] == ["Report"] and not kb.app.ledger.problems()


def test_a_link_is_fetched_and_gets_no_mark(kb, host, web):
    saved = host.ask("save_link", url=web.serve(URL, essay("Open letter")))
    assert host.ask("finish", note=saved["id"])["note"]["title"] == "Open letter"
    assert not kb.notes()[0].is_private and not kb.notes()[0].is_from_browser


def test_a_picture_gets_a_private_note_that_names_its_page(kb, host):
    saved = host.ask("save_picture", url=URL, address="http://cdn.example/%E5%9B%BE.webp?w=9", data=png())
    assert saved["is_new"] and saved["note"]["title"] == "图"
    [note] = kb.notes()
    assert (note.kind, note.source, note.is_private) == ("image", URL, True)
    assert (kb.vault / note.attachment).read_bytes() == png() and note.attachment.endswith(".png")
    with pytest.raises(Refused, match="not an image"):
        host.ask("save_picture", url=URL, data=b"<h1>Sign in</h1>")


def test_a_picture_that_the_browser_could_not_read_is_downloaded_with_its_pages_trust(kb, host, web, site):
    host.ask("save_picture", url=URL, address=web.serve("http://cdn.example/slip.png", png(), "image/png"))
    with pytest.raises(Refused, match="private"):
        host.ask("save_picture", url=URL, address=site.serve("/chart.png", png(), "image/png"))
    [note] = kb.notes()
    assert (note.kind, note.source, note.is_private) == ("image", URL, True) and not site.requests


def test_a_page_is_held_while_the_vault_is_away(kb, host, tmp_path):
    kb.set(capture__keep_pages_days=0)
    host.save("http://members.example/first", essay("First"))
    shutil.move(kb.vault, tmp_path / "unplugged")
    saved = host.ask("save_page", url=URL, html=essay("Report"))
    assert saved["note"] is None and "is kept" in host.ask("finish", note=saved["id"])["error"]
    host.close()
    stored_pages.prune_if_due(kb.app)
    shutil.move(tmp_path / "unplugged", kb.vault)
    kb.run("retry")
    assert {note.title: note.is_private for note in kb.notes("")} == {"First": True, "Report": True}


def test_another_clippers_file_is_left_as_it_is(kb, host):
    file = kb.write("Clippings/Report.md", text := f"---\nsource: {URL}\n---\nAs Obsidian clipped it.\n")
    saved = host.ask("save_page", url=URL, html=essay("Report"))
    assert not saved["is_new"] and host.ask("finish", note=saved["id"])["note"]["title"] == "Report"
    assert file.read_text() == text and len(kb.notes()) == 1
    assert host.ask("annotate", note=saved["id"], tags=["work"])["tags"] == ["work"]


def test_a_password_in_the_address_is_stored_nowhere(kb, host):
    host.save(
        "http://ann:hunter2@members.example/report", essay("Report", '<a href="/next">The next part</a>')
    )
    host.close()
    assert kb.notes("") and not kb.files_holding("hunter2")


def test_a_remembered_site_goes_unmarked_until_it_is_forgotten(kb, host):
    first = host.save(URL, essay("First"))["note"]["id"]
    view = host.ask("annotate", note=first, private=False, is_public_site=True)
    assert (view["is_private"], view["is_public_site"]) == (False, True)
    assert not host.save("http://www.members.example/second", essay("Second"))["note"]["is_private"]
    for other in ("other.example", "mail.members.example"):
        assert host.save(f"http://{other}/third", essay(other))["note"]["is_private"]
    secret = "http://members.example/results?access_token=Zk8fQ2mXw7Lp0aB4cD9eR1tY"
    assert host.save(secret, essay("Results"))["note"]["is_private"]
    host.ask("annotate", note=first, is_public_site=False)
    assert host.save("http://members.example/fourth", essay("Fourth"))["note"]["is_private"]


def test_an_intranet_site_can_be_remembered_too(kb, host):
    host.ask("annotate", note=host.save("http://wiki.lan/a", essay("A"))["note"]["id"], is_public_site=True)
    note = kb.app.vault.find(host.save("http://wiki.lan/b", essay("B"))["note"]["id"])
    assert not note.is_private and may_send(kb.app, note, Destination.ASSISTANT)
