"""Links fold on evidence that they are one article. Landing on the same page is none."""

from datetime import UTC, datetime, timedelta

import pytest

from kbtray.capture import discarding
from tests.support.essays import essay

WALL = essay("Welcome to our newsroom", paragraphs=1)


def by_source(kb):
    return {note.source: note for note in kb.notes()}


@pytest.mark.parametrize("wall", ["/subscribe", "/newsroom", "/members?from=PATH", "/"])
def test_links_that_land_on_one_page_each_wait_for_their_own_article(kb, web, wall):
    links = [f"http://paper.example/2026/story-{name}" for name in ("one", "two", "three")]
    for link in links:
        target = "http://paper.example" + wall.replace("PATH", link.removeprefix("http://paper.example"))
        web.redirect(link, web.serve(target, WALL))
        kb.run(
            "add", link, "--note", f"about {link}", code=int(link != links[0] or wall in ("/subscribe", "/"))
        )
    assert {url: (note.status, note.get("remark")) for url, note in by_source(kb).items()} == {
        link: ("failed", f"about {link}") for link in links
    }
    kb.run("retry", code=1)
    assert len(kb.notes("failed")) == 3

    for link in links:
        web.serve(link, essay(link[-3:]))
    kb.run("add", links[1])
    kb.run("retry")
    notes = by_source(kb)
    assert [(notes[link].status, notes[link].title) for link in links] == [("", link[-3:]) for link in links]
    assert not any("newsroom" in note.text or note.get("redirected_to") for note in notes.values())


def test_twelve_bookmarks_that_lead_to_one_newsroom_keep_their_titles_and_dates(kb, web, tmp_path):
    newsroom = web.serve("http://group.example/newsroom", WALL)
    rows = [
        f"{web.redirect(f'http://host{n}.example/story', newsroom)},Mine {n},20{10 + n}-05-06"
        for n in range(12)
    ]
    (file := tmp_path / "a.csv").write_text("\n".join(["url,title,created", *rows]))
    kb.run("import", file)
    assert sorted((note.collected_at.year, note.title, note.status) for note in kb.notes()) == [
        (2010 + n, f"Mine {n}", "failed") for n in range(12)
    ]


def test_the_text_of_a_wall_that_only_one_link_met_is_replaced_without_asking(kb, web):
    link = web.redirect("http://paper.example/story", web.serve("http://paper.example/members", WALL))
    (note,) = kb.json("add", link)
    web.serve(link, essay("The story"))
    assert kb.json("refetch", note["id"])[0]["title"] == "The story"
    assert kb.notes()[0].items("urls") == []


def test_the_user_can_insist_on_a_page_that_was_taken_for_a_wall(kb, web):
    link = web.redirect("http://paper.example/story", web.serve("http://paper.example/", WALL))
    (note,) = kb.json("add", link, code=1)
    assert kb.json("refetch", note["id"], "--force")[0]["status"] == "ok"


@pytest.mark.parametrize(
    "links",
    [
        ["http://t.cn/A6xyz", "http://bit.ly/abc"],
        ["http://sho.rt/a", "http://click.letter.example/c?upn=1"],
        ["TARGET", "http://old.example/a", "http://old.example/b"],
        ["http://old.example/a", "TARGET"],
        ["http://old.example/p/long-read", "http://older.example/2019/long-read.html"],
    ],
)
def test_short_links_and_redirects_to_a_saved_source_fold(kb, web, capture, links):
    target = web.serve("http://new.example/posts/long-read", essay("Essay"))
    links = [target if link == "TARGET" else web.redirect(link, target) for link in links]
    for link in links:
        capture(link)
    (note,) = kb.notes()
    assert (note.status, {note.source, *note.items("urls")}) == ("", {target, *links})


def test_a_short_link_folds_into_an_earlier_link_that_was_led_to_its_page(kb, web, capture):
    target = web.serve("http://new.example/a", essay("Essay"))
    capture(web.redirect("http://old.example/a", target), collected_at=datetime(2020, 1, 1, tzinfo=UTC))
    capture(web.redirect("http://bit.ly/abc", target))
    assert [note.source for note in kb.notes("")] == ["http://old.example/a"]


