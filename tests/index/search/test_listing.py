import random
from datetime import date, datetime, timedelta
from pathlib import PurePosixPath

import pytest

from kbtray.index.job_kinds import INDEX
from kbtray.index.search.results import Order
from kbtray.recall.history import record_opened
from kbtray.recall.notes import hit_of, never_opened_paths, never_revisited
from kbtray.vault.edits import annotate
from tests.support.indexed_vault import captured


def listed(index, query="", order=Order.BEST, **options):
    paths = index.searcher.paths_of(index.searcher.listing(query, order, **options).keys)
    return [PurePosixPath(path).stem for path in paths.values()]


def key_of(index, path):
    return index.searcher.hit(path).key


def test_a_row_has_all_that_a_list_shows(index):
    body = "# 限流\n\n" + "令牌桶算法" * 160 + "\n\n" + "word " * 690
    fields = {"author": "阮一峰", "tags": ["后端"], "starred": True, "private": True}
    index.put(a=captured("限流", body, **fields), b=captured("乙", "短 #行内", summary="摘要", read=True))
    searcher = index.searcher
    for hit in (
        searcher.hit("a.md"),
        searcher.search("令牌桶").hits[0],
        *(hit for hit in searcher.recent(5).hits if hit.path == "a.md"),
        hit_of(index.app.vault.read("a.md")),
    ):
        assert (hit.author, hit.tags, hit.minutes) == ("阮一峰", ("后端",), 2 + 3)
        assert hit.summary.startswith("令牌桶算法")
        assert hit.is_unread and hit.is_starred and hit.is_private
    other = searcher.hit("b.md")
    assert (other.summary, other.tags, other.minutes, other.is_unread) == ("摘要", ("行内",), 1, False)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("![](a.png)\n\nA pan on a wall. Photo by Ann Lee\n\nIron lasts.", "Iron lasts."),
        ("# Pans\n\nHey guys,\n\nIron lasts.", "Iron lasts."),
        ("大家好！\n\n铸铁锅很耐用。", "铸铁锅很耐用。"),
        ("Hello there", "Hello there"),
        ("```\nprint(1)\n```", "print(1)"),
    ],
)
def test_a_row_with_no_summary_opens_with_no_caption_or_greeting(index, body, shown):
    index.put(a=captured("Pans", body))
    assert index.searcher.hit("a.md").summary == shown


@pytest.mark.parametrize("heading", ["", "Care"])
def test_a_summary_never_passes_for_the_notes_own_text(index, heading):
    body = f"## {heading}\n\nIron rusts." if heading else "Iron rusts."
    index.put(a=captured("Pans", body, summary="Oil prevents corrosion.", remark="Ask granny."))

    def found(query):
        (hit,) = index.searcher.search(query).hits
        return hit.heading, hit.snippet.removeprefix(f"{heading} ")

    assert found("corrosion") == ("Summary", "Summary: Oil prevents corrosion.")
    assert found("rusts") == (heading, "Iron rusts.")
    assert found("granny") == ("", "Ask granny.")
    assert "corrosion" not in index.searcher.hit("a.md").snippet


def test_filters_by_state(index):
    index.put(
        new=captured("甲", "x"),
        done=captured("乙", "x", read=True, starred=True),
        secret=captured("丙", "x is:odd", private=True),
        own="x",
        own_unread="---\nread: false\n---\nx",
    )
    for query, expected in {
        "is:unread": {"new", "secret", "own_unread"},
        "x IS:Read": {"done"},
        "is:starred is:read": {"done"},
        "is:starred is:unread": set(),
        "-is:unread": {"done", "own"},
        "is:private": {"secret"},
        "is:odd": {"secret"},
        "is:unattended": set(),
    }.items():
        assert set(listed(index, query)) == index.found(query) == expected, query
    assert index.searcher.filter_values("is", "r") == ["read", "unread", "starred", "private"]
    assert index.searcher.filter_values("has") == ["highlights"]


