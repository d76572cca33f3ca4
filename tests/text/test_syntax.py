import pytest

from kbtray.text.syntax import parse, parse_with_positions


def outline(markdown: str) -> str:
    """Return the text, with each token that is not plain text as `<type content>`."""
    pieces = []
    for block in parse(markdown):
        for token in block.children or [block]:
            if token.type == "text":
                pieces.append(token.content)
            elif not token.type.startswith("paragraph"):
                pieces.append(f"<{token.type} {token.content.strip()}".strip() + ">")
    return "".join(pieces)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("a ==b **c**== d", "a <mark_open>b <strong_open>c<strong_close><mark_close> d"),
        (r"==a==^[b \] **c**<br>$d$]", "<mark_open>a<mark_close><mark_comment b ] c\n$d$>"),
        ("==a==^[b](c)", "<mark_open>a<mark_close><mark_comment b>(c)"),
        ("[==a==^[b]](c)", "<link_open><mark_open>a<mark_close><mark_comment b><link_close>"),
        ("==see https://a.example==.", "<mark_open>see https://a.example<mark_close>."),
        ("**粗体。**文字", "<strong_open>粗体。<strong_close>文字"),
        ("是**“粗体”**的", "是<strong_open>“粗体”<strong_close>的"),
        ("是==（一）==和~~删。~~字", "是<mark_open>（一）<mark_close>和<s_open>删。<s_close>字"),
        ("a**==b==c**", "a<strong_open><mark_open>b<mark_close>c<strong_close>"),
        ("10$^3$ and $$a = b$$.", "10<math_inline ^3> and <math_inline_double a = b>."),
        ("so\n$$\na\n=\n- b\n$$\nthen", "so<math_block a\n=\n- b>then"),
        ("> $$\n> a\n> $$", "<blockquote_open><math_block a><blockquote_close>"),
        ("so $$\na\n$$\n\nb\n\n$$\nc\n$$", "so <math_inline_double a>b<math_block c>"),
        ("$a==b$ or $c==d$", "<math_inline a==b> or <math_inline c==d>"),
        ("[[a#b|c]] ![[d.png]] [[e#f]]", "<wiki c> <wiki d.png> <wiki e > f>"),
        ("a %%b%% c<!-- d --> ^1a2b3c\n\n%%\ne\n\nf\n%%\n\n<!-- g -->", "a  c "),
    ],
)
def test_obsidians_markdown_is_understood(markdown: str, expected: str) -> None:
    assert outline(markdown) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a == b and c == d",
        "a===b and c===d",
        '"aGVsbA==","d29ybA=="',
        "https://a.example/?biz=MzA==&a=1 and https://a.example/?b==c==",
        "$5 and $10",
        "价格是$5或$10",
        "100%% sure",
    ],
)
def test_text_that_only_looks_like_markup_stays_text(text: str) -> None:
    assert outline(text) == text


def test_footnotes_follow_the_text() -> None:
    tokens = parse("a[^x] b^[inline]\n\n[^x]: defined\n\nc")
    assert [token.content for token in tokens if token.type == "inline"][1:] == ["c", "defined", "inline"]


def test_a_task_says_whether_it_is_done() -> None:
    tokens = parse("- [x] a\n- [ ] b\n- c")
    assert [t.meta.get("checked") for t in tokens if t.type == "list_item_open"] == [True, False, None]


def test_positions_cut_the_source_into_its_tokens() -> None:
    inline = parse_with_positions("a ***b*** [c\\*](d) `e` \n&amp; ==f==^[g]^[h]")[1]
    pieces = [inline.content[token.meta["start"] : token.meta["end"]] for token in inline.children or []]
    assert "|".join(pieces) == "a |*|*|*|b|*|*|*| |[|c|\\*|](d)| |`e`|\n|&amp;| |==|f|==|^[g]|^[h]"
