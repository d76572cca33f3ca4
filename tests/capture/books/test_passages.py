"""Whatever a book says stays text, and however its marks arrive they end in reading order."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kbtray.capture.books.book import Book, Mark, Place
from kbtray.capture.books.merging import Merge
from kbtray.text.highlights import highlights_in
from kbtray.text.passage_finding import visible
from kbtray.text.syntax import parse

PIECES = [
    *"=#$*_`[]()<>\\^|~!&-+:· \n字a1",
    *(
        "==",
        "%%",
        "[[",
        "]]",
        "<script>",
        "<% tp %>",
        "<br>",
        "\n\n",
        "```",
        "^[",
        "&amp;",
        "1. ",
        "---",
        "✎ ",
    ),
    *("https://example.com/a_b?c=", "aGVsbG8gd29ybA", " · loc. 5", "key:: value", "<!--", "^block-id"),
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(visible)


def book_of(marks):
    return Book("0" * 16, "Title", "", "import", marks)


@given(TEXTS, TEXTS, TEXTS)
@example("a == b ===", "==", "# Title\n===")
@example("$x$ and <% tp.run() %>\n\n[[Note]] #tag", "%% hidden %%", "<script>alert(1)</script>")
def test_any_text_reads_back_whole_and_is_not_added_twice(text, thought, lone):
    marks = [Mark(text, thought, order=(1,)), Mark("next", order=(2,)), Mark("", lone, order=(3,))]
    body = Merge(book := book_of(marks)).body
    found = [(visible(each.text), visible(each.comment)) for each in highlights_in(body)]
    assert found == [(visible(text), visible(thought)), ("next", "")]
    tokens = parse(body)
    kinds = {each.type for token in tokens for each in token.children or [token]}
    assert kinds <= {
        "text",
        "softbreak",
        "paragraph_open",
        "paragraph_close",
        "mark_open",
        "mark_close",
        "mark_comment",
    }
    assert visible(lone) in visible("".join(each.content for each in tokens[-2].children))
    assert "<%" not in body
    assert (Merge(book, body).added, Merge(book, body).body) == (0, body)


def test_thoughts_on_two_chapters_of_one_name_stay_with_their_chapters():
    chapters = [("Preface", "Slow"), ("The end", "Sad"), ("Preface", "Better")]
    book = book_of(
        [Mark("", thought, chapter=name, order=(n, 0)) for n, (name, thought) in enumerate(chapters)]
    )
    body = Merge(book).body
    assert body == "\n\n".join(f"## {name}\n\n✎ {thought} ·" for name, thought in chapters)
    assert Merge(book, body).added == 0


@pytest.mark.parametrize("has_chapters", [False, True])
@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.integers(0, 9), st.integers(0, 3)), unique_by=lambda each: each[:2]
    )
)
def test_marks_that_arrive_in_any_order_end_in_reading_order(has_chapters, arrivals):
    """A book with chapters comes whole each time, as from WeRead. One without comes in parts, as from a Kindle."""

    def mark(chapter, start):
        unit, start = (f"loc. {chapter}:", start) if has_chapters else ("loc. ", chapter * 10 + start)
        name = f"Chapter {chapter}" if has_chapters else ""
        return Mark(f"({chapter}/{start})", "", Place(unit, start, start), None, name, (chapter, start))

    body = ""
    for now in range(4):
        marks = [mark(*each) for *each, turn in arrivals if turn == now or (has_chapters and turn < now)]
        body = Merge(book_of(marks), body).body
    assert body == Merge(book_of([mark(*each) for *each, _ in sorted(arrivals)])).body