def test_orders(index):
    titles = ["Zebra", "《白鹿原》", "apple", "第10章", "第2章", "Éclair"]
    notes = {
        str(n): captured(title, "word " * 100 * (3 * n % 7 + 1), collected_at=f"2026-01-0{n + 1}T00:00:00")
        for n, title in enumerate(titles)
    }
    index.put(**notes)
    for query in ("", "word", "type:web"):
        assert "".join(listed(index, query, Order.NEWEST)) == "543210"
        assert "".join(listed(index, query, Order.OLDEST)) == "012345"
        assert "".join(listed(index, query, Order.TITLE)) == "214350"
        assert "".join(listed(index, query, Order.SHORTEST)) == "053142"
        assert "".join(listed(index, query, Order.LONGEST)) == "241350"
    assert listed(index, "word", Order.OLDEST, among=["4.md", "1.md", "gone.md"]) == ["1", "4"]
    assert listed(index, among=["1.md", "4.md"]) == ["4", "1"]
    assert listed(index, among=[]) == []


def test_weak_matches_follow_the_real_ones_in_any_order(index):
    index.put(
        exact=captured("a", "rate limiting", collected_at="2020-01-01T00:00:00"),
        inflected=captured("b", "limits on rates", collected_at="2021-01-01T00:00:00"),
        weak=captured("c", "an exchange rate", collected_at="2022-01-01T00:00:00"),
    )
    assert listed(index, "rate limiting", Order.NEWEST) == ["inflected", "exact", "weak"]


@pytest.mark.parametrize("order", [Order.BEST, Order.TITLE])
def test_a_higher_limit_continues_the_list(index, order):
    notes = {f"n{n}": captured(f"笔记{n}", "检索 " * (n % 5 + 1) + "别的") for n in range(20)}
    index.put(**notes, digest=captured("周报", "检索 " * 20, type="digest"))
    whole = listed(index, "检索", order, limit=21)
    assert set(whole) == index.found("检索")
    for limit in (1, 8, 20, 21):
        assert listed(index, "检索", order, limit=limit) == whole[:limit]
        assert index.searcher.listing("检索", order, limit=limit).is_complete == (limit == 21)
    assert len(index.searcher.listing("is:unread", order, limit=1).keys) == 21


def test_short_pages_are_listed_like_other_notes(index):
    index.put(short=captured("短", "检索", status="review"), code=captured("码", "检索 type:string"))
    assert set(listed(index)) == set(listed(index, "is:unread")) == {"short", "code"}
    assert listed(index, "检索") == ["short", "code"]
    assert listed(index, "type:string") == []
    assert listed(index, "检索", among=["short.md"]) == ["short"]


def test_a_key_outlasts_edits_moves_and_rebuilds(index):
    index.put(a=captured("甲", "旧的 needle"), own="my needle")
    root, listing = index.app.vault.root, index.searcher.listing("needle")
    keys = [key_of(index, "a.md"), key_of(index, "own.md")]
    (root / "a.md").unlink()
    index.indexer.refresh([index.kb.write("b.md", captured("甲", "新的 needle")) and "b.md"])
    (root / "own.md").rename(root / "renamed.md")
    index.sync()
    index.put(renamed="my edited needle", copy=captured("甲", "新的 needle"))
    assert key_of(index, "copy.md") not in keys
    rows = index.searcher.rows(listing, keys).values()
    assert [(hit.path, hit.snippet) for hit in rows] == [
        ("b.md", "新的 needle"),
        ("renamed.md", "my edited needle"),
    ]
    for name in ("copy.md", "b.md"):
        (root / name).unlink()
    index.sync()
    assert list(index.searcher.rows(listing, keys)) == keys[1:]
    index.put(b=captured("甲", "新的 needle"))
    index.sync(rebuild=True)
    assert index.searcher.paths_of(keys) == dict(zip(keys, ["b.md", "renamed.md"], strict=True))


def test_marking_does_not_index_the_text_again(index):
    index.put(a=captured("甲", "正文"), own="---\nx: 1\n---\nmine")
    before = index.doc_ids()
    for path in ("a.md", "own.md"):
        annotate(index.app.vault, path, read=True, starred=True, private=True)
    index.indexer.refresh(["a.md", "own.md"])
    assert set(listed(index, "is:read is:starred is:private")) == {"a", "own"}
    assert index.doc_ids() == before


@pytest.mark.parametrize(("count", "text"), [(10, "正文"), (3, "改过的正文" * 500)], ids=["many", "large"])
def test_many_tagged_notes_are_listed_before_they_are_indexed_again(index, count, text):
    index.put(**{f"n{n}": captured(f"n{n}", "正文") for n in range(count)})
    for n in range(count):
        index.kb.write(f"n{n}.md", captured(f"n{n}", text, tags=["zebra"]))
    index.indexer.refresh([f"n{n}.md" for n in range(count)], most_bytes=10_000)
    assert index.searcher.counts().tags == {"zebra": count}
    assert not index.found("zebra") and index.app.ledger.unfinished(INDEX)
    index.sync()
    assert len(index.found("zebra")) == count


