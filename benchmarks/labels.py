"""Has the tags, summaries and theme names of several runs labelled blind, and then counts the usable ones.

    python -m benchmarks.labels RUN...

Each RUN is a file that `benchmarks.tags` or `benchmarks.digests` wrote with `--out`. What `labels.toml` lacks is
printed in the order of its hashes, with no sign of the run that made it. The counts follow only once all is judged.

- A tag is usable if it names what the page is mainly about or its field, is whole, and can be understood away from it.
- A summary is usable if it states a main point of the page, and can be read with the title alone.
- A theme's name is usable if a person could have put it over those notes, and it fits more than half of them.
"""

import argparse
import hashlib
import itertools
import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Item(NamedTuple):
    kind: str
    text: str
    pages: list[str]  # the names of the pages that it was given to
    context: str  # what the judge is shown of them

    @property
    def key(self) -> str:
        return _hashed(f"{self.kind} {self.text} {sorted(self.pages)}")


def write_run(file: Path, items: Sequence[Item]) -> None:
    file.write_text(json.dumps(items))


def show(items: Sequence[Item]) -> None:
    ordered = sorted(items, key=lambda item: (_hashed(item.context), item.kind, item.key))
    for context, group in itertools.groupby(ordered, lambda item: item.context):
        print(f"\n{context}")
        for item in group:
            print(f"  {item.key} {item.kind}: {item.text}")


def count(items: Sequence[Item], usable: set[str]) -> None:
    for kind in sorted({item.kind for item in items}):
        given = [item for item in items if item.kind == kind]
        good = [item for item in given if item.key in usable]
        pages, served = (len({page for item in each for page in item.pages}) for each in (given, good))
        share = f"{len(good)} of {len(given)} usable, {len(good) / len(given):.0%}"
        print(f"  {kind}: {share}; {pages} pages have one, and {served} a usable one")


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", type=Path, nargs="+")
    runs = {file: [Item(*item) for item in json.loads(file.read_text())] for file in parser.parse_args().runs}
    labels = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))
    usable, unusable = set(labels["usable"].split()), set(labels["unusable"].split())
    pooled = {item.key: item for items in runs.values() for item in items}
    if waiting := [pooled[key] for key in pooled.keys() - usable - unusable]:
        show(waiting)
        return
    for file, items in runs.items():
        print(file.name)
        count(items, usable)


if __name__ == "__main__":
    main()
