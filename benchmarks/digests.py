"""Print a week's themes, or briefs on some topics, for someone to label. No language model is used.

    python -m benchmarks.digests themes DATA --work FOLDER [--part test] [--week 1] [--model FOLDER] [--out FILE]
    python -m benchmarks.digests briefs DATA --work FOLDER [--model FOLDER] TOPIC...
    python -m benchmarks.digests show DATA --work FOLDER [--week 1] [--model FOLDER] [--language zh]

A week has 60 pages, from a part that `benchmarks.page_notes` describes. `test` makes one week. `older`, the default,
makes five, of which the fourth has 21 Chinese pages and the fifth none. Briefs draw on all the weeks. FOLDER keeps the
vault and its vectors between runs, so give each part and model its own.

`--out` writes the themes for `benchmarks.labels` instead of printing them.
A line of a brief is on its topic if it would be at home in an article on it.
"""

import argparse
import hashlib
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

from benchmarks.labels import Item, write_run
from benchmarks.page_notes import PARTS, PageNote, parts
from benchmarks.saved_pages import read_pages
from kbtray.app import App
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import Article
from kbtray.capture.pages.articles import draft_of
from kbtray.core.errors import KbtrayError
from kbtray.core.paths import Folders, own_command
from kbtray.index.semantic.records import is_chinese
from kbtray.recall.digests.templates import folder_of
from kbtray.recall.digests.writing import Digest
from kbtray.text.keywords import keywords
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Draft

SETS = ("articles", "mixed", "sites", "zh")
A_WEEK, CHINESE_BY_WEEK = 60, (12, 12, 12, 21, 0)
LONGEST = 6_000  # characters of Markdown, so that embedding takes minutes
FIRST_DAY = datetime.fromisoformat("2026-03-02T12:00+08:00")
THEMES = """---
about: week
---
{% for theme in themes() %}
{{ theme.name }}
{% for note in theme.notes %}
- {{ note.link }}
{% endfor %}
{% endfor %}
IN NO THEME: {{ others() | length }} of {{ count }}
{% for note in others() %}
- {{ note.link }}
{% endfor %}
"""


def older_pages(data: Path) -> Iterator[tuple[PageNote, Article]]:
    """Yield the pages of five weeks. The Chinese and the other pages are each shuffled, by a hash of their names."""
    pages = [page for page in read_pages(data / "pages") if page.set_name in SETS]
    pages.sort(key=lambda page: hashlib.sha256(f"{page.set_name}/{page.id}".encode()).digest())
    chinese: list[tuple[PageNote, Article]] = []
    others: list[tuple[PageNote, Article]] = []
    for page in pages:
        with suppress(KbtrayError):
            article = extract(page.read(), page.url)
            if article.content_length >= 200 or article.short_by_nature:
                words = article.title + re.sub(r"\(http\S+", "", article.markdown)
                note = PageNote(f"{page.set_name}/{page.id}", page.url, article.title, article.markdown)
                (chinese if is_chinese(words) else others).append((note, article))
    queues = iter(chinese), iter(others)
    for in_chinese in CHINESE_BY_WEEK:
        yield from islice(chain(islice(queues[0], in_chinese), queues[1]), A_WEEK)


def drafts(app: App, data: Path, work: Path, part: str) -> Iterator[tuple[PageNote, Draft]]:
    if part == "older":
        for page, article in older_pages(data):
            yield page, draft_of(article, app.tokenizer, page.name.partition("/")[2])
        return
    for page in parts(data, work)[part]:
        fields = {"keywords": keywords(app.tokenizer, page.title, page.markdown)}
        yield page, Draft(page.title or page.name, page.markdown, fields)


def save_weeks(app: App, pages: Iterable[tuple[PageNote, Draft]]) -> None:
    for place, (page, draft) in enumerate(pages):
        body = draft.body if len(draft.body) < LONGEST else draft.body[:LONGEST].rpartition("\n")[0]
        cut = Draft(draft.title, body or draft.body[:LONGEST], {**draft.fields, "source": page.url})
        when = FIRST_DAY + timedelta(weeks=place // A_WEEK, days=place % A_WEEK % 7)
        app.vault.create(origin_id("page", page.name), "web", cut, when)


def themes_in(app: App, text: str) -> Iterator[Item]:
    """Yield the themes of a digest that was made with `THEMES`."""
    for name, lines in re.findall(r"^(.+)\n((?:- .*\n)+)", text.partition("IN NO THEME")[0], re.MULTILINE):
        notes = [app.vault.read(unquote(path)) for path in sorted(re.findall(r"\]\(\.\./([^()]+)\)", lines))]
        shown = (PageNote(note.id, "", note.title, note.body).description(110) for note in notes)
        yield Item("theme", name, [note.id for note in notes], "\n".join(shown))


def digest(app: App, kind: str, subject: str) -> str:
    """Return the digest's text, and leave no note of it."""
    try:
        note = Digest(app, app.indexer.searcher, kind, subject, datetime.now().astimezone()).write().note
    except KbtrayError as error:
        return str(error)
    (app.vault.root / note.path).unlink()
    return note.body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["themes", "briefs", "show"])
    parser.add_argument("data", type=Path)
    parser.add_argument("topics", nargs="*")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--part", choices=PARTS, default="older")
    parser.add_argument("--out", type=Path)
    parser.add_argument("--week", type=int, nargs="+", default=[1])
    parser.add_argument("--model", type=Path, help="the folder of an embedding model")
    parser.add_argument("--language", default="en")
    options = parser.parse_intermixed_args()
    os.environ["KBTRAY_HOME"] = str(home := options.work.resolve())
    app = App(Folders.under(home))
    app.vault.layout.check()
    app.settings_file.set({"language": options.language, "reviews.weekly": False, "reviews.monthly": False})
    if not any(app.vault.root.glob("20*/*.md")):
        save_weeks(app, drafts(app, options.data, home, options.part))
    if options.model and not app.indexer.searcher.has_model:
        app.settings_file.set({"search.model": str(options.model.resolve())})
        subprocess.run(own_command("model", "install"), check=True, capture_output=True)
    subprocess.run(own_command("index"), check=True, capture_output=True)
    (folder_of(app.vault) / "themes.md").write_text(THEMES, "utf-8")
    weeks = [f"{FIRST_DAY + timedelta(weeks=week - 1):%G-W%V}" for week in options.week]
    kind = {"themes": "themes", "briefs": "brief", "show": "weekly"}[options.what]
    texts = {
        subject: digest(app, kind, subject) for subject in (options.topics if kind == "brief" else weeks)
    }
    if options.out:
        write_run(options.out, [theme for text in texts.values() for theme in themes_in(app, text)])
        return
    for subject, text in texts.items():
        print(f"===== {subject}", re.sub(r"\]\(\.\./[^()]+\)", "]", text), sep="\n")


if __name__ == "__main__":
    main()
