"""Seeded, so that a failure can be run again."""

import random
import re

import numpy as np
import pytest

from kbtray.index.storage import merging
from kbtray.index.storage.segments import FIELD
from kbtray.text.folding import fold
from kbtray.text.markdown import readable

WORDS = """知识 图谱 检索 向量 南京市 长江大桥 的 了 研究生 命 起源
機器 學習 机器 𠮷 野家 index Indexing retrieval snake_case camelCase
C++ v1.2.3 ＡＢＣ abc
42 naïve привет ひらがな 🙂 **粗体** `code` [链接](https://example.com/a) - # > | ( ) " “ ” tag:a ， 。 , .""".split()  # noqa: SIM905


def prose(chance):
    gaps = ["", "", "", " ", " ", "  ", "\n", "\n\n"]
    return (
        "文"
        + "".join(chance.choice(WORDS) + chance.choice(gaps) for _ in range(chance.randint(3, 60)))
        + "完"
    )


def plain(text):
    return re.sub(" +", " ", fold(text))


@pytest.mark.parametrize("seed", range(3))
def test_any_quoted_substring_finds_exactly_the_notes_that_contain_it(index, seed):
    chance, notes = random.Random(seed), {}
    for batch in range(5):  # several segments, with replaced notes in them
        written = {f"＠{chance.randrange(40)}": prose(chance) for _ in range(12)}
        index.put(**written)
        notes |= written
        if batch == 3:
            index.indexer.merge()
    # A note contains what is in its file, and what a reader sees of it.
    forms = {name: [plain(text), plain(readable(text)[0]), plain(name)] for name, text in notes.items()}
    for _ in range(400):
        text = chance.choice(list(notes.values()))
        text = chance.choice([text, readable(text)[0]])
        start = chance.randrange(len(text))
        fragment = text[start : start + chance.choice([1, 2, 3, 4, 6, 10, 40])]
        # `"a" and "b"` can only be read as two phrases.
        if fragment.strip() and not re.search(r'["“”]\s(.*\s)?(-|tag:)?["“”]', fragment, re.DOTALL):
            expected = {
                name for name, texts in forms.items() if any(plain(fragment) in form for form in texts)
            }
            assert index.found(f'"{fragment}"') == expected != set(), fragment


@pytest.mark.parametrize("seed", range(3))
def test_the_incremental_index_finds_what_a_rebuilt_one_does(index, seed):
    chance, root = random.Random(seed), index.kb.vault
    for step in range(60):
        files = sorted(root.rglob("*.md"))
        fresh = f"{chance.choice(['', 'a/', 'a/b/'])}{chance.choice(['知识', '检索', 'note'])}{step}.md"
        action = chance.choice(["add", "add", "edit", "move", "copy", "delete"]) if files else "add"
        old = chance.choice(files).relative_to(root).as_posix() if files else fresh
        if action in ("add", "edit"):
            index.kb.write(
                fresh if action == "add" else old, f"---\ntags: [t{step % 3}]\n---\n{prose(chance)}"
            )
        if action in ("move", "copy"):
            fresh = chance.choice([fresh, f"moved{step}/{old.rpartition('/')[2]}"])
            index.kb.write(fresh, (root / old).read_bytes())
        if action in ("move", "delete"):
            (root / old).unlink()
        if step % 13 == 0:
            index.kb.write(".kbtray/dictionary.txt", chance.choice(["知识图谱", "向量检索\n命起源", ""]))
        index.sync() if step % 13 == 0 or chance.random() < 0.2 else index.indexer.refresh([old, fresh])
        if chance.random() < 0.2:
            index.indexer.merge()
    index.sync()
    queries = [*WORDS, "知识图谱", "向量检索", "zhishi", "js", "tag:t1", "检索 -向量", '"的了"', "etriev"]

    def answers():
        return {
            q: {hit.path: round(hit.score, 2) for hit in index.searcher.search(q, 1000).hits} for q in queries
        }

    incremental = answers()
    index.sync(rebuild=True)
    assert incremental == answers()
    assert sum(map(len, incremental.values())) > 100


def test_scores_are_those_of_whooshs_own_searcher(index):
    from whoosh import query, scoring
    from whoosh.reading import MultiReader
    from whoosh.searching import Searcher

    chance = random.Random(0)
    for batch in range(4):
        index.put(**{f"n{batch}x{number}": prose(chance) for number in range(100 if batch == 0 else 10)})

    queries = [index.app.tokenizer.terms(" ".join(chance.sample(WORDS, 4))) for _ in range(30)]
    queries = [terms for terms in queries if terms]

    def compare(snapshot):
        reader = MultiReader([part.reader for part in snapshot.segments.values()])
        oracle = Searcher(reader, scoring.BM25F(), closereader=False)
        for terms in queries:
            expected = np.zeros(len(snapshot.doc_ids))
            for number, score in oracle.search(
                query.Or([query.Term(FIELD, t) for t in terms]), limit=None
            ).items():
                expected[number] = score
            assert expected.any()
            np.testing.assert_allclose(snapshot.scores(dict.fromkeys(terms, 1)), expected, rtol=1e-4)
        return list(snapshot.segments)

    names = index.searcher.read(compare)
    assert len(names) == 4
    merging.merge(index.indexer.store, names, lambda: None)
    assert len(index.searcher.read(compare)) == 1
