"""How many notes `kbtray search` lists, with the model, for nonsense and for subjects that the vault lacks.

    python -m benchmarks.guesses DATA_FOLDER [--work FOLDER] [--model FOLDER]

The vault has the 1,088 passages of the bilingual row of `benchmarks.search_quality`, and shares its vectors.
"""

import argparse
import json
from pathlib import Path

from benchmarks.corpus import WORK
from benchmarks.search_quality import BILINGUAL, indexed_home, kbtray

MOST = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--model", help="a folder with the model's files, in place of a download")
    options = parser.parse_args()
    home = indexed_home(options, BILINGUAL)
    lines = Path(__file__).with_name("absent_subjects.txt").read_text("utf-8").splitlines()
    queries = [line for line in lines if not line.startswith("#")]
    for name, part in (("tuned on", queries[:100]), ("held out", queries[100:])):
        answers = kbtray(home, "search", "-", "--json", "--limit", "30", stdin="\n".join(part))
        found = dict(zip(part, map(json.loads, answers.splitlines()), strict=True))
        too_many = {query: len(hits) for query, hits in found.items() if len(hits) > MOST}
        guessed = sum(all(hit.get("guess") for hit in hits) for hits in found.values())
        print(f"{name}: {len(part) - len(too_many)} of {len(part)} have at most {MOST} results, ", end="")
        print(f"{guessed} have only guesses or nothing, and these have more: {too_many}")


if __name__ == "__main__":
    main()
