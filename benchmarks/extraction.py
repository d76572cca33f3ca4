#!/usr/bin/env python3
"""Measure extraction: F1, code blocks kept intact, and CPU time.

    extraction.py PAGES_FOLDER [--tuning-only] [--out FOLDER]

PAGES_FOLDER holds one folder per set, each with `<id>.html.gz` files and a `truth.jsonl`. A third of every set,
chosen by a hash of the id, is held out: no rule or weight may be fitted to it.
"""

import argparse
import gzip
import hashlib
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import lxml.html
from markdown_it import MarkdownIt
from score_pages import score
from w3lib.encoding import html_to_unicode

from kbtray.capture.extraction import extract
from kbtray.errors import KbtrayError

UTF8 = lxml.html.HTMLParser(encoding="utf-8")
COLD_START = """
import gzip, sys, time
page = gzip.open(sys.argv[1]).read()
start = time.process_time()
from kbtray.capture.extraction import extract
extract(page, "")
print(time.process_time() - start)
"""


@dataclass(frozen=True)
class Page:
    set_name: str
    id: str
    url: str
    kind: str
    truth: str | None
    path: Path

    @property
    def held_out(self) -> bool:
        return int(hashlib.sha256(self.id.encode()).hexdigest(), 16) % 3 == 0

    def read(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())


@dataclass(frozen=True)
class Result:
    page: Page
    markdown: str
    seconds: float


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
        print(f"refused {page.set_name}/{page.id}: {error.code}", file=sys.stderr)
        markdown = ""
    return Result(page, markdown, time.process_time() - start)


def lines_of(code: str) -> list[str]:
    return [" ".join(line.split()) for line in code.splitlines() if line.strip()]


def count_code(result: Result) -> tuple[int, int, int]:
    """How many <pre> blocks the page has, how many are intact, and how many of those name a language.

    Every block of the page counts, bar columns of line numbers. It is intact when one fence holds the same
    characters, white space aside, on at least as many lines. The page is read without kbtray's own clean-up.
    """
    fences = {
        "".join(token.content.split()): token
        for token in MarkdownIt().parse(result.markdown)
        if token.type == "fence"
    }
    root = lxml.html.document_fromstring(html_to_unicode("", result.page.read())[1].encode(), UTF8)
    blocks = intact = named = 0
    for pre in root.xpath("//pre[not(ancestor::pre)]"):
        for part in pre.xpath(".//button|.//style|.//script"):
            part.drop_tree()
        for line_break in pre.iter("br"):
            line_break.text = "\n"
        code = pre.text_content().replace("\u200b", "")
        if re.fullmatch(r"[\d\s]*", code):
            continue
        blocks += 1
        fence = fences.get("".join(code.split()))
        if fence and len(lines_of(fence.content)) >= len(lines_of(code)):
            intact += 1
            named += bool(fence.info)
    return blocks, intact, named


def report(part: str, results: list[Result]) -> None:
    print(f"\n{part}")
    labelled = [result for result in results if result.page.truth is not None]
    for name in sorted({result.page.set_name for result in labelled}):
        scores = [
            score(each.markdown, each.page.truth or "") for each in labelled if each.page.set_name == name
        ]
        precision, recall, f1 = map(fmean, zip(*scores, strict=True))
        print(
            f"  {name:9} {len(scores):3} pages  precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}"
        )
    counts = [count_code(result) for result in results if result.page.kind == "documentation"]
    blocks, intact, named = (sum(count[column] for count in counts) for column in range(3))
    if blocks:
        print(
            f"  code      {intact} of {blocks} blocks intact ({intact / blocks:.1%}), {named} with a language"
        )
    times = sorted(result.seconds * 1000 for result in results)
    p95 = times[len(times) * 95 // 100]
    print(f"  CPU       median {median(times):.0f} ms  p95 {p95:.0f} ms  most {times[-1]:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure extraction on saved pages.")
    parser.add_argument("pages", type=Path)
    parser.add_argument("--tuning-only", action="store_true", help="leave the held-out third unread")
    parser.add_argument("--out", type=Path, help="write each note to OUT/<set>/<id>.md")
    args = parser.parse_args()
    pages = [page for page in read_pages(args.pages) if not (args.tuning_only and page.held_out)]
    if not pages:
        parser.error("no set with a truth.jsonl in that folder")
    cold = subprocess.run([sys.executable, "-c", COLD_START, pages[0].path], capture_output=True, check=True)
    print(f"imports and first page: {float(cold.stdout) * 1000:.0f} ms of CPU")
    run(pages[0])
    results = [run(page) for page in pages]
    for result in results if args.out else ():
        path = args.out / result.page.set_name / f"{result.page.id}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(result.markdown, "utf-8")
    report("tuning part", [result for result in results if not result.page.held_out])
    if not args.tuning_only:
        report("held-out part", [result for result in results if result.page.held_out])
        report("all pages", results)


if __name__ == "__main__":
    main()
