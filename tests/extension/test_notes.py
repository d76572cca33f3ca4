"""What the popup and the keys do with a note: highlights, tags, looking up and searching."""

import html

import pytest
from markdown_it import MarkdownIt

from kbtray.capture.captures import Capture
from kbtray.capture.intake import note_for_link
from kbtray.capture.job_kinds import page_job
from kbtray.vault.identity import link_id
from tests.support.essays import essay
from tests.support.extension_host import Refused
from tests.support.instance import wait_for
from tests.support.sample_files import png
from tests.support.site import article

URL = "http://members.example/posts/2027-report"
FORMULA = (
    '<span class="katex"><span class="katex-mathml"><math><semantics><mi>α</mi>'
    '<annotation encoding="application/x-tex">\\alpha^2</annotation></semantics></math></span>'
    '<span class="katex-html">α2</span></span>'
)
PAGE = article("会员专栏", "先说苹果很好。", "再说苹果不好。", f"It grows as {FORMULA} does.")


def test_a_highlight_asks_for_its_page_and_is_then_made_in_place(kb, host):
    selection = {"url": URL, "text": "苹果", "before": "很好。\n再说"}
    with pytest.raises(Refused, match="needs-page"):
        host.ask("highlight", **selection)
    assert not kb.notes()
    host.ask("save_page", url=URL, html=PAGE)
    made = host.ask("highlight", **selection, has_sent_page=True)["highlight"]
    assert made["text"] == "苹果" and made["before"].endswith("再说")
    assert "先说苹果很好。\n\n再说==苹果==不好。" in kb.notes()[0].body


def test_each_repeat_has_its_own_comment_and_can_be_removed(kb, host):
    note_id = host.save(URL, PAGE)["note"]["id"]
    for before in ("先说", "再说"):
        host.ask("highlight", url=URL, text="苹果", before=before)
    second = host.ask("highlight", url=URL, text="苹果", before="再说")["highlight"]
    assert second["before"].endswith("再说")
    host.ask("highlight", url=URL, text="苹果", before="先说", comment="[[存疑]]")
    assert [each["comment"] for each in host.ask("look_up", url=URL)["highlights"]] == ["[[存疑]]", ""]
    left = host.ask("remove_highlight", note=note_id, text=second["text"], before=second["before"])[
        "highlights"
    ]
    assert [each["comment"] for each in left] == ["[[存疑]]"]


def test_a_comment_can_be_changed_and_cleared(host):
    note_id = host.save(URL, PAGE)["note"]["id"]
    host.ask("highlight", url=URL, text="苹果很好", comment="first")
    for comment in ("second", ""):
        host.ask("set_comment", note=note_id, text="苹果很好", comment=comment)
        assert [each["comment"] for each in host.ask("look_up", url=URL)["highlights"]] == [comment]


def test_a_highlight_does_not_wait_for_a_fetch_that_is_queued(kb, host):
    capture = Capture("import", URL, has_note=True)
    note_id = note_for_link(kb.app, link_id(URL), capture).id
    kb.app.ledger.add(page_job(capture, note_id), delay=3000)
    with pytest.raises(Refused, match="needs-page"):
        host.ask("highlight", url=URL, text="苹果")


def test_a_selection_with_no_formatting_stays_text(kb, host):
    text = "See ![[Diary]] ![](http://t.example/p.png) <iframe src=//t.example>\n# [x](file:///notes)"
    saved = host.ask("save_selection", url=URL, text=text, html=f"<div>{html.escape(text)}</div>")
    assert not host.ask("finish", note=saved["id"])["pictures"]
    shown = MarkdownIt().render(kb.notes()[0].body)
    assert shown == f"<p>{html.escape(text)}</p>\n"


def test_a_formula_is_found_by_the_selections_html(host):
    host.save(URL, PAGE)
    saved = host.ask("highlight", url=URL, text="as α α 2 does", html=f"as {FORMULA} does")
    assert saved["highlight"]["text"] == "as $\\alpha^2$ does"


