"""The document mirror: real documents, and a large wiki on the fake server with its rate limits on.

    python -m benchmarks.feishu_mirror samples FOLDER    # saved replies of the list-blocks API, as *.json
    python -m benchmarks.feishu_mirror wiki [--documents 500] [--children 10] [--kill]

Each exits with 1 if a target is missed. No address in a sample is opened.
"""

import argparse
import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import psutil
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.blocks import TYPES, bullet, code, heading, run, table, text, todo
from tests.support.fake_feishu.cloud import Cloud
from tests.support.feishu_mirror import connect
from tests.support.instance import Instance, wait_for

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
KEYS = {number: key for key, number in TYPES.items()}
WORDS = [
    "知识", "检索", "文档", "会议", "计划", "发布", "质量", "用户",
    "数据", "模型", "评审", "风险", "预算", "接口", "index", "review", "release",
]  # fmt: skip


def expected_of(items):
    """The text runs, formulas, addresses and kinds of block in reading order, found without the mirror's code."""
    by_id = {item["block_id"]: item for item in items}
    runs, formulas, addresses, kinds = [], [], [], Counter()
    waiting = items[0]["children"][::-1]
    while waiting:
        item = by_id[waiting.pop()]
        waiting += item.get("children", [])[::-1]
        key = KEYS[item["block_type"]]
        kinds[key.rstrip("123456789")] += 1
        for element in item.get(key, {}).get("elements", ()):
            for kind, fields in element.items():
                content = (fields.get("content") or fields.get("title") or "").strip()
                (formulas if kind == "equation" else runs).append(content)
                url = fields.get("text_element_style", {}).get("link", {}).get("url")
                addresses += [unquote(url)] if url else [fields["url"]] if kind == "mention_doc" else []
        if key == "iframe":
            addresses.append(unquote(item[key]["component"]["url"]))
    return list(filter(None, runs)), formulas, addresses, kinds


def found_in_order(pieces, whole):
    count = place = 0
    for piece in pieces:
        if (found := whole.find(piece, place)) >= 0:
            count, place = count + 1, found + len(piece)
    return count


def check_samples(kb, cloud, arguments):
    results = []
    for file in sorted(arguments.folder.glob("*.json")):
        saved = json.loads(file.read_bytes())
        items = saved.get("blocks") or saved["data"]["items"]
        document = cloud.add("docx", file.stem, id=items[0]["block_id"], content=items)
        kb.run("feishu", "sync", document.url)
        (note,) = [note for note in kb.notes() if note.get("doc_id") == document.id]
        page = BeautifulSoup(PARSER.render(note.body), "html.parser")
        runs, formulas, addresses, kinds = expected_of(items)
        links = "".join(f"<{unquote(link['href'])}>" for link in page("a"))
        # Neighbouring runs of one link are written as one link.
        wanted = [
            f"<{unquote(a)}>" for a, before in zip(addresses, [None, *addresses], strict=False) if a != before
        ]
        checks = {
            "runs": (
                found_in_order(["".join(r.split()) for r in runs], "".join(page.text.split())),
                len(runs),
            ),
            # CommonMark has no math, and would take TeX's backslashes for escapes.
            "formulas": (found_in_order(formulas, note.body), len(formulas)),
            "addresses": (found_in_order(wanted, links), len(wanted)),
            "headings": (len(page.select("h1, h2, h3, h4, h5, h6")), kinds["heading"]),
            "items": (len(page("li")), kinds["bullet"] + kinds["ordered"] + kinds["todo"]),
            "code": (len(page("pre")), kinds["code"]),
            "quotes": (len(page("blockquote")), kinds["quote"] + kinds["quote_container"] + kinds["callout"]),
            "cells": (len(page(["th", "td"])), kinds["table_cell"]),
            "dividers": (len(page("hr")), kinds["divider"]),
        }
        print(file.name, *(f"{name} {found}/{count}" for name, (found, count) in checks.items()), sep="  ")
        results += [found == count for found, count in checks.values()]
    return bool(results) and all(results)


