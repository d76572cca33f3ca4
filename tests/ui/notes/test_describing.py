from datetime import datetime

import pytest

from kbtray.core import i18n
from kbtray.index.search.results import Hit
from kbtray.ui.notes.describing import origin_of, relative_date, site_look

NOW = datetime(2026, 3, 10, 0, 30)


@pytest.mark.parametrize(
    ("then", "english", "chinese"),
    [
        ("2026-03-10 00:05", "Today 00:05", "今天 00:05"),
        ("2026-03-09 23:55", "Yesterday", "昨天"),
        ("2026-03-04 12:00", "6 days ago", "6 天前"),
        ("2026-03-03 12:00", "Mar 3", "3月3日"),
        ("2025-12-31 12:00", "Dec 31, 2025", "2025年12月31日"),
        ("2026-03-12 12:00", "Mar 12", "3月12日"),
    ],
)
def test_a_date_is_given_as_people_say_it(then, english, chinese):
    time = datetime.fromisoformat(then).timestamp()
    assert relative_date(time, NOW) == english
    i18n.set_language("zh")
    try:
        assert relative_date(time, NOW) == chinese
    finally:
        i18n.set_language("en")


def test_a_row_names_the_account_and_the_site_and_an_own_note_its_folder():
    article = Hit("a.md", "A", "web", "", "https://mp.weixin.qq.com/s/x", 0, author="晚点")
    assert origin_of(article) == "晚点 · WeChat"
    assert origin_of(Hit("work/plans/a.md", "A", "", "", "", 0)) == "work/plans"


@pytest.mark.parametrize(
    ("host", "name", "letter"),
    [
        ("zhuanlan.zhihu.com", "Zhihu", "知"),
        ("news.sina.com.cn", "news.sina.com.cn", "S"),
        ("notzhihu.com", "notzhihu.com", "N"),
    ],
)
def test_a_sites_icon_has_the_initial_of_its_owner(host, name, letter):
    assert site_look(host)[:2] == (name, letter)
