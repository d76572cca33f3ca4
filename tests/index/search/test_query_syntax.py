"""Properties of the query parser, and of what any query finds."""

import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from kbtray.index.search.query import Query
from kbtray.text.folding import fold
from tests.support.indexed_vault import captured

PIECES = [
    *"\"“”'-:#*?\\/()[]^$.|+%_ \t\n\0\u200b\u202e\ud800İßﬁ¨",
    *("tag:", "site:", "type:", "status:", "before:", "after:", "ＴＡＧ：", "review", "ai", "zhihu.com"),
    *("2026", "0000", "9999-12-31", "2026年5月", "知识", "機器", "𠮷", "zhishi", "zstp", "index", "C++"),
]
anything = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)
words = st.text("知识图谱機器abcXYZ019", min_size=1, max_size=5)
phrases = st.lists(words, min_size=1, max_size=3).map(" ".join)
quotes = st.sampled_from(['"{}"', "“{}”"])
tokens = st.one_of(
    words.map(lambda word: ("word", word, word)),
    words.map(lambda word: ("excluded", word, f"-{word}")),
    words.map(lambda word: ("tag", word, f"tag:{word}")),
    st.builds(lambda text, form: ("phrase", text, form.format(text)), phrases, quotes),
)


@given(st.lists(tokens, max_size=6), st.sampled_from([" ", "  ", "\u3000", "\t"]))
def test_each_token_keeps_its_meaning_beside_any_other(written, gap):
    def values(*kinds):
        return [value for kind, value, _ in written if kind in kinds]

    query = Query.parse(gap.join(text for _, _, text in written))
    assert query.text == " ".join(values("word", "phrase"))
    assert query.phrases == list(map(fold, values("phrase")))
    assert query.excluded == list(map(fold, values("excluded")))
    assert [one.value for one in query.filters] == list(map(fold, values("tag")))


def test_any_text_is_a_query_and_a_filter_only_narrows_it(index):
    index.put(
        a=captured(
            "知识图谱", "機器 index C++ 𠮷 (a|b) 100% ﬁne İstanbul", tags=["ai"], source="https://zhihu.com/1"
        ),
        b=captured("机器", "图谱 indexing ai\n\n# 知识\n\n`a_b` \\ ß", tags=["ai/rag"], status="review"),
        c="知识 2026 review web",
    )

    @given(anything)
    def check(typed):
        results = index.searcher.search(typed, 10)
        json.dumps(msgspec.to_builtins(results), ensure_ascii=False).encode()
        scores = [hit.score for hit in results.hits]
        assert scores == sorted(scores, reverse=True)
        assert len({hit.path for hit in results.hits}) == len(scores)
        assert index.found(f"tag:ai {typed}") <= {"a", "b"}

    check()
