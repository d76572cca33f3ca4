"""nDCG@10 through `kbtray search`, with the default settings, on each retrieval set and on a bilingual vault.

    python -m benchmarks.search_quality DATA_FOLDER [--work FOLDER] [--model FOLDER] [--modes keyword,hybrid]

Queries fall into two halves by a hash of their id. The ranking was tuned on the first half alone.
The vaults and their vectors stay in the work folder, so a second run is quick.
"""

import argparse
import hashlib
import json
import math
import os
import statistics
import subprocess
from pathlib import Path

from benchmarks.corpus import WORK, read_lines
from kbtray.core.paths import own_command

SETS = ("cmrc2018", "stard", "capretrieval", "xquad-zh-en")
BILINGUAL = ("xquad-zh-en", "cmrc2018")
# Whose queries are asked of a vault with which notes.
ROWS = [*((name, (name,)) for name in SETS), *((name, BILINGUAL) for name in BILINGUAL)]
DEPTH = 10


def kbtray(home: Path, *arguments: str, stdin: str = "") -> str:
    environment = os.environ | {"KBTRAY_HOME": str(home)}
    return subprocess.run(
        own_command(*arguments),
        env=environment,
        input=stdin,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout


def install_model(home: Path, model: str | None, shared: Path) -> None:
    """The homes share one folder of models, so that there is one download."""
    if model:
        kbtray(home, "config", "set", "search.model", model)
    if not (link := home / "data" / "models").exists():
        shared.mkdir(parents=True, exist_ok=True)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(shared, target_is_directory=True)
    kbtray(home, "model", "install")


def write_vault(data: Path, sets: tuple[str, ...], vault: Path) -> None:
    vault.mkdir(parents=True, exist_ok=True)
    for name in sets:
        for note in read_lines(data / "retrieval" / name / "corpus.jsonl.gz"):
            if not (file := vault / f"{note['id']}.md").exists():
                title = f"---\ntitle: {json.dumps(note['title'], ensure_ascii=False)}\n---\n\n"
                file.write_text(f"{title if note['title'] else ''}{note['text']}\n", "utf-8")


def indexed_home(options: argparse.Namespace, sets: tuple[str, ...]) -> Path:
    home = options.work.resolve() / "quality" / "+".join(sets)
    write_vault(options.data, sets, home / "vault")
    install_model(home, options.model, options.work.resolve() / "models")
    kbtray(home, "index")
    return home


def ndcg(found: list[str], relevant: list[str]) -> float:
    gains = [1 / math.log2(place + 2) for place in range(DEPTH)]
    return sum(gain for gain, note in zip(gains, found, strict=False) if note in relevant) / sum(
        gains[: len(relevant)]
    )


def half_of(query: dict) -> int:
    return hashlib.sha256(query["id"].encode()).digest()[0] % 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--model", help="a folder with the model's files, in place of a download")
    parser.add_argument("--modes", default="keyword,hybrid")
    options = parser.parse_args()
    print(f"{'queries':14}{'notes':24}{'mode':10}{'tuned on':>10}{'held out':>10}{'all':>8}")
    for name, sets in ROWS:
        home = indexed_home(options, sets)
        queries = read_lines(options.data / "retrieval" / name / "queries.jsonl")
        lines = "".join(" ".join(query["text"].split()) + "\n" for query in queries)
        for mode in options.modes.split(","):
            answers = kbtray(
                home, "search", "-", "--json", "--limit", str(DEPTH), "--mode", mode, stdin=lines
            )
            halves: tuple[list[float], list[float]] = ([], [])
            for query, answer in zip(queries, answers.splitlines(), strict=True):
                found = [Path(hit["path"]).stem for hit in json.loads(answer)]
                halves[half_of(query)].append(ndcg(found, query["relevant"]))
            first, second, both = map(statistics.mean, (*halves, halves[0] + halves[1]))
            print(
                f"{name:14}{' + '.join(sets):24}{mode:10}{first:10.3f}{second:10.3f}{both:8.3f}", flush=True
            )


if __name__ == "__main__":
    main()
