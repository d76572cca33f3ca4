"""These tests import Kindle's and Readwise's files through the command, and then again after the user's changes."""

import json
import shutil
from datetime import date, timedelta

import pytest

from kbtray.privacy import Destination, may_send
from kbtray.recall.schedules import SCHEDULED_REVIEW, queue_reviews
from kbtray.vault.saved_ids import SavedIds
from kbtray.vault.twins import fold
from tests.support.book_exports import (
    clipping,
    entry,
    import_export,
    marks_of,
    readwise,
    readwise_row,
    rewrite,
)
from tests.support.digests import section, written

FIRST, SECOND, THIRD = (
    clipping(f"The {word} passage.", f"{n}00-{n}02") for n, word in enumerate(["first", "second", "third"], 1)
)


def texts(kb):
    (note,) = kb.notes()
    return [each.text for each in note.highlights]


def test_a_book_is_one_note_whose_highlights_are_listed_and_found(kb):
    lone = clipping("Buy a narwhal", "150", "Note")
    done = import_export(kb, THIRD + clipping("So true", "102", "Note") + FIRST + lone + SECOND)
    assert "Books: 1. Highlights and thoughts added 5, already saved 0." in done.stderr
    (note,) = kb.notes()
    assert (note.title, note.kind, note.get("author")) == ("Walden", "book", "Thoreau, Henry David")
    assert note.body.split("\n\n")[:2] == [
        "==The first passage.==^[So true] · loc. 100–102 · 2016-03-05",
        "✎ Buy a narwhal · loc. 150 · 2016-03-05",
    ]
    assert [(each["text"], each["comment"]) for each in kb.json("highlights")] == [
        ("The first passage.", "So true"),
        ("The second passage.", ""),
        ("The third passage.", ""),
    ]
    for query in ("narwhal", "has:highlights", "type:book second"):
        assert kb.titles_found(query) == ["Walden"]
    assert (
        "added 0, already saved 5"
        in import_export(kb, THIRD + FIRST + lone + SECOND + clipping("So true", "102", "Note")).stderr
    )
    assert kb.notes()[0].text == note.text