def build_wiki(cloud, count, children=10):
    """About 60 blocks and 2,500 characters to a page, so many pages under each parent, and links between them."""
    dice, space = random.Random(1), cloud.space("Handbook")

    def sentence(words):
        return "".join(dice.choices(WORDS, k=words)) + "。"

    pages = []
    for number in range(count):
        parent = pages[number // children - 1] if number >= children else space
        pages.append(cloud.add("docx", f"{sentence(2)}{number}", parent))
    for page in pages:
        blocks = [code("print(1)", language=49), table([[sentence(1)] * 3] * 3)]
        for _ in range(5):
            link = run(sentence(1), link=dice.choice(pages).url, bold=True)
            blocks += [heading(2, sentence(2)), *(text(sentence(40)) for _ in range(4)), text(link)]
            blocks += [bullet(sentence(5), children=[todo(sentence(4))])]
        modified = page.modified
        page.edit(*blocks)
        page.modified = modified
    return space, pages


def timed(kb, *arguments):
    """Seconds on the clock, and of CPU."""
    start, before = time.monotonic(), sum(psutil.Process().cpu_times()[2:4])
    kb.run("feishu", *arguments)
    return time.monotonic() - start, sum(psutil.Process().cpu_times()[2:4]) - before


def check_wiki(kb, cloud, arguments):
    fake, count, met = cloud.fake, arguments.documents, []
    space, pages = build_wiki(cloud, count, arguments.children)

    def report(name, figures, is_met):
        print(f"{name}: {figures}" + ("" if is_met else "  MISSED"), flush=True)
        met.append(is_met)

    def stamps():
        files = [*kb.vault.rglob("*"), *kb.folders.data.glob("mirror/*/raw/*/*")]
        return {file: file.stat().st_mtime_ns for file in files if file.is_file()}

    start = time.monotonic()
    if arguments.kill:
        for share in (0.2, 0.5, 0.8):
            process = kb.start("feishu", "sync", space.url, stderr=subprocess.DEVNULL)
            wait_for(lambda share=share: len(fake.calls_to("list_blocks")) >= count * share, seconds=count)
            process.kill()
            process.wait()
    _, cpu = timed(kb, "sync", space.url)
    seconds, refused = time.monotonic() - start, sum(call.code == 99991400 for call in fake.calls)
    # Each document needs one call for its blocks, at five a second. Listing has a limit of its own.
    parents = len({page.parent for page in pages})
    allowed = max(count / 5, (math.ceil(parents / 100) - 1) * 60)
    figures = f"{seconds:.0f} s, {seconds / allowed:.2f} times the {allowed:.0f} s that the limits allow"
    figures += f"; {fake.quota.used} calls, {refused} throttled; {len(kb.notes())} notes"
    if arguments.kill:
        report("sync, killed three times", figures, len(kb.notes()) == count)
    else:
        report(
            "first sync", f"{figures}; CPU {cpu:.0f} s", seconds <= 1.5 * allowed and len(kb.notes()) == count
        )
    remote = sum("](https://" in note.body for note in kb.notes() if f"]({note.source})" not in note.body)
    report("notes with a link that is not local", remote, not remote)
    report("verify", f"{timed(kb, 'verify')[0]:.1f} s, passed", True)

    before, calls = stamps(), len(fake.calls)
    seconds, _ = timed(kb, "sync", space.url)
    blocks = sum(call.route == "list_blocks" for call in fake.calls[calls:])
    written = len(stamps().items() - before.items())
    figures = (
        f"{seconds:.1f} s, {len(fake.calls) - calls} calls, {blocks} for blocks, {written} files written"
    )
    report("second sync", figures, not blocks and not written)

    exports = (["export", kb.home / form, "--format", form] for form in ("markdown", "text", "json"))
    for command in (["stats"], ["stats", WORDS[0]], ["audit", "--format", "csv"], *exports):
        seconds, cpu = timed(kb, *command)
        print(
            f"{command[0]} {command[-1] * (len(command) > 1)}: {seconds:.1f} s, CPU {cpu:.1f} s", flush=True
        )

    texts, calls = [note.text for note in kb.notes()], len(fake.calls)
    for name in ("replay", "replay without notes or tables"):
        seconds, cpu = timed(kb, "replay")
        is_same = [note.text for note in kb.notes()] == texts and len(fake.calls) == calls
        report(
            name,
            f"{seconds:.1f} s, CPU {cpu:.1f} s, same notes and no call: {is_same}",
            is_same and seconds < 10,
        )
        shutil.rmtree(kb.vault / "feishu")
        for file in kb.folders.data.glob("mirror/*/documents.sqlite*"):
            file.unlink()
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    samples, wiki = commands.add_parser("samples"), commands.add_parser("wiki")
    samples.add_argument("folder", type=Path)
    samples.set_defaults(check=check_samples)
    wiki.add_argument("--documents", type=int, default=500)
    wiki.add_argument("--children", type=int, default=10, help="of each parent")
    wiki.add_argument("--kill", action="store_true", help="kill the first sync three times")
    wiki.set_defaults(check=check_wiki)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, FakeFeishu() as fake:
        connect(kb := Instance(Path(home)), fake)
        try:
            sys.exit(0 if arguments.check(kb, Cloud(fake), arguments) else 1)
        finally:
            kb.close()


if __name__ == "__main__":
    main()
