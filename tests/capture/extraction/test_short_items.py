import json

import pytest

from kbtray.capture.extraction import extract
from kbtray.capture.pages.articles import is_short
from tests.support.news_flashes import CHINESE, ENGLISH, news_flash

URL = "https://example.com/news/5012.html"
BOTH = pytest.mark.parametrize("item", [CHINESE, ENGLISH], ids=["zh", "en"])
MORE = "The board voted seven to two, and said that it would look at the figures again before the summer."


def goes_to_review(html, url=URL):
    article = extract(html.encode(), url)
    assert 0 < article.content_length < 200
    return is_short(article)


def data(**values):
    record = json.dumps({"@type": "NewsArticle", **values}, ensure_ascii=False)
    return f'<script type="application/ld+json">{record}</script>'


@BOTH
@pytest.mark.parametrize("credit", ["", "（完）", " (Reporting by A. Berg)", "</p><p>责任编辑：李二"])
def test_a_dated_report_on_its_headline_is_whole(item, credit):
    title, text = item
    head = f'<meta name=description content="{text}">' + data(articleBody=text)
    assert not goes_to_review(news_flash((title, text + credit), head=head))


@BOTH
@pytest.mark.parametrize(
    "page",
    [
        {"tag": "<p class=standfirst>"},
        {"after": "<a href=/pay>Subscribe to read the rest</a>"},
        {"after": "<button>展开全文</button>"},
        {"after": "<a href=/app>打开APP阅读剩余85%</a>"},
        {"after": "<a href=?page=2>下一页</a>"},
        {"after": "<div class=paywall-box></div>"},
        {"head": data(isAccessibleForFree=False)},
        {"head": data(wordCount=900)},
        {"head": '<meta property="article:content_tier" content="locked">'},
    ],
    ids=str,
)
def test_an_item_with_a_sign_of_more_waits_in_review(item, page):
    assert goes_to_review(news_flash(item, **page))


@BOTH
def test_an_opening_waits_in_review(item):
    title, text = item
    assert goes_to_review(news_flash((title, text[:-1])))
    assert goes_to_review(news_flash((title, f"{text[:-1]}...")))
    assert goes_to_review(news_flash(item, head=data(articleBody=f"{text}\n{MORE}")))
    for rest in ("<div class=article-body></div>", f"<div hidden><p>{MORE}</p></div>"):
        assert goes_to_review(news_flash(item).replace("</article>", f"{rest}</article>"))


@BOTH
def test_a_home_page_waits_in_review(item):
    assert goes_to_review(news_flash(item), "https://example.com/")


@pytest.mark.parametrize(
    "item",
    [
        (ENGLISH[0], "Independent journalism has served the whole region since 1921, in print and online."),
        (
            "Cookies on the Daily",
            "The Daily uses cookies to measure visits and to show relevant advertising.",
        ),
        (
            "Service unavailable",
            "The service is unavailable while the servers are upgraded. Please try again.",
        ),
        ("系统维护公告", "系统正在维护升级，维护期间暂时无法访问，预计两小时后恢复，请稍后再试。"),
        (CHINESE[0], "江城地铁三号线今日开通，本文为付费内容，开通会员后即可阅读，每月只需十五元。"),
    ],
)
def test_a_notice_or_a_text_on_something_else_waits_in_review(item):
    assert goes_to_review(news_flash(item))


def test_in_a_drawn_page_only_an_offer_that_the_reader_sees_counts():
    offer = "<div {}>Subscribe to continue reading</div>"
    assert goes_to_review(news_flash(ENGLISH, after=offer.format("")))
    assert not goes_to_review(news_flash(ENGLISH, after=offer.format("data-kbtray-unseen")))


def test_a_whole_item_is_saved_as_an_ordinary_note_and_found(kb, site):
    (result,) = kb.json("add", site.serve("/news/5012.html", news_flash()))
    assert result["status"] == "ok" and not kb.notes()[0].path.startswith("review/")
    assert kb.titles_found("三号线") == [CHINESE[0]]


@pytest.mark.parametrize(
    "item",
    [
        (
            "央行：1月LPR维持不变",
            "某社1月3日电，中国人民银行授权同业拆借中心公布，1年期LPR为3.0%，5年期以上为3.5%，均与上月持平。",
        ),
        (
            "Fed holds steady",
            "OSTBY, Jan 3 (Wire) - The Federal Reserve left its benchmark unchanged on Monday.",
        ),
        ("江城发生4.2级地震", "地震台网正式测定：1月4日8时12分在江城市东山县发生4.2级地震，震源深度10千米。"),
    ],
)
def test_a_headline_may_abbreviate_and_the_date_may_be_in_the_text(item):
    assert not goes_to_review(news_flash(item))
    assert not goes_to_review(news_flash(item, date=""))


def test_an_item_with_no_date_or_a_dateline_under_another_headline_waits_in_review():
    assert goes_to_review(news_flash((ENGLISH[0], ENGLISH[1].partition(" - ")[2]), date=""))
    assert goes_to_review(news_flash(("Storm closes the harbour", ENGLISH[1])))
