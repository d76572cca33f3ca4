#!/usr/bin/env python3
"""Measure extraction: F1, code blocks kept intact, and CPU time.

    uv run --with jax --with optax benchmarks/extraction.py PAGES_FOLDER [--out FOLDER]

The shipped network is fitted to every labelled page, so its own F1 is in-sample. There are two estimates for other
pages. In one, hosts are split into folds, and each fold is read by a network fitted to the others. It leans high, since
the features and rules were written with these pages in view. The other reads the pages that were set aside.
"""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

import lxml.html
from markdown_it import MarkdownIt
from saved_pages import Page, Result, read_pages, run
from score_pages import score
from train_chooser import fit
from training_pages import Example, examples_of
from w3lib.encoding import html_to_unicode

from kbtray.capture.extraction.choosing import network

FOLDS = 5
UTF8 = lxml.html.HTMLParser(encoding="utf-8")
COLD_START = """
import gzip, sys, time
page = gzip.open(sys.argv[1]).read()
start = time.process_time()
from kbtray.capture.extraction import extract
extract(page, "")
print(time.process_time() - start)
"""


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


def read_unseen(pages: list[Page], examples: list[Example]) -> list[Result]:
    """Read pages with a network that was fitted to the examples from all other hosts."""
    hosts = {page.host_number for page in pages}
    weights = fit([example for example in examples if example.page.host_number not in hosts])
    with patch.object(network, "trained_weights", return_value=weights):
        return list(map(run, pages))


def report_unseen(pages: list[Page]) -> None:
    in_view = [page for page in pages if not page.is_set_aside]
    examples = list(examples_of(in_view))
    folds = ([page for page in in_view if page.host_number // 3 % FOLDS == fold] for fold in range(FOLDS))
    report_text("cross-validated by host", [each for fold in folds for each in read_unseen(fold, examples)])
    report_text("set aside", read_unseen([page for page in pages if page.is_set_aside], examples))


def report_text(heading: str, results: list[Result]) -> None:
    print(f"\n{heading}")
    labelled = [result for result in results if result.page.truth]
    groups = defaultdict(list)
    for each in labelled:
        figures = score(each.markdown, each.page.truth or "")
        groups[each.page.set_name].append(figures)
        if each.page.set_name == "wide":
            groups[f"wide, {each.page.kind}"].append(figures)
    for name, scores in sorted(groups.items()):
        precision, recall, f1 = map(fmean, zip(*scores, strict=True))
        print(
            f"  {name:16} {len(scores):3} pages  precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}"
        )


def report_code_and_time(results: list[Result]) -> None:
    print("\nall pages")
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
    parser.add_argument("--out", type=Path, help="write each note to OUT/<set>/<id>.md")
    args = parser.parse_args()
    pages = list(read_pages(args.pages))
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
    for result in results:
        if result.refusal:
            print(f"refused {result.page.set_name}/{result.page.id}: {result.refusal}")
    report_code_and_time(results)
    report_text("in-sample", results)
    report_unseen([page for page in pages if page.truth])


if __name__ == "__main__":
    main()
