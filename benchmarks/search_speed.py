"""Search speed, beside stock Whoosh and SQLite FTS5 in the same run.

    python -m benchmarks.search_speed DATA_FOLDER [--work FOLDER] [--model FOLDER] [--parts build,keyword,hybrid,large]

Every timed query is asked once, after other queries have warmed each engine up. Vaults and the rivals' indexes
stay in the work folder, so only the first run is slow. `build` always builds afresh.
"""

import argparse
import random
import shutil
import sqlite3
import statistics
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.corpus import WORK, real_questions, write_notes
from benchmarks.vectors import give_vectors
from kbtray.app import App
from kbtray.core.paths import Folders
from kbtray.index.job_kinds import IndexOrder
from kbtray.text.folding import fold
from kbtray.text.words import WORTH_QUICK_DICTIONARY, Tokenizer
from kbtray.vault.note import Note

LIMIT = 20
WARM_UP, TIMED = 50, 200

Engine = Callable[[str], object]


def open_vault(options: argparse.Namespace, count: int, name: str = "") -> App:
    home = options.work / (name or f"notes-{count}")
    if not (written := home / "written").exists():
        write_notes(options.data, home / "vault", count, seed=1)
        written.touch()
    return App(Folders.under(home))


def build(app: App) -> None:
    """All that `kbtray index` does, but for the vectors."""
    app.indexer.sync(IndexOrder(rebuild=False), after_scan=lambda: None)
    app.indexer.merge()


def texts(app: App) -> Iterator[tuple[str, str]]:
    for file in sorted(app.vault.root.rglob("*.md")):
        note = Note(file.name, file.read_text("utf-8"))
        yield note.path, f"{note.title}\n{note.body}"


def build_stock_whoosh(folder: Path, notes: list[tuple[str, str]]) -> None:
    from jieba.analyse import ChineseAnalyzer
    from whoosh import fields, index

    folder.mkdir()
    schema = fields.Schema(
        path=fields.ID(stored=True), text=fields.TEXT(analyzer=ChineseAnalyzer(), stored=True)
    )
    with index.create_in(folder, schema).writer() as writer:
        for path, text in notes:
            writer.add_document(path=path, text=text)


def stock_whoosh(app: App) -> dict[str, Engine]:
    from whoosh import index, qparser

    if not index.exists_in(folder := app.folders.data / "stock-whoosh"):
        shutil.rmtree(folder, ignore_errors=True)
        build_stock_whoosh(folder, list(texts(app)))
    searcher = index.open_dir(folder).searcher()
    parser = qparser.QueryParser("text", searcher.schema, group=qparser.OrGroup)

    def search(query: str) -> object:
        words = " ".join(token.text for token in searcher.schema["text"].analyzer(query))
        return searcher.search(parser.parse(words), limit=LIMIT)

    return {
        "Whoosh, its highlighter": lambda query: [hit.highlights("text", top=1) for hit in search(query)],
        "Whoosh, no snippets": lambda query: [hit["path"] for hit in search(query)],
    }


def fts5(app: App, *, in_memory: bool = False) -> Engine:
    jieba = Tokenizer(app.folders.cache).load(WORTH_QUICK_DICTIONARY + 1)

    def cut(text: str) -> list[str]:
        return [word for word in jieba.cut_for_search(fold(text)) if word.isalnum()]

    db = sqlite3.connect(app.folders.data / "fts5.sqlite")
    db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS notes USING fts5(path UNINDEXED, text)")
    if not db.execute("SELECT 1 FROM notes LIMIT 1").fetchone():
        with db:
            db.executemany(
                "INSERT INTO notes VALUES (?, ?)", ((path, " ".join(cut(text))) for path, text in texts(app))
            )
            db.execute("INSERT INTO notes (notes) VALUES ('optimize')")
    if in_memory:
        db.backup(db := sqlite3.connect(":memory:"))
    sql = (
        "SELECT path, snippet(notes, 1, '', '', '…', 60) FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?"
    )
    return lambda query: db.execute(
        sql, (" OR ".join(f'"{word}"' for word in set(cut(query))), LIMIT)
    ).fetchall()


def read_into_memory(app: App) -> None:
    """Every engine's files alike. Otherwise the times depend on what the system has lately dropped from its cache."""
    for folder in (app.folders.cache, app.folders.data):
        for file in filter(Path.is_file, folder.rglob("*")):
            subprocess.run(
                ["cat", file], stdout=subprocess.DEVNULL
            )  # closing it here would drop SQLite's locks


def measure(
    engine: Engine, queries: list[str], clock: Callable[[], float] = time.thread_time
) -> tuple[float, float]:
    """The median and the 95th percentile, in milliseconds."""
    times = []
    for query in queries:
        start = clock()
        engine(query)
        times.append((clock() - start) * 1000)
    return statistics.median(times[WARM_UP:]), statistics.quantiles(times[WARM_UP:], n=20)[-1]


