import pytest

from tests.support.indexed_vault import captured


@pytest.fixture
def index(index):
    index.put(
        zhihu=captured(
            "甲",
            "检索 start",
            tags=["AI/检索", "待读"],
            source="https://zhuanlan.zhihu.com/p/1",
            collected_at="2025-03-01T09:00:00",
        ),
        blog=captured("乙", "检索 modern arts 广告", tags=["ai"], source="https://www.notzhihu.com/2"),
        code=captured(
            "丙", "检索 `#nope` rm -rf type:string", type="code", collected_at="2026-06-01T00:00:00"
        ),
        short=captured("丁", "检索太短", status="review"),
        broken=captured("戊", "", status="failed", error="页面不存在"),
        own="---\naliases: [Second Brain]\n---\n写作 #灵感/晨间 #2024 a#b \\#c [x](#d)\n```\n#include\n```",
    )
    return index


def test_filters(index):
    for query, expected in {
        "tag:ai": {"zhihu", "blog"},
        "TAG：#AI/检索": {"zhihu"},
        "tag:ai tag:待读": {"zhihu"},
        "tag:a": set(),
        "检索 -tag:ai": {"code", "short"},
        "tag:灵感": {"own"},
        "site:zhihu.com": {"zhihu"},
        "site:zhihu": {"zhihu"},
        "site:https://www.notzhihu.com/": {"blog"},
        "type:code type:note": {"code", "own"},
        "检索 before:2026": {"zhihu"},
        "检索 after:2026-06-01": {"code"},
        "检索 after:2025/4 before:2026-06-01": {"blog", "short"},
        "status:failed": {"broken"},
        "检索 -广告": {"zhihu", "code", "short"},
        "检索 -art": {"zhihu", "code", "short"},
        '检索 -"modern arts"': {"zhihu", "code", "short"},
        "检索 tag:": {"zhihu", "blog", "code", "short"},
        "second brain": {"own"},
    }.items():
        assert index.found(query) == expected, query


def test_filters_alone_list_the_newest_first(index):
    assert index.ranked("type:code type:web status:ok") == ["code", "blog", "zhihu"]


def test_text_that_looks_like_an_operator_is_still_found(index):
    assert index.ranked("rm -rf") == index.ranked("type:string") == ["code"]


def test_a_short_page_is_found_by_its_title_and_exact_words_only(index):
    for query in ("丁", "检索太", "太短 检索", '"检索太"', "检索 status:review"):
        hit = index.searcher.search(query).hits[0]
        assert (hit.path, hit.status, hit.is_guess) == ("short.md", "review", False), query
    assert "short" in index.found("检索")
    assert "short" not in index.found("检索 广告")


def test_values_are_offered(index):
    values = index.searcher.filter_values
    assert set(values("tag")) == {"AI/检索", "待读", "ai", "灵感/晨间"}
    assert set(values("tag", "A")) == {"AI/检索", "ai"}
    assert values("site", "z") == ["zhuanlan.zhihu.com", "notzhihu.com"]
    assert values("type")[0] == "web"
    assert values("status", "p") == ["pending"]


def test_obsidian_links_resolve(index):
    for path in ("a/Plan.md", "b/c/Plan.md", "b/c/from.md", "media/图 1.png", ".trash/old.md"):
        index.kb.write(path, "text")
    (index.kb.home / "outside.md").write_text("text")
    index.sync()
    for name, start, expected in [
        ("Plan", "b/c/from.md", "b/c/Plan.md"),
        ("plan#Goals|the plan", "own.md", "a/Plan.md"),
        ("c/Plan", "own.md", "b/c/Plan.md"),
        ("图 1.png|300", "b/c/from.md", "media/图 1.png"),
        ("second brain", "a/Plan.md", "own.md"),
        ("甲", "own.md", "zhihu.md"),
        ("#Goals", "own.md", "own.md"),
        ("missing", "own.md", None),
        ("../outside", "own.md", None),
        (".trash/old", "own.md", None),
    ]:
        assert index.indexer.resolve_link(name, start) == expected, name
