"""This benchmark counts the texts that are wrongly taken for filters in plain words, and times the parser.

    .venv/bin/python -m benchmarks.plain_words DATA_FOLDER

No question of the retrieval sets, and no clause of their passages, means to filter by when a note was saved.
"""

import argparse
import gzip
import json
import re
import time
from pathlib import Path

from kbtray.index.search.query import Query

WITH_FILTERS = ["今天存的知乎", "上周的公众号文章 AI", "pdf last month", "docker yesterday"]


def measure(name, texts):
    filtered = sum(bool(Query.parse(text).plain_filters) for text in texts)
    started = time.process_time()
    for text in texts:
        Query.parse(text)
    microseconds = (time.process_time() - started) / len(texts) * 1e6
    print(f"{name}: {filtered} of {len(texts):,} get a filter, {microseconds:.0f} µs each")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    sets = parser.parse_args().data / "retrieval"
    lines = (line for file in sets.glob("*/queries.jsonl") for line in file.read_bytes().splitlines())
    measure("questions", [json.loads(line)["text"] for line in lines])
    lines = (
        line
        for file in sets.glob("*/corpus.jsonl.gz")
        for line in gzip.decompress(file.read_bytes()).splitlines()
    )
    clauses = (
        clause.strip() for line in lines for clause in re.split("[。，；.,\n]", json.loads(line)["text"])
    )
    measure("clauses of passages", [clause for clause in clauses if 0 < len(clause) < 200])
    measure("queries with filters", WITH_FILTERS * 250)


if __name__ == "__main__":
    main()