def report(label: str, times: tuple[float, float], ours: tuple[float, float] | None = None) -> None:
    ratios = (
        f"   kbtray is {times[0] / ours[0]:.1f} and {times[1] / ours[1]:.1f} times faster" if ours else ""
    )
    print(f"  {label:32} median {times[0]:7.2f} ms   p95 {times[1]:7.2f} ms{ratios}", flush=True)


def other_queries(app: App, questions: list[str]) -> dict[str, list[str]]:
    chance = random.Random(3)
    bodies = [text for (text,) in app.indexer.store.db.rows("SELECT text FROM texts LIMIT ?", len(questions))]
    scraps = [
        text[(start := chance.randrange(len(text) - 8)) : start + chance.randint(1, 8)] for text in bodies
    ]
    sounds = [
        "zhongguo",
        "falv",
        "hetongjiufen",
        "renminfayuan",
        "tupianzhanshi",
        "zhrmghg",
        "dtcz",
        "xianggang",
    ]
    return {
        "each keystroke of a question": [
            text[:end] for text in questions[:30] for end in range(1, len(text) + 1)
        ],
        "quoted fragments": [f'"{scrap}"' for scrap in scraps],
        "pinyin, as it is typed": [word[:end] for word in sounds for end in range(1, len(word) + 1)] * 3,
        "with filters": [f"tag:法律 after:2025 {text}" for text in questions],
    }


def time_build(options: argparse.Namespace, _: list[str]) -> None:
    import jieba.analyse

    shutil.rmtree(options.work / "build", ignore_errors=True)
    app = open_vault(options, options.build_notes, "build")
    notes = list(texts(app))
    app.tokenizer.load(WORTH_QUICK_DICTIONARY + 1)
    jieba.initialize()
    start = time.process_time()
    build(app)
    ours = time.process_time() - start
    build_stock_whoosh(app.folders.data / "stock-whoosh", notes)
    theirs = time.process_time() - start - ours
    print(
        f"Full build of {len(notes):,} notes, in CPU time. Only kbtray's includes reading and parsing the files."
    )
    print(f"  kbtray {ours:.1f} s, stock Whoosh {theirs:.1f} s: {theirs / ours:.2f} times faster", flush=True)


def time_keywords(options: argparse.Namespace, questions: list[str], *, large: bool = False) -> None:
    build(app := open_vault(options, options.notes * 10 if large else options.notes))
    searcher = app.indexer.searcher
    searcher.warm_up()
    print(f"Keyword queries with {LIMIT} snippets, {app.indexer.store.count():,} notes, in CPU time")
    rivals = {} if large else {"SQLite FTS5": fts5(app), **stock_whoosh(app)}
    read_into_memory(app)
    report("kbtray", ours := measure(lambda query: searcher.search(query, LIMIT, "keyword"), questions))
    for name, engine in rivals.items():
        read_into_memory(app)
        report(name, measure(engine, questions), ours)
    unseen = [question for question in real_questions(options.data) if question not in questions]
    for name, queries in other_queries(app, unseen[: WARM_UP + TIMED]).items():
        report(name, measure(lambda query: searcher.search(query, LIMIT, "keyword"), queries))


def time_hybrid(options: argparse.Namespace, questions: list[str]) -> None:
    build(app := open_vault(options, options.notes))
    give_vectors(app, options.work / "models", options.embedded, options.model)
    indexer = app.indexer
    read_into_memory(app)
    print(f"Hybrid queries, model warm, {options.notes:,} notes, in wall time across both processes")
    english = ["how are disputes over contracts settled", "history of the railway station", "a cat on a sofa"]
    mixed = [f"{english[number % 3]} {number}" for number in range(WARM_UP + TIMED)]
    for name, queries in (("Chinese questions", questions), ("English, translated word by word", mixed)):
        report(name, measure(lambda query: indexer.searcher.search(query, LIMIT), queries, time.perf_counter))


def main() -> None:
    parts = {
        "build": time_build,
        "keyword": time_keywords,
        "hybrid": time_hybrid,
        "large": lambda options, questions: time_keywords(options, questions, large=True),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--model", help="a folder with the model's files, in place of a download")
    parser.add_argument("--parts", default=",".join(parts))
    parser.add_argument("--notes", type=int, default=10_000, help="`large` has ten times as many")
    parser.add_argument("--build-notes", type=int, default=2_000)
    parser.add_argument("--embedded", type=int, default=400, help="how many notes get vectors of their own")
    options = parser.parse_args()
    options.work = options.work.resolve()
    warnings.simplefilter("ignore")  # jieba's and Whoosh's, about their own old code
    questions = random.Random(2).sample(real_questions(options.data), WARM_UP + TIMED)
    for name in options.parts.split(","):
        parts[name](options, questions)


if __name__ == "__main__":
    main()