def test_only_words_that_the_note_lacked_make_it_private(kb, host, web, capture):
    capture(web.serve(URL, PAGE), "clipboard")
    assert not host.ask("highlight", url=URL, text="苹果很好")["note"]["is_private"]
    saved = host.ask("highlight", url=URL, text="A reader's reply", comment="So true", has_sent_page=True)
    assert saved["note"]["is_private"]
    assert (saved["highlight"]["text"], saved["highlight"]["comment"]) == (
        "A reader's reply",
        "So true",
    )
    assert len(kb.notes()) == 1


def test_a_selection_from_an_unsaved_page_is_a_private_note_with_its_pictures(kb, host, web):
    address = "http://members.example/chart.png"
    saved = host.ask(
        "save_selection", url=URL, text="A bold claim", html=f'A <b>bold</b> claim <img src="{address}">'
    )
    assert saved["highlight"] is None and host.ask("finish", note=saved["id"])["pictures"] == [address]
    host.ask("add_pictures", note=saved["id"], pictures={address: png()}, is_last=True)
    host.close()
    [note] = kb.notes()
    assert (note.source, note.is_private) == (URL, True) and not web.requests
    assert note.body.startswith("A **bold** claim ![](../attachments/")


def test_tags_and_a_remark_reach_a_note_that_is_still_pending(kb, host):
    note_id = host.ask("save_page", url=URL, html=PAGE)["id"]
    host.ask("annotate", note=note_id, tags=["机器学习", "later"], remark="For Friday", private=False)
    host.ask("annotate", note=note_id, untags=["later"])
    host.close()
    [note] = kb.notes("")
    assert (note.tags, note.get("remark"), note.is_private) == (["机器学习"], "For Friday", False)


def test_an_address_that_is_looked_up_is_kept_nowhere(kb, host):
    host.save(URL, PAGE)
    assert host.ask("look_up", url=f"https://www.{URL[7:]}/?utm_source=x")["title"] == "会员专栏"
    for url in ("http://clinic.example/oncology", "about:oncology", "http://[oncology", ""):
        assert host.ask("look_up", url=url) is None
    host.close()
    assert not kb.files_holding("oncology")


@pytest.mark.parametrize("has_engine", [False, True])
def test_search_and_tags(kb, connect, has_engine):
    kb.write("own.md", "---\ntags: [machine, 阅读]\n---\nMy own notes on pears.")
    if has_engine:
        kb.run("index")
        kb.start_daemon()
    host = connect()
    host.save("http://members.example/other", essay("Other"))
    host.ask("annotate", note=host.save(URL, PAGE)["note"]["id"], tags=["机器学习"])
    # A running engine indexes an edited note a moment later.
    wait_for(lambda: host.ask("search", query="苹果 tag:机器学习")["hits"])
    found = host.ask("search", query="苹果")
    assert [(hit["title"], hit["source"]) for hit in found["hits"]] == [("会员专栏", URL)]
    assert "苹果" in found["words"] and "苹果" in found["hits"][0]["snippet"]
    assert {hit["title"] for hit in host.ask("search", query=" ")["hits"]} == {"own", "Other", "会员专栏"}
    slipped, near = host.ask("search", query="paers"), host.ask("search", query="pears quince medlar")
    assert (slipped["searched_instead"], [hit["is_guess"] for hit in slipped["hits"]]) == ("pears", [False])
    assert [hit["is_guess"] for hit in near["hits"]] == [True]
    assert host.ask("search", query="pdf last month")["filters"]
    assert host.ask("complete_tag", typed="jqxx") == ["机器学习"]
    assert host.ask("complete_tag", typed="#Mach") == ["machine"]


@pytest.mark.parametrize("path", ["", "../../etc/passwd", "/etc/passwd", "missing.md"])
def test_only_a_note_can_be_opened(host, path):
    host.save(URL, PAGE)
    with pytest.raises(Refused, match="deleted"):
        host.ask("open", path=path)
