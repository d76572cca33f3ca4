"""These tests import Omnivore's ZIP and Cubox's bookmarks. The `web` fixture stands in for every site."""

from kbtray.capture.imports import archives
from kbtray.capture.imports.formats import read_export
from tests.support.book_exports import import_export, marks_of, omnivore, rewrite
from tests.support.digests import written
from tests.support.site import article

URL = "http://gone.example/knots"
HTML = """<DIV class="page"><p>A bowline makes a <a href="/loop">fixed loop</a> that <b>never</b> slips.</p>
<p>A hitch ties a rope to a post.</p><p>A bend joins two ropes.</p></DIV>"""
HIGHLIGHTS = (
    "> a [fixed loop](http://gone.example/loop) that **never** slips \n\n#sailing #to learn\n\nMy note\n\nin two parts"
    "\n\n> A bend joins two ropes. \n\n> Not in\n> \nthe article \n\nKept too\n\nOn the whole page\n\n"
)
MARKS = [
    ("a fixed loop that never slips", "My note\nin two parts"),
    ("A bend joins two ropes.", ""),
    ("Not in\nthe article", "Kept too"),
]


def import_zip(kb, *pages, **options):
    return import_export(kb, omnivore(*pages, **options), name="export.zip")


def test_a_stored_article_is_the_notes_text_and_its_page_is_not_fetched(kb, web):
    other = web.serve("http://alive.example/a", article("Alive", "A fetched narwhal."))
    done = import_zip(
        kb, (URL, HTML, HIGHLIGHTS), (other, "<div> </div>", "> fetched narwhal "), folder="export/"
    )
    assert "The export holds 2 articles and 4 highlights." in done.stderr
    stored, fetched = sorted(kb.notes(""), key=lambda note: note.title)
    assert (stored.title, stored.get("author"), stored.get("via")) == ("Page 0", "Ada", "import")
    assert (stored.tags, stored.get("remark")) == (["later", "sailing", "to-learn"], "On the whole page")
    assert (marks_of(stored), stored.is_untouched) == (MARKS, True)
    assert "A ==fetched narwhal==." in fetched.body
    assert (web.paths, kb.titles_found("bowline")) == ([other], ["Page 0"])
    assert list((kb.folders.data / "held").iterdir()) == []


def test_pictures_come_from_their_own_sites_with_an_imports_trust(kb, web, site):
    picture = "http://pictures.example/a.png"
    proxied = f"https://proxy-prod.omnivore-image-cache.app/0x0,sAb-c/{picture}"
    html = f'{HTML}<img src="{proxied}"><img src="{site.base}/b.png">'
    import_zip(kb, (URL, html, None))
    assert (set(web.paths), site.paths) == ({picture}, [])


def test_a_second_import_adds_nothing_and_revives_nothing(kb, web):
    import_zip(kb, (URL, HTML, HIGHLIGHTS), (f"{URL}/2", HTML, None))
    kb.run("highlight", "Page 0", "A bend joins two ropes.", "--remove")
    (kb.vault / next(note.path for note in kb.notes() if note.title == "Page 1")).unlink()
    before = [note.text for note in kb.notes()]
    import_zip(kb, (URL, HTML, HIGHLIGHTS), (f"{URL}/2", HTML, None))
    assert [note.text for note in kb.notes()] == before
    import_zip(kb, (URL, HTML, f"> ties a rope \n\n{HIGHLIGHTS}"))
    assert marks_of(kb.notes()[0]) == [MARKS[0], ("ties a rope", ""), MARKS[2]]


def test_a_note_that_looks_like_labels_or_quotes_someone_stays_a_comment(kb, web):
    notes = (
        "> never slips \n\n#1 reason to learn it, I think\n\n> A bend \n\nAshley says:\n\n> Tie it\n\nI agree"
    )
    import_zip(kb, (URL, HTML, notes), (f"{URL}/2", HTML, "> never slips\n\n#knots\n\nTrimmed\n"))
    assert [(note.tags, marks_of(note)) for note in kb.notes()] == [
        (
            ["later"],
            [
                ("never slips", "#1 reason to learn it, I think"),
                ("A bend", "Ashley says:\n> Tie it\nI agree"),
            ],
        ),
        (["later", "knots"], [("never slips", "Trimmed")]),
    ]


