"""What the library window waits for, without the window: lists, counts, and the index after many notes are marked.

    python -m benchmarks.listing_speed DATA_FOLDER [--work FOLDER] [--notes 10000]

It uses the vaults of `benchmarks.search_speed`, and undoes its edits. Times are CPU time.
"""

import argparse
import random
import statistics
import time
import warnings
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from pathlib import Path

from benchmarks.corpus import WORK, real_questions
from benchmarks.search_speed import build, open_vault, read_into_memory
from kbtray.app import App
from kbtray.index.search.results import Order
from kbtray.recall.notes import never_opened_paths
from kbtray.recall.triage import merges
from kbtray.vault.edits import annotate

SCREENFUL, MANY = 20, 500
ENTRIES = ["", "is:unread", "is:starred", "after:2026-06", 'tag:"法律"', "site:zhihu.com", "type:web"]


def took(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return (time.thread_time() - start) * 1000


def report(label: str, times: Iterable[float]) -> None:
    first, *others = times = list(times)
    if others:
        high = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(f"  {label:44} median {statistics.median(times):6.1f} ms   p95 {high:6.1f} ms", flush=True)
    else:
        print(f"  {label:44} {first:8.0f} ms", flush=True)


def screenful(app: App, query: str, order: Order = Order.BEST) -> None:
    listing = app.indexer.searcher.listing(query, order)
    app.indexer.searcher.rows(listing, listing.keys[:SCREENFUL])


def after_edits(app: App, paths: list[str], work: Callable[[int], object]) -> Iterable[float]:
    """Time the work as the first action after a note has been tagged, or untagged again."""
    for number, path in enumerate(paths):
        for change in ({"tags": ["试验"]}, {"untags": ["试验"]}):
            annotate(app.vault, path, **change)
            app.indexer.refresh([path])
            yield took(partial(work, number))
        app.indexer.merge()


def time_lists(app: App, questions: list[str], paths: list[str]) -> None:
    searcher = app.indexer.searcher
    report("the first list, from cold", [took(partial(screenful, app, ""))])
    report("the first counts", [took(searcher.counts)])
    report("the first list in each order", (took(partial(screenful, app, "", order)) for order in Order))
    clicks = [(query, order) for query in ENTRIES for order in Order]
    report("a click in the sidebar", (took(partial(screenful, app, *click)) for click in clicks))
    searcher.warm_up()
    typed = [text[:end] for text in questions for end in range(1, len(text) + 1)]
    for order in (Order.BEST, Order.NEWEST, Order.TITLE):
        report(f"a keystroke, {order} first", (took(partial(screenful, app, text, order)) for text in typed))
    report(
        "a click after an edit",
        after_edits(app, paths, lambda n: screenful(app, *clicks[n * 5 % len(clicks)])),
    )
    report("a keystroke after an edit", after_edits(app, paths, lambda n: screenful(app, typed[n * 7])))
    report("counts after an edit", after_edits(app, paths, lambda _: searcher.counts()))
    newest = datetime.fromtimestamp(searcher.recent(1).hits[0].time).astimezone()
    report("the notes never opened", [took(partial(never_opened_paths, app, newest))])
    for label in ("near-duplicates", "near-duplicates again"):
        report(label, [took(partial(merges.suggestions, app, searcher))])


def time_marking(app: App, paths: list[str]) -> None:
    for label, change, undoing in (
        ("read", {"read": True}, {"read": False}),
        ("tagged", {"tags": ["试验"]}, {"untags": ["试验"]}),
    ):
        for path in paths:
            annotate(app.vault, path, **change)
        report(
            f"{len(paths)} notes {label}, until listed",
            [took(partial(app.indexer.refresh, paths, 1_500_000))],
        )
        for path in paths:
            annotate(app.vault, path, **undoing)
        app.indexer.refresh(paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--notes", type=int, default=10_000)
    options = parser.parse_args()
    options.work = options.work.resolve()
    warnings.simplefilter("ignore")  # jieba's and Whoosh's, about their own old code
    build(built := open_vault(options, options.notes))
    read_into_memory(built)
    chance = random.Random(2)
    paths = chance.sample(sorted(built.indexer.store.stamps()), MANY)
    app = open_vault(options, options.notes)
    print(f"Listing {options.notes:,} notes, with {SCREENFUL} rows")
    time_lists(app, chance.sample(real_questions(options.data), 15), paths[:10])
    time_marking(app, paths)


if __name__ == "__main__":
    main()
