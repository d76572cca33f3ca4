import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import set_language
from kbtray.text.highlighting import (
    PassageNotFoundError,
    with_comment,
    with_highlight,
    with_highlights,
    without_highlight,
)
from kbtray.text.highlights import Highlight, highlights_in, parse_with_highlights, without_highlights
from kbtray.text.inert import inert
from kbtray.text.markdown import first_heading, inline_tags, readable
from kbtray.text.quotations import SIGNATURE
from kbtray.text.shown import ShownText
from tests.support.highlight_trial import COMMENTS, any_passage, check_passage, shown

NOTES = {file.stem: file.read_text("utf-8") for file in (Path(__file__).parent / "notes").glob("*.md")}
CODE = "Run it:\n\n```py\nif a:\n    b()\n```\n"
HEADING = f"## Highlights\n{SIGNATURE}"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", sorted(NOTES))
@given(seed=st.integers(0, 2**32))
def test_any_passage_shows_the_same_and_gives_the_original_back(name: str, newline: str, seed: int) -> None:
    chance, text = random.Random(seed), shown(NOTES[name])
    start, end = any_passage(text, chance)
    markdown = NOTES[name].replace("\n", newline)
    comment = chance.choice(COMMENTS)
    is_in_place = check_passage(markdown, text.text[start:end], text.text[:start], comment)
    is_prose = all(block.token.type == "inline" for block in text.blocks_between(start, end))
    # A pipe in an underlined heading would make a table of it.
    assert is_in_place or not is_prose or "|" in comment


@pytest.mark.parametrize("seed", range(10))
def test_several_passages_keep_every_comment_and_carry_over(seed: int) -> None:
    chance = random.Random(seed)
    original = marked = chance.choice(sorted(NOTES.values()))
    text = shown(original)
    for number in range(4):
        start, end = any_passage(text, chance)
        marked = with_highlight(marked, text.text[start:end], f"comment {number}", text.text[:start])
        assert any(f"comment {number}" in each.comment for each in highlights_in(marked))
    assert without_highlights(marked) == original
    assert highlights_in(with_highlights(original, highlights_in(marked))) == highlights_in(marked)


@pytest.mark.parametrize(
    ("markdown", "passage", "expected"),
    [
        ("a **b** [c](u) d", "a b c", "==a **b** [c](u)== d"),
        ("a **b c** d", "a b", "==a== **==b== c** d"),
        ("a [b c](u) d", "c d", "a [b ==c==](u) ==d=="),
        ("a **b** c", "b", "a ==**b**== c"),
        ("a `b c` d", "c d", "a ==`b c` d=="),
        ("是**粗体。**文字", "体。文", "是**粗==体。==**==文==字"),
        ("# a b\n\n- c\n> d e", "b\nc d", "# a ==b==\n\n- ==c==\n> ==d== e"),
        ("|a|a|\n|-|-|\n|b \\| c|d|", "a b | c", "|a|==a==|\n|-|-|\n|==b \\| c==|d|"),
        ("so $a + b$ holds", "$a + b$ holds", "so ==$a + b$ holds=="),
        ("a[^1] ![x](y) b\n\n[^1]: c", "a b", "==a[^1] ![x](y) b==\n\n[^1]: c"),
        ("a^[note] b", "a", "==a^[note]== b"),
        ("see https://a.example/b now", "example/b now", "see ==https://a.example/b now=="),
        ("It’s “so”.", 'It\'s "so"', "==It’s “so”==."),
        ("so a = b", "= b", "so ==a = b=="),
        ("concatenate the cat", "cat", "concatenate the ==cat=="),
        ("```\ncat\n```\n\ncat", "cat", "```\ncat\n```\n\n==cat=="),
        ("It’s “rather long” — truly.", 'It\'s "rather long" - truly.', "==It’s “rather long” — truly.=="),
    ],
)
def test_marks_nest_as_obsidian_needs(markdown: str, passage: str, expected: str) -> None:
    assert with_highlight(markdown, passage) == expected
    assert len(highlights_in(expected)) == 1


def test_the_text_ahead_chooses_among_repeats() -> None:
    assert with_highlight("a x. b x. c x.", "x") == "a ==x==. b x. c x."
    assert with_highlight("a x. b x. c x.", "x", before="A title\na x. b ") == "a x. b ==x==. c x."
    post = "A post that is quoted in full. " * 20
    marked = with_highlight(f"One: {post}x. Two: {post}x.", "x", before=f"x. Two: {post}")
    assert marked.endswith("==x==.")


@pytest.mark.parametrize("passage", ["missing", "**b**", "u"])
def test_a_passage_that_is_not_shown_is_refused(passage: str) -> None:
    with pytest.raises(PassageNotFoundError, match="does not have this passage"):
        with_highlight("a **b** [c](u)", passage)


def test_an_empty_passage_and_a_stale_number_are_refused() -> None:
    with pytest.raises(KbtrayError, match="passage to highlight"):
        with_highlight("a", " \n")
    with pytest.raises(KbtrayError, match="no longer"):
        without_highlight("==a==", 1)


@pytest.mark.parametrize(
    ("markdown", "passage", "comment", "expected"),
    [
        ("a ==b==^[x] c", "b", "", "a ==b==^[x] c"),
        ("a ==b==^[x] c", "b", "y", "a ==b==^[y] c"),
        ("==a b==^[x] c", "b", "y", "==a b==^[x<br>y] c"),
        ("==a b==^[[[x]]] c", "b c", "y", "==a b c==^[[[x]]<br>y]"),
        ("==甲。==乙。", "乙。", "", "==甲。乙。=="),
        ("==甲。==^[x]乙。", "乙。", "y", "==甲。==^[x]==乙。==^[y]"),
        ("==One.== Two.", "Two.", "", "==One.== ==Two.=="),
    ],
)
def test_highlights_that_meet_stay_well_formed(
    markdown: str, passage: str, comment: str, expected: str
) -> None:
    assert with_highlight(markdown, passage, comment) == expected


