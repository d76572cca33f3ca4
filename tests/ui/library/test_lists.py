from kbtray.index.search.results import Counts
from kbtray.ui.library.lists import sidebar_rows


def tag_rows(tags, *switched):
    rows = sidebar_rows(Counts(tags=tags), {}, switched)
    below = rows[[row.label for row in rows].index("Tags") + 1 :]
    return [(row.label, row.depth, row.leads_to and row.leads_to.query) for row in below]


def test_tags_form_a_tree_that_opens():
    tags = {"Lang": 3, "lang/rust": 2, "lang/go": 1, "lang/go/tools": 1, "a b": 1}
    assert tag_rows(tags) == [("a b", 0, 'tag:"a b"'), ("Lang", 0, "tag:Lang")]
    assert tag_rows(tags, "tag:lang")[2:] == [("go", 1, "tag:lang/go"), ("rust", 1, "tag:lang/rust")]
    assert tag_rows(tags, "tag") == []


def test_the_most_used_tags_come_first_and_the_rest_on_request():
    tags = {f"t{number:02}": number for number in range(20, 0, -1)}
    assert [label for label, *_ in tag_rows(tags)] == [*(f"t{n:02}" for n in range(9, 21)), "8 more"]
    assert len(tag_rows(tags, "all:tag")) == 21


def test_hosts_of_one_site_are_told_apart():
    sites = {"zhihu.com": 3, "zhuanlan.zhihu.com": 2, "mp.weixin.qq.com": 1}
    labels = [row.label for row in sidebar_rows(Counts(sites=sites), {}, ())]
    assert labels[-3:] == ["zhihu.com", "zhuanlan.zhihu.com", "WeChat"]
