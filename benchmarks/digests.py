"""Print a week's themes, or briefs on some topics, for someone to label. No language model is used.

    python -m benchmarks.digests themes DATA --work FOLDER [--week 1] [--model FOLDER] [--language zh]
    python -m benchmarks.digests briefs DATA --work FOLDER [--model FOLDER] TOPIC...
    python -m benchmarks.digests show DATA --work FOLDER [--week 1] [--model FOLDER]

The Chinese and the other pages of four sets in DATA/pages are each shuffled, by a hash of their names. A week has 60
pages, and no page is in two weeks. Weeks 1 to 3 are for tuning. Week 4, which has 21 Chinese pages, and week 5, which
has none, are for measuring. Briefs draw on all five. FOLDER keeps the vault and its vectors between runs, so give each
model its own.

A name is usable if a person could have put it over those notes, and it fits more than half of them.
A line of a brief is on its topic if it would be at home in an article on it.
"""

import argparse
import hashlib
import os
import re
import subprocess
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path

from benchmarks.saved_pages import Page, read_pages
from kbtray.app import App
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import Article
from kbtray.capture.pages.articles import draft_of
from kbtray.core.errors import KbtrayError
from kbtray.core.paths import Folders, own_command
from kbtray.index.semantic.records import is_chinese
from kbtray.recall.digests.templates import folder_of
from kbtray.recall.digests.writing import Digest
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
- {{ note.title[:80] }}
{% endfor %}
{% endfor %}
IN NO THEME: {{ others() | length }} of {{ count }}
{% for note in others() %}
- {{ note.title[:80] }}
{% endfor %}
"""


def save_weeks(app: App, data: Path) -> None:
    pages = [page for page in read_pages(data / "pages") if page.set_name in SETS]
    pages.sort(key=lambda page: hashlib.sha256(f"{page.set_name}/{page.id}".encode()).digest())
    chinese: list[tuple[Page, Article]] = []
    others: list[tuple[Page, Article]] = []
    for page in pages:
        with suppress(KbtrayError):
            article = extract(page.read(), page.url)
            if article.content_length >= 200 or article.short_by_nature:
                words = article.title + re.sub(r"\(http\S+", "", article.markdown)
                (chinese if is_chinese(words) else others).append((page, article))
    queues = iter(chinese), iter(others)
    for week, in_chinese in enumerate(CHINESE_BY_WEEK):
        chosen = islice(chain(islice(queues[0], in_chinese), queues[1]), A_WEEK)
        for place, (page, article) in enumerate(chosen):
            draft = draft_of(article, app.tokenizer, page.id)
            body = draft.body if len(draft.body) < LONGEST else draft.body[:LONGEST].rpartition("\n")[0]
            draft = Draft(draft.title, body or draft.body[:LONGEST], {**draft.fields, "source": page.url})
            when = FIRST_DAY + timedelta(weeks=week, days=place % 7)
            app.vault.create(origin_id("page", f"{page.set_name}/{page.id}"), "web", draft, when)


def digest(app: App, kind: str, subject: str) -> str:
    """Return the digest's text without its links' addresses, and leave no note of it."""
    try:
        note = Digest(app, app.indexer.searcher, kind, subject, datetime.now().astimezone()).write().note
    except KbtrayError as error:
        return str(error)
    (app.vault.root / note.path).unlink()
    return re.sub(r"\]\(\.\./[^()]+\)", "]", note.body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["themes", "briefs", "show"])
    parser.add_argument("data", type=Path)
    parser.add_argument("topics", nargs="*")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--week", type=int, nargs="+", default=[1])
    parser.add_argument("--model", type=Path, help="the folder of an embedding model")
    parser.add_argument("--language", default="en")
    options = parser.parse_intermixed_args()
    os.environ["KBTRAY_HOME"] = str(home := options.work.resolve())
    app = App(Folders.under(home))
    app.vault.layout.check()
    app.settings_file.set({"language": options.language, "reviews.weekly": False, "reviews.monthly": False})
    if not any(app.vault.root.glob("20*/*.md")):
        save_weeks(app, options.data)
    if options.model and not app.indexer.searcher.has_model:
        app.settings_file.set({"search.model": str(options.model.resolve())})
        subprocess.run(own_command("model", "install"), check=True, capture_output=True)
    subprocess.run(own_command("index"), check=True, capture_output=True)
    (folder_of(app.vault) / "themes.md").write_text(THEMES, "utf-8")
    weeks = [f"{FIRST_DAY + timedelta(weeks=week - 1):%G-W%V}" for week in options.week]
    kind = {"themes": "themes", "briefs": "brief", "show": "weekly"}[options.what]
    for subject in options.topics if kind == "brief" else weeks:
        print(f"===== {subject}\n{digest(app, kind, subject)}")


if __name__ == "__main__":
    main()