def test_a_comment_can_be_set_changed_and_removed() -> None:
    for original in ("==a\nb== c", with_highlight(CODE, "b()")):
        commented = with_comment(with_comment(original, 0, "first"), 0, "second")
        assert highlights_in(commented)[0].comment == "second"
        assert with_comment(commented, 0, "") == original
    assert with_comment("==甲==^[x]==乙==^[y]", 0, "") == "==甲乙==^[y]"


@pytest.mark.parametrize("comment", COMMENTS)
def test_a_comment_stays_text(comment: str) -> None:
    marked = with_highlight("|a|b|\n|-|-|\n|c|d|", "c", comment)
    assert highlights_in(marked) == [Highlight("c", comment)]
    assert inert(marked) == marked
    assert not inline_tags(marked)


def test_code_is_quoted_under_a_closing_heading_in_either_language() -> None:
    one = with_highlight(CODE, "if a: b()", "why?")
    assert one == f"{CODE}\n{HEADING}\n\n> ```py\n> if a:\n>     b()\n> ```\n> ^[why?]\n"
    set_language("zh")
    try:
        assert "## 高亮\n" in with_highlight(CODE, "b()")
        two = with_highlight(one, "it: if")
    finally:
        set_language("en")
    assert highlights_in(two) == [Highlight("if a:\n    b()", "why?", True), Highlight("it:\nif", "", True)]
    assert without_highlight(two, 1) == one
    assert without_highlight(without_highlight(two, 0), 0) == CODE


def test_what_the_user_writes_under_the_closing_heading_stays() -> None:
    marked = with_highlight(with_highlight(CODE, "b()") + "\nMy words.\n\n## More\n\n> mine\n", "if a")
    assert [each.text for each in highlights_in(marked)] == ["b()", "if a"]
    assert without_highlights(marked) == f"{CODE}\nMy words.\n\n## More\n\n> mine\n"


@pytest.mark.parametrize(
    "markdown",
    [
        "## Highlights\n\n> The page's own.",
        f"```\n\n{HEADING}\n\n> an example\n```",
        "`a==b` and `c==d`\n\n```\n==e==\n```",
        "Title\n==\n\nOther\n==",
        "[a](https://a.example/?b==c==) ![==d==](e)",
        *NOTES.values(),
    ],
)
def test_look_alikes_are_no_highlights(markdown: str) -> None:
    assert highlights_in(markdown) == []


def test_a_note_that_ends_inside_a_block_of_code_takes_a_quotation() -> None:
    assert not check_passage("```\nunclosed code", "code", "", "a comment")


def test_highlights_carry_over_and_a_lost_passage_is_quoted() -> None:
    old = "x one. ==x==^[see [[Two]]] two. ==Gone *now*.==^[why]"
    new = with_highlights("New. x one. **x** two.\n", highlights_in(old))
    assert new == f"New. x one. ==**x**==^[see [[Two]]] two.\n\n{HEADING}\n\n> Gone now.\n> ^[why]\n"
    assert with_highlights(new, highlights_in(old)) == new
    assert with_highlights("Gone now. x", highlights_in(new)[1:]) == "==Gone now.==^[why] x"


def test_carrying_many_highlights_over_parses_the_note_only_a_few_times(monkeypatch) -> None:
    old = " ".join(f"==Point {number}.==^[why] And" for number in range(30))
    kept = " ".join(f"Point {number}. And" for number in range(1, 15))
    parsed = []

    class CountedText(ShownText):
        def __init__(self, source, tokens):
            super().__init__(source, tokens)
            parsed.append(source.startswith("==New=="))

    monkeypatch.setattr("kbtray.text.highlights.ShownText", CountedText)
    new = with_highlights(f"==New== text. {kept}\n\n```\nPoint 0.\n```", highlights_in(old))
    assert sum(parsed) <= 3
    assert [each.is_quotation for each in highlights_in(new)] == [False] * 15 + [True] * 16


@pytest.mark.parametrize("markdown", ["a ==#tag here==", "a ==b==^[#tag]"])
def test_a_tag_counts_at_the_start_of_a_highlight_or_a_comment(markdown: str) -> None:
    assert inline_tags(markdown) == ["tag"]


def test_the_reader_is_told_each_marks_number() -> None:
    tokens, highlights = parse_with_highlights(with_highlight(f"==a==\n\n==b==^[c] ==d== {CODE}", "b()", "e"))
    flat = [token for block in tokens for token in block.children or [block]]
    numbered = [(t.type, t.meta["highlight"]) for t in flat if "highlight" in t.meta and t.nesting >= 0]
    assert [each.text.strip() for each in highlights] == ["a\nb", "d", "b()"]
    assert numbered == [
        ("mark_open", 0),
        ("mark_open", 0),
        ("mark_comment", 0),
        ("mark_open", 1),
        ("blockquote_open", 2),
        ("mark_comment", 2),
    ]


def test_plain_text_has_neither_marks_nor_comments() -> None:
    markdown = "# A ==**big**==^[no] title\n\n令牌==桶 *a=b* [允许](u)\n突==^[批注 #mine]发 ==#tag=="
    assert readable(markdown)[0] == "A big title\n令牌桶 a=b 允许\n突发 #tag"
    assert first_heading(markdown) == "A big title"
    assert inline_tags(markdown) == ["mine", "tag"]
