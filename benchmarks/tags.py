"""Prints the keywords, suggested tags and summaries of 60 real pages, and counts the usable tags.

    python benchmarks/tags.py DATA [--work FOLDER] [--tagged] [--model FOLDER] [--others]

DATA holds `pages/`. The pages are ordered by a hash of their names, and the first 25 in Chinese and the first 35 in
other languages are set aside. The rules were developed on the others, which `--others` prints.
`tags_usable.toml` lists the tags that a model has judged usable. Any other counts as unusable, and is shown with a `?`.

With `--tagged`, the vault also holds the other pages, with the tags of `tags_given.toml`. By chance, a third of them
are tagged 待读 and a tenth 给小王, which say nothing of a subject. They are cut short, so that they are quick to embed.
"""

import argparse
import hashlib
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
import tomllib
from pathlib import Path

from corpus import WORK
from saved_pages import read_pages

from kbtray.app import App
from kbtray.capture.extraction import extract
from kbtray.capture.pages.articles import is_short
from kbtray.core.errors import KbtrayError
from kbtray.core.paths import Folders, own_command
from kbtray.index.semantic.records import is_chinese
from kbtray.jobs.kinds import NoPayload
from kbtray.recall.summaries.summarising import summarise
from kbtray.text.keywords import keywords
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Draft, Note

SETS = ("zh", "articles", "mixed", "sites")
SET_ASIDE = {True: 25, False: 35}  # by whether a page is in Chinese
NO_SUBJECT = {"待读": 0.33, "给小王": 0.1}
KEPT_OF_OTHERS = 4_000


def extracted(data: Path, work: Path) -> list[dict]:
    """The pages that give a complete note, in the order of their names' hashes. They are extracted only once."""
    file = work / "tag-pages.json"
    if not file.exists():
        pages = []
        for page in (page for page in read_pages(data / "pages") if page.set_name in SETS):
            try:
                article = extract(page.read(), page.url)
            except KbtrayError:
                continue
            if not is_short(article):
                name = f"{page.set_name}/{page.id}"
                pages.append({"name": name, "title": article.title, "markdown": article.markdown})
        work.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(pages))
    pages = json.loads(file.read_text())
    return sorted(pages, key=lambda page: hashlib.sha256(page["name"].encode()).digest())


def split(pages: list[dict]) -> tuple[list[dict], list[dict]]:
    aside = []
    for chinese, count in SET_ASIDE.items():
        aside += [page for page in pages if is_chinese(page["markdown"][:4000]) == chinese][:count]
    return aside, [page for page in pages if page not in aside]


def save(app: App, page: dict, tags: list[str], most: int | None = None) -> Note:
    title, body = page["title"] or page["name"], page["markdown"][:most]
    fields = {"keywords": keywords(app.tokenizer, page["title"], body), "tags": tags, "via": "cli"}
    return app.vault.create(origin_id("page", page["name"]), "web", Draft(title, body, fields))


def save_tagged(app: App, pages: list[dict]) -> None:
    given = tomllib.loads(Path(__file__).with_name("tags_given.toml").read_text("utf-8"))
    chance = random.Random(1)
    for page in pages:
        tags = [tag for tag, ids in given.items() if page["name"].partition("/")[2] in ids.split()]
        tags += [tag for tag, share in NO_SUBJECT.items() if chance.random() < share]
        save(app, page, tags, KEPT_OF_OTHERS)


def index(app: App, model: Path | None) -> None:
    subprocess.run(own_command("index"), check=True, capture_output=True)
    if model:
        app.settings_file.set({"search.model": str(model.resolve())})
        for command in (("model", "install"), ("index",)):
            subprocess.run(own_command(*command), check=True, capture_output=True)


def report(app: App, pages: list[dict], notes: list[Note]) -> None:
    usable = tomllib.loads(Path(__file__).with_name("tags_usable.toml").read_text("utf-8"))
    keyword_times, job_times, done, verdicts = [], [], [], []
    for number, (page, note) in enumerate(zip(pages, notes, strict=True), 1):
        started = time.process_time()
        keywords(app.tokenizer, page["title"], page["markdown"])
        keyword_times.append((middle := time.process_time()) - started)
        summarise(app, note.id, NoPayload())
        job_times.append(time.process_time() - middle)
        done.append(written := app.vault.read(note.path))
        tags = {tag: tag in usable.get(page["name"], "").split() for tag in written.items("suggested_tags")}
        verdicts.append(list(tags.values()))
        print(f"{number}. {page['name']} {page['title'][:90]}")
        print(f"   keywords: {' / '.join(written.items('keywords'))}")
        print(f"   tags: {' '.join(tag if is_usable else f'{tag}?' for tag, is_usable in tags.items())}")
        print(f"   summary: {written.get('summary')}")
    for key in ("keywords", "suggested_tags", "summary"):
        print(f"{key}: {sum(bool(note.get(key)) for note in done)} of {len(done)} pages")
    print(
        f"usable: {sum(map(sum, verdicts))} of {sum(map(len, verdicts))} tags, on {sum(map(any, verdicts))} pages"
    )
    for name, times in (("keywords", keyword_times), ("summary and tags", job_times)):
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"CPU for {name}: median {1000 * median:.0f} ms, p95 {1000 * slow:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--model", type=Path, help="the folder of a search model")
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--tagged", action="store_true")
    group.add_argument("--others", action="store_true")
    options = parser.parse_args()
    aside, others = split(extracted(options.data, options.work))
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        os.environ["KBTRAY_HOME"] = str(home := Path(folder).resolve())
        app = App(Folders.under(home))
        app.vault.layout.check()
        if options.tagged:
            save_tagged(app, others)
        pages = others if options.others else aside
        notes = [save(app, page, []) for page in pages]
        index(app, options.model)
        report(app, pages, notes)


if __name__ == "__main__":
    main()
