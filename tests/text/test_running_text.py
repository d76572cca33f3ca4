"""Keywords and summaries come from a note's running text, and not from what stands beside it."""

import pytest

from kbtray.text.keywords import keywords
from kbtray.text.running_text import running_text

LEAD = "The new area lies east of the city."


@pytest.mark.parametrize(
    "figure",
    [
        "[![](a.png)](https://zh.wikipedia.org/wiki/File:A_%281%29.png)\n\n2019年10月底的市民中心。",
        "![The centre at night.](a.png)\n\nThe centre at night.",
        "![](a.png)\n\n*The centre at night.*",
        "![](a.png)\n\nFigure 2: The centre at night.",
        "![](a.png)\n\nThe centre at night. (AP Photo/A. Person)",
        "![[a.png]]\n\n5月19日，市民在广场上散步。 新华社记者 某某 摄",
        "![image.png](a.png)",
    ],
)
def test_a_caption_is_left_out_and_the_paragraph_after_a_picture_is_not(figure):
    assert running_text(f"{figure}\n\n{LEAD}\n\n![](b.png)\n\n{LEAD}", 1000) == f"{LEAD}\n{LEAD}"


def test_footnotes_are_left_out():
    assert running_text("It is new[^1].\n\n[^1]: Archived in 2019.", 1000) == "It is new."


def test_tex_addresses_and_plurals_give_no_keywords_of_their_own(app):
    text = (
        r"The variance $\operatorname{Var}(X)$ and \left( \frac{a}{b} \right) at https://example.com/page"
        "\n\n$$\n\\begin{aligned} \\mu = \\text{mean} \\end{aligned}\n$$\n\n"
        r"Promises cost $5 each or $10 a promise, in C:\Windows and \begin{align}"
    )
    found = keywords(app.tokenizer, "", text)
    assert {word.lower().removesuffix("s") for word in found} == {"variance", "promise", "window"}
    assert len(found) == 3