@pytest.mark.parametrize(
    ("highlight", "note", "bookmark", "place"),
    [
        (
            "您在位置 #120-123的标注 | 添加于 2016年3月5日星期六 下午9:04:11",
            "您在位置 #123 的笔记 | 添加于 2016年3月5日星期六 下午9:05:11",
            "您在第 9 页的书签 | 添加于 2016年3月5日星期六 下午9:04:11",
            "loc. 120–123",
        ),
        (
            "您在第 12 页（位置 #120-#123）的标注 | 添加于 2016年3月5日星期六 下午9:04:11",
            "我的笔记 位置 #121 | 添加于2016年3月5日星期六 下午09:11:28",
            "我的书签 在 第 65 页 | 添加于2016年3月5日星期六 下午04:55:44",
            "loc. 120–123",
        ),
        (
            "您在第 12-12 頁的標註 | 新增於 2016年3月5日 星期六 下午9:04:11",
            "您在第 12 頁的筆記 | 新增於 2016年3月5日 星期六 下午9:04:12",
            "您在第 9 頁的書籤 | 新增於 2016年3月5日 星期六 下午9:04:11",
            "p. 12",
        ),
        (
            "Highlight on Page 12 | Loc. 1298-301  | Added on Saturday, March 05, 2016, 09:04 PM",
            "Note on Page 12 | Loc. 1301  | Added on Saturday, March 05, 2016, 09:05 PM",
            "Bookmark Loc. 7  | Added on Saturday, March 05, 2016, 09:05 PM",
            "loc. 1298–1301",
        ),
        (
            "Your Highlight on page xii | location 120-123 | Added on Saturday, 5 March 2016 21:04:11",
            "Your Note at location 123 | Added on Saturday, 5 March 2016 21:04:11",
            "Your Bookmark at location 9 | Added on Saturday, 5 March 2016 21:04:11",
            "loc. 120–123",
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_each_kind_of_details_line_is_understood(kb, highlight, note, bookmark, place, encoding):
    words, book = "小的时候读《背影》，可能感触不深。", "背影 (散文集) (朱自清 (著))"
    export = entry(note, "同感呢", book) + entry(bookmark, "", book) + entry(highlight, words, book)
    done = import_export(kb, export.lstrip("\ufeff").encode(encoding), "--dry-run", "--json")
    found = {"text": words, "comment": "同感呢", "chapter": "", "place": place, "date": "2016-03-05"}
    assert json.loads(done.stdout) == {
        "title": "背影 (散文集)",
        "author": "朱自清 (著)",
        "tags": [],
        "highlights": [found],
    }
    assert (done.stderr, kb.notes()) == ("", [])


def test_an_unknown_language_loses_no_text(kb):
    export = entry("Выделенный отрывок 20–21 | Добавлено: 5 марта 2016 г. в 21:04:11", "Второй")
    export += (
        entry("Заметка 9 | Добавлено: 5 марта 2016 г. в 21:04:11", "Первый")
        + entry("??? 1", "")
        + entry("تمييز", "ثالث")
    )
    import_export(kb, export)
    assert texts(kb) == ["Первый", "Второй", "ثالث"]


def test_entries_that_give_nothing_are_named(kb):
    limit = clipping(" <You have reached the clipping limit for this item>", "5-6")
    done = import_export(
        kb, FIRST + limit + "stray words\n==========\n" + clipping("<b>", "9").removesuffix("==========\r\n")
    )
    assert "Skipped line 6, “Walden (Thoreau, Henry David)”: Kindle left out its text" in done.stderr
    assert "Skipped line 11, “stray words”: It has no line that gives its place" in done.stderr
    assert texts(kb) == ["<b>", "The first passage."]


def test_a_list_of_links_with_rules_is_not_taken_for_clippings(kb):
    links = "Reading\n- https://example.com/2024:1 | Knots\n==========\n"
    assert "https://example.com/2024:1" in import_export(kb, links, "--dry-run").stdout


@pytest.mark.parametrize("imports", ["at once", "the file grows", "the file was cleared"])
def test_a_longer_highlight_or_note_replaces_the_shorter_and_different_words_stay(kb, imports):
    early = (
        clipping("went to the woods", "10-11")
        + clipping("the pond", "12-12")
        + clipping("I like", "11", "Note")
    )
    early += clipping("Alone", "50", "Note") + clipping("ice", "70-70") + clipping("Cold", "70", "Note")
    late = clipping("I went to the woods by the pond.", "10-12") + clipping("I really like it", "12", "Note")
    late += clipping("Alone again", "50", "Note") + clipping("snow", "70-71") + clipping("Wet", "70", "Note")
    for export in {"at once": [early + late], "the file grows": [early, early + late]}.get(
        imports, [early, late]
    ):
        import_export(kb, export)
    (note,) = kb.notes()
    wanted = [("I went to the woods by the pond.", "I really like it"), ("ice", "Cold\nWet"), ("snow", "")]
    assert (marks_of(note), note.body.count("Alone"), "✎ Alone again" in note.body) == (wanted, 1, True)
    assert "added 0" in import_export(kb, early + late).stderr


@pytest.mark.parametrize("step", [1, -1])
def test_a_word_is_not_taken_for_part_of_a_longer_word_nearby(kb, step):
    word = clipping("art", 12) + clipping("Look up", 12, "Note")
    sentence = clipping("We start here.", 12, when="Sunday, March 6, 2016 9:04:11 PM")
    import_export(kb, "".join([word, sentence][::step]))
    assert marks_of(kb.notes()[0]) == [("art", "Look up"), ("We start here.", "")][::step]


def test_books_differ_by_their_authors_and_by_the_numbers_in_their_titles(kb):
    books = ["Poems (Keats)", "Poems (Blake)", "日报 2014-1-12", "日报 2014-11-2", "日报2014.11.2"]
    import_export(kb, "".join(clipping(f"From {n}.", n, book=book) for n, book in enumerate(books)))
    assert sorted(len(note.highlights) for note in kb.notes()) == [1, 1, 1, 2]


def test_the_same_words_at_two_places_are_two_highlights(kb):
    import_export(kb, clipping("Simplify", "10") + clipping("Simplify", "10") + clipping("Simplify", "90"))
    assert texts(kb) == ["Simplify", "Simplify"]


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("app", ["a cleared Kindle", "Readwise"])
def test_the_same_words_at_a_new_place_are_new_and_keep_their_own_thought(kb, app, is_deleted):
    def export(*places):
        if app == "Readwise":
            return readwise(*(readwise_row("Simplify", place, "Yes") for place in places))
        return clipping("Simplify", places[0]) + clipping("Yes", places[0], "Note")

    import_export(kb, export(90))
    wanted = [f"==Simplify==^[Yes] · loc. {place} · 2016-03-05" for place in (10, 90)]
    if is_deleted:
        rewrite(kb, kb.notes()[0], wanted.pop(), "")
    for places in ((10, 90), (90, 10)):
        import_export(kb, export(*places))
        assert kb.notes()[0].body.strip().split("\n\n") == wanted


def test_a_new_thought_never_replaces_a_comment_that_the_user_wrote(kb):
    import_export(kb, FIRST)
    kb.run("highlight", "Walden", "The first passage.", "--note", "不对")
    import_export(kb, FIRST + clipping("不得不说他是对的", "102", "Note"))
    assert marks_of(kb.notes()[0]) == [("The first passage.", "不对\n不得不说他是对的")]


@pytest.mark.parametrize("addition", [" ^a1b2c3", "（重读）"])
def test_a_passage_is_still_known_with_words_after_its_label(kb, addition):
    import_export(kb, SECOND)
    rewrite(kb, kb.notes()[0], "202 · 2016-03-05", f"202 · 2016-03-05{addition}")
    import_export(kb, FIRST + SECOND + clipping("Yes", "202", "Note"))
    assert kb.notes()[0].body.strip().split("\n\n") == [
        "==The first passage.== · loc. 100–102 · 2016-03-05",
        f"==The second passage.==^[Yes] · loc. 200–202 · 2016-03-05{addition}",
    ]


def test_a_computer_without_the_log_does_not_double_what_lost_its_marks_or_its_label(kb, new_instance):
    export = FIRST + SECOND + clipping("Yes", "202", "Note")
    export += clipping("Alone", "250", "Note") + clipping("Alone again", "250", "Note")
    import_export(kb, export)
    kb.run("highlight", "Walden", "The first passage.", "--remove")
    rewrite(kb, kb.notes()[0], " · loc. 200–202 · 2016-03-05", "")
    (note,) = kb.notes()
    import_export(other := new_instance("other"), clipping("Other.", 1, book="Emma"))
    copy = other.write(note.path, note.text)
    import_export(other, export)
    assert copy.read_text("utf-8") == note.text


def test_another_import_keeps_the_users_changes_and_revives_nothing(kb):
    export = (
        FIRST + clipping("Kindle's note", "102", "Note") + SECOND + THIRD + clipping("Lone", "400", "Note")
    )
    import_export(kb, export)
    kb.run("highlight", "Walden", "The third passage.", "--remove")
    (note,) = kb.notes()
    first, _, third, _ = note.body.split("\n\n")
    first = first.replace("Kindle's note", "My [[own]] words") + "\nJust below."
    body = f"My preface.\n\n{first}\n\nOn the first.\n\n{third}\n\n## My summary\n\nGood."
    (kb.vault / note.path).unlink()
    text = note.text.replace(note.body, body).replace("tags: []", "tags: []\nrating: 5")
    kb.write("Shelf/Mine.md", text.replace("\n", "\r\n"))

    more = clipping("Last.", "900") + clipping("Between.", "150") + clipping("Opening.", "5")
    assert "added 4" in import_export(kb, export + more + clipping("Another", "101", "Note")).stderr
    (note,) = kb.notes()
    assert (note.path, note.get("rating")) == ("Shelf/Mine.md", "5")
    assert [block.split(" · ")[0] for block in note.body.split("\n\n")] == [
        "My preface.",
        "==Opening.==",
        "==The first passage.==^[My [[own]] words<br>Another]",
        "On the first.",
        "==Between.==",
        "The third passage.",
        "==Last.==",
        "## My summary",
        "Good.",
    ]
    assert b"2016-03-05\r\nJust below.\r\n" in (kb.vault / note.path).read_bytes()


def test_a_deleted_book_stays_deleted_on_every_computer(kb, new_instance):
    import_export(kb, FIRST)
    (kb.vault / kb.notes()[0].path).unlink()
    (other := new_instance("other")).set(vault=str(kb.vault))
    for each in (kb, other):
        assert "you deleted their notes: 1" in import_export(each, FIRST + SECOND).stderr
    assert kb.notes() == []


def test_a_deleted_highlight_stays_deleted_on_a_computer_with_another_ledger(kb, new_instance):
    import_export(kb, FIRST + SECOND)
    rewrite(kb, note := kb.notes()[0], note.body.split("\n\n")[0], "")
    (other := new_instance("other")).set(vault=str(kb.vault))
    import_export(other, FIRST + SECOND + THIRD)
    assert texts(kb) == ["The second passage.", "The third passage."]


def test_notes_that_two_computers_made_of_one_book_fold_without_loss(kb, new_instance):
    import_export(kb, FIRST + SECOND)
    later = "Sunday, March 6, 2016 9:04:11 PM"
    import_export(
        other := new_instance("other"),
        clipping("Theirs.", "7", when=later) + clipping("Lone", "50", "Note", when=later),
    )
    kb.write(other.notes()[0].path, other.notes()[0].text)
    note = fold(kb.app.vault, *kb.notes())
    assert ("✎ Lone" in note.body, len(note.highlights)) == (True, 3)


@pytest.mark.parametrize("had_note", [False, True])
def test_a_crash_before_the_log_is_written_doubles_nothing(kb, monkeypatch, had_note):
    if had_note:
        import_export(kb, FIRST)
    export = (
        FIRST
        + SECOND
        + clipping("A", "202", "Note")
        + clipping("A b", "202", "Note")
        + clipping("Lone", "9", "Note")
    )
    with monkeypatch.context() as patch:
        patch.setattr(SavedIds, "_append", lambda *_: None)
        import_export(kb, export)
    before = kb.notes()[0].text
    shutil.rmtree(kb.app.vault.cache_folder)
    import_export(kb, export)
    assert [note.text for note in kb.notes()] == [before]


def test_broken_front_matter_is_left_alone_and_the_body_still_grows(kb):
    import_export(kb, FIRST)
    rewrite(kb, kb.notes()[0], "tags: []", "tags: [")
    import_export(kb, FIRST + SECOND)
    assert (len(texts(kb)), "tags: [\n" in kb.notes()[0].text) == (2, True)


def test_readwise_gives_chapters_tags_and_articles(kb):
    rows = [
        readwise_row("Two\n\nparagraphs", "1,200", "A note", tags="classics"),
        readwise_row("Sounds", 1100, ".h1"),
        readwise_row("Before", 5),
        readwise_row("Conclusion", 2000, ".h1"),
        readwise_row("", 9),
        readwise_row("Second", 2, unit="order", title="An essay"),
        readwise_row("First", 1, unit="order", title="An essay"),
    ]
    assert "Skipped line 8, “Walden”" in import_export(kb, readwise(*rows), name="a.csv").stderr
    essay, walden = sorted(kb.notes(), key=lambda note: note.title)
    assert marks_of(essay) == [("First", ""), ("Second", "")]
    assert marks_of(walden) == [("Before", ""), ("Two\nparagraphs", "A note"), ("Conclusion", "")]
    assert (walden.body.split("\n\n")[1], walden.tags) == ("## Sounds", ["classics"])
    kb.run("edit", "Walden", "--untag", "classics")
    import_export(kb, readwise(*rows), name="a.csv")
    assert [note.tags for note in kb.notes()] == [[], []]


def test_readwise_keeps_tags_that_are_no_commands_and_reads_an_exponent(kb):
    rows = [readwise_row("Last", 1300, tags="h264,c1,c99,h2"), readwise_row("First", "1.2E+03")]
    import_export(kb, readwise(*rows), name="a.csv")
    (note,) = kb.notes()
    assert (note.tags, note.body.split("\n\n")[0]) == (["h264", "c99"], "==First== · loc. 1200 · 2016-03-05")


@pytest.mark.parametrize("step", [1, -1])
def test_a_book_from_both_kindle_and_readwise_has_each_highlight_once(kb, step):
    kindle = clipping("It’s the first.", "100-102") + clipping("Yes", "102", "Note") + THIRD
    table = readwise(readwise_row("It's  the first.", 99, "Yes"), readwise_row("The second passage.", 200))
    for export in [kindle, table][::step]:
        import_export(kb, export, name="export")
    (note,) = kb.notes()
    assert [comment for _, comment in marks_of(note)] == ["Yes", "", ""]
    assert (texts(kb)[1:], note.body.count("Yes")) == (["The second passage.", "The third passage."], 1)


@pytest.mark.parametrize("step", [1, -1])
def test_what_was_deleted_after_one_export_does_not_come_back_with_the_other(kb, step):
    kindle = FIRST + clipping("Yes", "102", "Note") + SECOND
    table = readwise(readwise_row("The first passage.", 100, "Yes"), readwise_row("The second passage.", 200))
    one, other = [kindle, table][::step]
    import_export(kb, one)
    rewrite(kb, note := kb.notes()[0], note.body.split("\n\n")[0], "")
    assert "added 0" in import_export(kb, other).stderr


def test_a_book_is_withheld_like_the_users_own_files(kb):
    import_export(kb, FIRST)
    assert not may_send(kb.app, kb.notes()[0], Destination.ASSISTANT)
    kb.set(mcp__send_own_files=True)
    assert may_send(kb.app, kb.notes()[0], Destination.ASSISTANT)


def test_a_review_has_only_what_was_highlighted_in_its_week(kb):
    def on(day):
        return f"{day:%A, %d %B %Y} 12:00:00"

    old = "".join(clipping(f"Old {n}.", n, when=on(date.today() - timedelta(30))) for n in range(1, 9))
    import_export(kb, old + clipping("New.", 99, when=on(date.today())) + clipping("Older.", 1, book="Emma"))
    marked = section(written(kb.app, "weekly"), "Your highlights")
    assert ("> New." in marked, "Old" in marked, "Emma" in marked) == (True, False, False)
    kb.set(reviews__weekly=True, reviews__monthly=False)
    queue_reviews(kb.app, date.today() + timedelta(7))
    assert kb.app.ledger.count(SCHEDULED_REVIEW) == 1
