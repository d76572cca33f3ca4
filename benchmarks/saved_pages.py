"""Reads sets of saved pages: one folder per set, each with `<id>.html.gz` files and a `truth.jsonl`."""

import gzip
import json
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kbtray.capture.extraction import extract
from kbtray.core.addresses import site_of
from kbtray.core.errors import KbtrayError


@dataclass(frozen=True)
class Page:
    set_name: str
    id: str
    url: str
    kind: str
    truth: str | None
    path: Path

    def read(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())

    @property
    def host_number(self) -> int:
        """A number that all pages of one site share, by which pages are set aside or split into folds."""
        return zlib.crc32((site_of(self.url) or self.id).encode())

    @property
    def is_set_aside(self) -> bool:
        """A third of the hosts in `wide` is only for the final measurement. Do not read these pages."""
        return self.set_name == "wide" and self.host_number % 3 == 0


@dataclass(frozen=True)
class Result:
    page: Page
    markdown: str
    seconds: float
    refusal: str = ""


def read_pages(folder: Path) -> Iterator[Page]:
    for truth in sorted(folder.glob("*/truth.jsonl")):
        for row in map(json.loads, truth.read_bytes().splitlines()):
            path = truth.parent / f"{row['id']}.html.gz"
            yield Page(truth.parent.name, row["id"], row["url"], row.get("kind", ""), row["text"], path)


def run(page: Page) -> Result:
    content = page.read()
    start = time.process_time()
    try:
        markdown = extract(content, page.url).markdown
    except KbtrayError as error:
        return Result(page, "", time.process_time() - start, error.code)
    return Result(page, markdown, time.process_time() - start)