def test_counts_and_orders_stay_right_as_notes_change(index):
    chance, now = random.Random(1), datetime.now()
    tags = ["AI", "ai", "ai/Agent", "AI/agent/x", "读 书", "b/c"]
    sites = ["zhihu.com", "zhuanlan.zhihu.com", "www.example.org"]

    def note(name):
        return captured(
            chance.choice("甲乙abc") + name,
            "word " * chance.choice([1, 300]),
            tags=chance.sample(tags, chance.randrange(4)),
            source=f"https://{chance.choice(sites)}/{name}",
            collected_at=(now - timedelta(days=chance.choice([0, 3, 9]))).isoformat(),
            read=chance.random() < 0.5,
            starred=chance.random() < 0.3,
            status=chance.choice(["", "", "review"]),
        )

    searcher, today = index.searcher, date.today()
    for _ in range(6):
        for file in chance.sample(files := sorted(index.app.vault.root.glob("*.md")), min(len(files), 2)):
            file.unlink()
        index.put(**{name: note(name) for name in chance.sample("abcdefghijklmnop", 7)})
        counts = searcher.counts()
        queries = {
            "": counts.total,
            "is:unread": counts.unread,
            "is:starred": counts.starred,
            "status:review": counts.short_pages,
            f"after:{today}": counts.today,
            f"after:{today - timedelta(days=today.weekday())}": counts.this_week,
            **{f'tag:"{tag}"': count for tag, count in counts.tags.items()},
            **{f"site:{site}": count for site, count in counts.sites.items()},
            **{f"type:{kind}": count for kind, count in counts.types.items()},
        }
        assert {query: len(listed(index, query)) for query in queries} == queries
        assert counts.total == len(list(index.app.vault.root.glob("*.md")))
        assert len({tag.lower() for tag in counts.tags}) == len(counts.tags)
        assert all(tag.rpartition("/")[0] in counts.tags for tag in counts.tags if "/" in tag)
        followed = [listed(index, "", order) for order in Order]
        searcher.free_memory()
        assert searcher.counts() == counts
        assert [listed(index, "", order) for order in Order] == followed


def test_never_opened_notes_come_from_the_index(index):
    now = datetime.now().astimezone()

    def saved(name, days, **fields):
        return captured(name, "text", collected_at=(now - timedelta(days=days)).isoformat(), **fields)

    index.put(
        newer=saved("a", 1),
        older=saved("b", 2),
        too_old=saved("c", 40),
        opened=saved("d", 1),
        read=saved("e", 1, read=True),
        imported=saved("f", 1, via="import"),
        own="mine",
    )
    record_opened(index.app, "opened.md")
    paths = [note.path for note in never_revisited(index.app, now)]
    assert never_opened_paths(index.app, now) == paths == ["older.md", "newer.md"]


def test_a_hurried_listing_that_may_have_missed_an_exact_match_is_not_complete(index, monkeypatch):
    monkeypatch.setattr("kbtray.index.search.asking._MISSES_IN_A_HURRY", 2)
    index.put(**{f"near{n}": "劳动者，作者主张，劳动者主，动主动，" * 3 + str(n) for n in range(3)})
    index.put(exact="别的话。" * 50 + "劳动者主动")

    def first_and_completeness(**options):
        listing = index.searcher.listing("劳动者主动", **options)
        return next(iter(index.searcher.paths_of(listing.keys).values())), listing.is_complete

    assert first_and_completeness() == ("exact.md", True)
    first, is_complete = first_and_completeness(is_hurried=True)
    assert first != "exact.md" and not is_complete


def test_a_hurried_search_that_had_no_time_for_a_slip_says_so(index, monkeypatch):
    monkeypatch.setattr("kbtray.index.search.asking._MISSES_IN_A_HURRY", 2)
    index.put(**{f"near{n}": f"知识，识图，图普 {n}" for n in range(3)}, graph=captured("知识图谱", "甲"))
    hurried, full = index.searcher.search("知识图普", is_hurried=True), index.searcher.search("知识图普")
    assert (hurried.searched_instead, hurried.was_cut_short) == ("", True)
    assert (full.searched_instead, full.was_cut_short) == ("知识图谱", False)
