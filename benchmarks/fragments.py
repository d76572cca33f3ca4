"""Keyword search through `kbtray search -` on fragments of notes, beside SQLite FTS5 in memory.

    python -m benchmarks.fragments DATA_FOLDER [--work FOLDER] [--notes 10000]

The real text is too little for so many notes, so there are two vaults. In `repeating`, real sentences recur, and a
fragment is in dozens of notes. In `unique`, each word is followed by one that follows it somewhere in the real text,
so a long fragment is in one note, as in a real vault. Times are wall time, and the engines take turns.
"""

import argparse
import itertools
import os
import random
import re
import statistics
import subprocess
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.corpus import WORK, articles, write_pages
from benchmarks.search_speed import LIMIT, TIMED, WARM_UP, Engine, build, fts5, open_vault, read_into_memory
from kbtray.app import App
from kbtray.core.paths import Folders, own_command

LENGTHS = ((4, 8), (9, 16), (17, 30))
_TURN = 25  # queries


def open_unique_vault(options: argparse.Namespace) -> App:
    app = App(Folders.under(home := options.work / f"unique-{options.notes}"))
    if not (written := home / "written").exists():
        titles, bodies = zip(*articles(options.data, options.notes, seed=1), strict=True)
        words = list(app.tokenizer.load(10**6).cut("\n\n".join(bodies[:1500])))
        following, chance = defaultdict(list), random.Random(1)
        for word, other in itertools.pairwise([*words, words[0]]):
            following[word].append(other)

        def body() -> str:
            chain = itertools.accumulate(
                range(1100), lambda word, _: chance.choice(following[word]), initial="。"
            )
            return "".join(chain)[1:]

        write_pages([(title, body()) for title in titles], home / "vault")
        written.touch()
    return app


def fragments(app: App, shortest: int, longest: int) -> list[str]:
    """Runs of characters from random places in the notes. They start and end anywhere, as a remembered scrap does."""
    chance, db, found = random.Random(shortest), app.indexer.store.db, dict[str, None]()
    doc_ids = db.column("SELECT id FROM docs ORDER BY path")
    while len(found) < WARM_UP + TIMED:
        text = db.value("SELECT text FROM texts WHERE id = ?", chance.choice(doc_ids))
        start, length = chance.randrange(len(text)), chance.randint(shortest, longest)
        if re.fullmatch(rf"\w.{{{length - 2}}}\w", piece := text[start : start + length]):
            found[piece] = None
    return list(found)


@contextmanager
def command(app: App) -> Iterator[Engine]:
    with subprocess.Popen(
        own_command("search", "-", "--json", "--mode", "keyword", "--limit", str(LIMIT)),
        env=os.environ | {"KBTRAY_HOME": str(app.vault.root.parent)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:

        def ask(query: str) -> None:
            process.stdin.write(f"{query}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().startswith(b"[{")

        yield ask


def medians(engines: list[Engine], queries: list[str]) -> list[float]:
    times: list[list[float]] = [[] for _ in engines]
    for first in range(0, len(queries), _TURN):
        for engine, taken in zip(engines, times, strict=True):
            for query in queries[first : first + _TURN]:
                start = time.perf_counter()
                engine(query)
                taken.append((time.perf_counter() - start) * 1000)
    return [statistics.median(taken[WARM_UP:]) for taken in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--notes", type=int, default=10_000)
    options = parser.parse_args()
    options.work = options.work.resolve()
    warnings.simplefilter("ignore")  # jieba's and Whoosh's, about their own old code
    print(f"{'vault':12}{'characters':12}{'kbtray (ms)':>12}{'FTS5 (ms)':>12}{'ratio':>8}")
    for name, app in (
        ("unique", open_unique_vault(options)),
        ("repeating", open_vault(options, options.notes)),
    ):
        build(app)
        rival = fts5(app, in_memory=True)
        read_into_memory(app)
        with command(app) as ask:
            for shortest, longest in LENGTHS:
                ours, theirs = medians([ask, rival], fragments(app, shortest, longest))
                print(
                    f"{name:12}{f'{shortest} to {longest}':12}{ours:12.2f}{theirs:12.2f}{theirs / ours:8.1f}"
                )


if __name__ == "__main__":
    main()
