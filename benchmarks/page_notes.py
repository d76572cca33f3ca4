"""Makes notes of the saved pages, and splits them into the parts on which tags, summaries and themes are judged.

`test` is 60 pages of the set `wide` whose notes have at least 1,000 characters. Those pages are ordered by a hash of
their hosts, and the first 60 are taken. `development` is the rest of them, less any that share a host with the test.
`older` is the other sets, which hold the pages in Chinese. The rules were tuned on every part but `test`.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.saved_pages import read_pages
from kbtray.capture.extraction import extract
from kbtray.capture.pages.articles import is_short
from kbtray.core.addresses import host_of
from kbtray.core.errors import KbtrayError
from kbtray.text.markdown import prose

PARTS = ("test", "development", "older")
TEST_PAGES, SHORTEST = 60, 1_000


class PageNote(NamedTuple):
    name: str  # the set and the page's id
    url: str
    title: str
    markdown: str

    @property
    def host(self) -> str:
        return host_of(self.url).removeprefix("www.")

    def description(self, length: int) -> str:
        """Return the title and so much of the opening, for whoever judges what was made of the page."""
        return f"{self.title} | {' '.join(prose(self.markdown[:20_000]).split())[:length]}"


def parts(data: Path, work: Path) -> dict[str, list[PageNote]]:
    pages = sorted(_extracted(data, work), key=lambda page: _hashed(page.name))
    wide = [page for page in pages if page.name.startswith("wide/") and len(page.markdown) >= SHORTEST]
    test = sorted(wide, key=lambda page: _hashed(page.host))[:TEST_PAGES]
    hosts = {page.host for page in test}
    return {
        "test": test,
        "development": [page for page in wide if page.host not in hosts],
        "older": [page for page in pages if not page.name.startswith("wide/")],
    }


def _hashed(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _extracted(data: Path, work: Path) -> list[PageNote]:
    """Return the pages that give a complete note. They are extracted once, so that two versions get the same notes."""
    file = work / "page-notes.json"
    if not file.exists():
        pages = []
        for page in read_pages(data / "pages"):
            with suppress(KbtrayError):
                if not is_short(article := extract(page.read(), page.url)):
                    pages.append((f"{page.set_name}/{page.id}", page.url, article.title, article.markdown))
        work.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(pages))
    return [PageNote(*page) for page in json.loads(file.read_text())]
