"""A summary says something that the note's opening does not, and is never an aside."""

import pytest

from kbtray.recall.summaries.choosing import chosen_summary, may_stand_above
from kbtray.recall.summaries.gist import Gist
from tests.support.sample_articles import capture

OPENING = (
    "Every kitchen has one pan that outlives the others, and in most homes that pan is made of cast iron. "
    "Such pans are passed down for generations, and are found in junk shops for next to nothing. "
    "Most of them are older than their owners."
)
POINT = (
    "A thin coat of baked oil is what keeps cast iron from rusting, and it grows smoother with every meal."
)
CHINESE_OPENING = "每个厨房里都有一口铸铁锅。" + "这样的锅可以传上几代人，旧货店里也常能见到。" * 6
CHINESE_POINT = "铸铁锅不生锈，靠的是一层烤干的油膜，用得越久油膜就越光滑。"


def gist_of(app, title, *paragraphs):
    return Gist(capture(app, title, "\n\n".join(paragraphs)), app.tokenizer)


@pytest.mark.parametrize(
    "aside",
    [
        "Hello everyone, and today is all about cast iron and why cast iron is the pan for every cook.",
        "Welcome back to the cast iron corner, where cast iron lovers meet and talk about cast iron pans.",
        "This guide to cast iron was written by Ann Lee, who has cooked on cast iron for thirty years.",
        "Readers get ten percent off all cast iron with the promo code IRON, on any cast iron in the shop.",
        "![](pan.png)\n\nA cast iron pan hangs beside a cast iron pot in a farm kitchen in northern Vermont.",
        "A cast iron pan hangs beside a cast iron pot in a farm kitchen. Photo by Ann Lee for the Times.",
        "Every kitchen has one pan that outlives the others, and in most homes it is made of cast iron.",
        "Line a cast iron pan with foil, and then bake the cast iron in a slow oven for an hour or two.",
        "Cooks have always loved cast iron.When cast iron is hot, a cast iron pan sears like no other.",
    ],
)
def test_an_aside_or_a_repeat_of_the_opening_is_passed_over(app, aside):
    assert chosen_summary(gist_of(app, "Caring for cast iron", OPENING, aside, POINT)) == POINT


@pytest.mark.parametrize(
    "aside",
    [
        "大家好，今天要聊的是铸铁锅，以及铸铁锅为什么值得每个人都买上一口。",
        "![](pan.png)\n\n一口铸铁锅挂在农家厨房的墙上，旁边还放着另一口更大的铸铁锅。",
        "铸铁锅的选购清单已经整理好了，关注公众号回复铸铁锅就能免费领取。",
    ],
)
def test_a_chinese_aside_is_passed_over(app, aside):
    assert (
        chosen_summary(gist_of(app, "铸铁锅不生锈的秘密", CHINESE_OPENING, aside, CHINESE_POINT))
        == CHINESE_POINT
    )


def test_a_note_whose_opening_says_it_all_has_no_summary(app):
    filler = "The shop opens at nine on most days, and closes early in the winter months when it snows."
    assert chosen_summary(gist_of(app, "Caring for cast iron", f"{OPENING} {POINT}", filler)) == ""
    definition = f"Cast iron is an alloy of iron and carbon. {OPENING}"
    assert chosen_summary(gist_of(app, "Cast iron", definition, POINT)) == ""


def test_a_models_summary_may_not_greet_or_copy_the_opening(app):
    gist = gist_of(app, "Caring for cast iron", OPENING, POINT)
    assert may_stand_above("Cast iron lasts for generations if it is kept oiled.", gist)
    assert not may_stand_above("Hello! Cast iron lasts for generations if it is kept oiled.", gist)
    assert not may_stand_above(OPENING, gist)


def test_a_digest_never_leads_with_a_greeting(app):
    assert (
        gist_of(app, "铸铁锅", "大家好，今天要聊的是铸铁锅，以及铸铁锅为什么值得每个人都买上一口。").lead
        == ""
    )


def test_a_definition_below_a_table_of_facts_is_the_summary(app):
    facts = "| 铸铁锅 | |\n|---|---|\n| 位于厨房的一口锅 | |\n| 别名 | " + "生铁锅、" * 15 + " |"
    definition = "铸铁锅是一种用铸铁浇铸而成的炊具，受热均匀，而且经久耐用。"
    assert chosen_summary(gist_of(app, "铸铁锅", facts, definition, CHINESE_OPENING)) == definition


def test_a_sentence_that_takes_up_the_title_is_preferred_to_a_detail(app):
    detail = (
        "Cast iron was first made in China, and cast iron pans reached every kitchen in Europe much later."
    )
    assert (
        chosen_summary(gist_of(app, "Why oil keeps cast iron from rusting", OPENING, detail, POINT)) == POINT
    )


@pytest.mark.parametrize(
    "detail",
    [
        "Lodge has poured cast iron in South Pittsburg since the days of President Cleveland.",
        "Some cast iron may also come with a lid of glass.",
    ],
)
def test_a_detail_is_no_summary_even_if_nothing_else_is(app, detail):
    assert chosen_summary(gist_of(app, "Caring for cast iron", OPENING, detail)) == ""