def test_a_later_export_adds_a_new_comment_to_an_old_highlight_once(kb, web):
    import_zip(kb, (URL, HTML, "> A bend "))
    import_zip(kb, (URL, HTML, "> A bend \n\nLater"))
    assert marks_of(kb.notes()[0]) == [("A bend", "Later")]
    rewrite(kb, kb.notes()[0], "^[Later]", "")
    import_zip(kb, (URL, HTML, "> A bend \n\nLater\n\n> A hitch "))
    assert marks_of(kb.notes()[0]) == [("A hitch", ""), ("A bend", "")]


def test_a_folder_that_was_zipped_again_with_backslashes_keeps_its_articles():
    export = omnivore((URL, HTML, HIGHLIGHTS)).replace(b"content/", b"content\\")
    (stored,) = read_export(export, "export.zip")
    assert stored.read_html() == HTML


def test_notes_from_an_earlier_import_gain_what_they_lack(kb, web):
    parked = web.serve("http://parked.example/a", "<title>For sale</title><p>This domain is for sale.</p>")
    alive = web.serve("http://alive.example/a", article("Alive", "A bend joins two ropes."))
    import_zip(kb, *((url, None, None) for url in (URL, parked, alive)))
    assert sorted(note.status for note in kb.notes()) == ["", "failed", "review"]
    import_zip(kb, *((url, HTML, HIGHLIGHTS) for url in (URL, parked, alive)))
    assert {note.source: ("hitch" in note.body, len(note.highlights)) for note in kb.notes("")} == {
        URL: (True, 3),
        parked: (True, 3),
        alive: (False, 3),
    }
    assert kb.json("status")[0]["problems"] == []


def test_a_link_that_the_export_repeats_is_one_note_with_the_words_of_both(kb, web):
    import_zip(kb, (f"{URL}?utm_source=a", None, "A page note\n\n"), (URL, HTML, None))
    assert ([(note.get("remark"), note.status) for note in kb.notes()], web.paths) == (
        [("A page note", "")],
        [],
    )


def test_an_article_past_the_limit_is_named_and_its_link_is_kept(kb, web, monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_PAGE", 100)
    assert "“content/page-0.html”: This is larger than the limit" in import_zip(kb, (URL, HTML, None)).stderr
    assert [note.source for note in kb.notes()] == [URL]


def test_imported_highlights_do_not_fill_this_weeks_review(kb, web):
    kb.run("add", "Something that was saved this week.")
    import_zip(kb, (URL, HTML, HIGHLIGHTS))
    kb.run("highlight", "Page 0", "ties a rope")
    review = written(kb.app, "weekly").body
    assert ("> ties a rope" in review, "A bend" in review) == (True, False)


def test_a_bookmark_file_like_cuboxs_keeps_its_folders():
    export = """<!DOCTYPE NETSCAPE-Bookmark-file-1><HTML><Title>Bookmarks</Title><H1>Bookmarks</H1>
<DT><H3 FOLDED>收集箱</H3><DL><p><DT><A HREF="https://example.com/a">甲</A></DL><p>
<DT><H3 FOLDED>技术</H3><DL><p><DT><H3>搜索</H3><DL><p><DT><A HREF="https://example.com/b" TAGS="待读">乙</A>
</DL><p><DT><A HREF="https://example.com/c">丙</A></DL><p></HTML>"""
    found = [(entry.title, entry.folder) for entry in read_export(export.encode(), "Cubox.html")]
    assert found == [("甲", "收集箱"), ("乙", "技术/搜索"), ("丙", "技术")]
