#!/usr/bin/env python3
"""CPU time from a saved page to Markdown, for kbtray and other clippers, page by page in one run.

npm install --prefix NODE_FOLDER defuddle @mozilla/readability jsdom linkedom turndown
uv run --with trafilatura benchmarks/rivals.py PAGES_FOLDER NODE_FOLDER [--every N]
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import trafilatura
from saved_pages import Page, read_pages, run
from w3lib.encoding import html_to_unicode

IN_NODE = ("defuddle", "readability-linkedom", "readability-jsdom")
WARM_UP = 10  # pages, for imports and for JavaScript's compiler


def time_trafilatura(page: Page) -> float:
    content, start = page.read(), time.process_time()
    trafilatura.extract(content, output_format="markdown", include_links=True, include_images=True)
    return time.process_time() - start


def in_node(stack: ExitStack, folder: Path, name: str) -> Callable[[Page], float]:
    command = ["node", str(Path(__file__).with_suffix(".mjs")), str(folder), name]
    node = stack.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    )

    def measure(page: Page) -> float:
        request = {"html": html_to_unicode("", page.read())[1], "url": page.url}
        print(json.dumps(request), file=node.stdin, flush=True)
        return float(node.stdout.readline())

    return measure


def main() -> None:
    parser = argparse.ArgumentParser(description="Time extraction against other clippers.")
    parser.add_argument("pages", type=Path)
    parser.add_argument("node_folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth page")
    args = parser.parse_args()
    pages = [page for page in read_pages(args.pages) if page.truth][:: args.every]
    with ExitStack() as stack:
        clippers = {"kbtray": lambda page: run(page).seconds, "trafilatura": time_trafilatura}
        clippers |= {name: in_node(stack, args.node_folder, name) for name in IN_NODE}
        rows = [[measure(page) for measure in clippers.values()] for page in pages[-WARM_UP:] + pages]
    print(f"{len(pages)} pages")
    for name, times in zip(clippers, zip(*rows[-len(pages) :], strict=True), strict=True):
        print(f"{name:21} median {median(times) * 1000:4.0f} ms  all {sum(times):5.1f} s")


if __name__ == "__main__":
    main()
