"""Gives real pages their suggested tags and summaries, for `benchmarks.labels` to have them judged.

    python -m benchmarks.tags DATA [--work FOLDER] [--part test] [--tagged] [--model FOLDER] [--out FILE]

DATA holds `pages/`, and `benchmarks.page_notes` says how they are split. Without `--out`, the results are printed.

With `--tagged`, the vault also holds the older pages that `tags_given.toml` has tags for. By chance, a third of them
are also tagged 待读 and a tenth 给小王, which say nothing of a subject. They are cut short, to be quick to embed.
"""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import WORK
from benchmarks.labels import Item, show, write_run
from benchmarks.page_notes import PARTS, PageNote, parts
from kbtray.app import App
from kbtray.core.paths import Folders, own_command
from kbtray.jobs.kinds import NoPayload
from kbtray.recall.summaries.summarising import summarise
from kbtray.text.keywords import keywords
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Draft, Note

NO_SUBJECT = {"待读": 0.33, "给小王": 0.1}
KEPT_OF_TAGGED = 4_000


def save(app: App, page: PageNote, tags: list[str], most: int | None = None) -> Note:
    title, body = page.title or page.name, page.markdown[:most]
    fields = {"keywords": keywords(app.tokenizer, page.title, body), "tags": tags, "via": "cli"}
    return app.vault.create(origin_id("page", page.name), "web", Draft(title, body, fields))


def save_tagged(app: App, pages: list[PageNote]) -> None:
    given = tomllib.loads(Path(__file__).with_name("tags_given.toml").read_text("utf-8"))
    chance = random.Random(1)
    for page in pages:
        if tags := [tag for tag, ids in given.items() if page.name.partition("/")[2] in ids.split()]:
            tags += [tag for tag, share in NO_SUBJECT.items() if chance.random() < share]
            save(app, page, tags, KEPT_OF_TAGGED)


def index(app: App, model: Path | None) -> None:
    subprocess.run(own_command("index"), check=True, capture_output=True)
    if model:
        app.settings_file.set({"search.model": str(model.resolve())})
        for command in (("model", "install"), ("index",)):
            subprocess.run(own_command(*command), check=True, capture_output=True)


def results(app: App, pages: list[PageNote], notes: list[Note]) -> Iterator[Item]:
    times = []
    for page, note in zip(pages, notes, strict=True):
        started = time.process_time()
        summarise(app, note.id, NoPayload())
        times.append(time.process_time() - started)
        written = app.vault.read(note.path)
        for tag in written.items("suggested_tags"):
            yield Item("tag", tag, [page.name], page.description(400))
        if summary := written.get("summary"):
            yield Item("summary", summary, [page.name], page.description(400))
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"CPU for a summary and tags: median {1000 * median:.0f} ms, p95 {1000 * slow:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--part", choices=PARTS, default="test")
    parser.add_argument("--tagged", action="store_true")
    parser.add_argument("--model", type=Path, help="the folder of a search model")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    if options.tagged and options.part == "older":
        parser.error("the older pages are the ones that --tagged adds")
    pages = parts(options.data, options.work)
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        os.environ["KBTRAY_HOME"] = str(home := Path(folder).resolve())
        app = App(Folders.under(home))
        app.vault.layout.check()
        app.settings_file.set({"language": "en"})
        if options.tagged:
            save_tagged(app, pages["older"])
        notes = [save(app, page, []) for page in pages[options.part]]
        index(app, options.model)
        items = list(results(app, pages[options.part], notes))
    if options.out:
        write_run(options.out, items)
    else:
        show(items)


if __name__ == "__main__":
    main()