@pytest.mark.parametrize(
    "links",
    [
        ["http://zeit.de/klima", "http://zeit.de/wahl-2026"],
        ["http://go.example/errors", "http://go.example/generics"],
        ["http://blog.example/log4j", "http://blog.example/web3js"],
        ["http://site.example/s/first-post", "http://site.example/s/other-post"],
        ["http://links.example/2020/first-post", "http://tracking.example/2021/other-post"],
        ["http://a.example/newsroom/index.html", "http://b.example/newsroom/"],
    ],
)
@pytest.mark.parametrize("has_short_link", [False, True])
def test_neither_a_short_address_nor_a_short_link_to_the_wall_hides_it(
    kb, web, capture, links, has_short_link
):
    wall = web.serve("http://group.example/newsroom", WALL)
    if has_short_link:
        capture(web.redirect("http://bit.ly/abc", wall))
    for link in links:
        capture(web.redirect(link, wall))
    assert sorted(note.source for note in kb.notes("failed")) == sorted(links)


@pytest.mark.parametrize("wall", ["/offer?visit=NAME9f", "/gate/story-NAME"])
def test_a_wall_with_an_address_for_each_visitor_is_one_wall(kb, web, capture, wall):
    for name in "ab":
        target = web.serve("http://paper.example" + wall.replace("NAME", name), WALL)
        capture(web.redirect(f"http://paper.example/story-{name}", target))
    assert [note.status for note in kb.notes()] == ["failed", "failed"]


def test_saving_the_article_itself_shows_that_two_old_addresses_had_met_no_wall(kb, web, capture):
    target = web.serve("http://blog.example/2020/01/real-article", essay("Essay"))
    for link in ("http://blog.example/?p=123", "http://feeds.example/item/a"):
        capture(web.redirect(link, target))
    # Dated earlier, so that its note is the one that stays, however quickly these captures follow each other.
    capture(target, collected_at=datetime.now().astimezone() - timedelta(days=1))
    kb.run("retry")
    assert [(note.status, note.title) for note in kb.notes()] == [("", "Essay")]


def test_a_moved_article_is_not_taken_for_a_wall_when_its_old_domain_is_parked(kb, web):
    link = web.redirect("http://old.example/a", web.serve("http://new.example/2020/essay", essay("Essay")))
    (note,) = kb.json("add", link)
    web.serve(link, essay("For sale", paragraphs=9))
    kb.run("refetch", note["id"], code=1)


def test_two_short_links_to_two_articles_behind_one_wall_stay_apart(kb, web, capture):
    wall = web.serve("http://paper.example/members", WALL)
    for name in "ab":
        capture(web.redirect(f"http://bit.ly/{name}", web.redirect(f"http://paper.example/{name}", wall)))
    assert [note.status for note in kb.notes()] == ["failed", "failed"]


def test_pages_that_show_one_wall_and_claim_it_as_canonical_stay_apart(kb, web, capture):
    page = essay("Subscribe", head='<link rel=canonical href="http://paper.example/offer">')
    for name in "ab":
        capture(web.serve(f"http://paper.example/{name}", page))
    assert len(kb.notes()) == 2


def test_a_fold_keeps_both_titles_and_dates_and_finds_them(kb, web, tmp_path):
    target = web.serve("http://new.example/a", essay("Essay"))
    rows = f"{target},Quince,2015-05-06\n{web.redirect('http://bit.ly/a', target)},Medlar,2012-05-06"
    (file := tmp_path / "a.csv").write_text(f"url,title,created\n{rows}")
    kb.run("import", file)
    (note,) = kb.notes()
    assert "2015-05-06" in note.text and "2012-05-06" in note.text
    assert kb.titles_found("Quince") == kb.titles_found("Medlar") == [note.title]


def test_the_users_copy_of_a_note_is_never_folded(kb, web, capture):
    note = capture(web.serve("http://new.example/a", essay("Essay")))
    copy = kb.write("mine.md", f"{note.text}\nMy thoughts.\n")
    kb.app.vault.scan()
    capture(web.redirect("http://bit.ly/a", note.source))
    assert (len(kb.notes()), copy.read_text()) == (2, f"{note.text}\nMy thoughts.\n")


def test_addresses_that_differ_in_the_part_that_chooses_stay_apart(kb, web, capture):
    sheet = web.serve("http://sheets.example/d/1/edit", essay("Sheet", head="<link rel=canonical href=edit>"))
    web.redirect("http://sheets.example/d/1", sheet)
    for link in (sheet, f"{sheet}#gid=2", f"{sheet}#gid=3", "http://sheets.example/d/1#gid=4"):
        capture(link)
    assert [note.status for note in kb.notes()] == [""] * 4


def test_a_wall_that_was_once_saved_and_undone_is_still_a_wall(kb, web, capture):
    wall = web.serve("http://group.example/newsroom", WALL)
    discarding.undo_captures(kb.app, [capture(wall).id])
    for name in ("one", "two", "three"):
        capture(web.redirect(f"http://paper.example/2026/story-{name}", wall))
    assert [note.status for note in kb.notes()] == ["failed"] * 3
