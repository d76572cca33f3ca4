"""How often a title's word with one slip finds its note in the top three, with no model.

    python -m benchmarks.slips DATA_FOLDER [--work FOLDER]

The vault has the real pages with their own titles. Each page is asked for by one word of its title that has seven
letters or more. A word that many titles share cannot lead to one of them however it is spelled, so the figure for
the word without a slip is given too.
"""

import argparse
import random
import re
import statistics
import string
from collections import Counter
from pathlib import Path

from benchmarks.corpus import WORK, real_pages, write_pages
from benchmarks.search_quality import kbtray
from kbtray.app import App
from kbtray.core.paths import Folders
from kbtray.index.search.searcher import Searcher

KINDS = ("insertion", "deletion", "substitution", "swap", "first letter")
_LONG_WORD = re.compile(r"(?<![^\W_])[a-z]{7,}(?![^\W_])")


def misspelt(word: str, kind: str, chance: random.Random) -> str:
    while True:
        at, letter = chance.randrange(len(word)), chance.choice(string.ascii_lowercase)
        slipped = {
            "insertion": word[:at] + letter + word[at:],
            "deletion": word[:at] + word[at + 1 :],
            "substitution": word[:at] + letter + word[at + 1 :],
            "swap": word[:at] + word[at : at + 2][::-1] + word[at + 2 :],
            "first letter": letter + word[1:],
        }[kind]
        if slipped != word:
            return slipped


def long_words(title: str) -> list[str]:
    return _LONG_WORD.findall(title.lower())


def share_found(searcher: Searcher, queries: dict[int, str]) -> float:
    found = ([Path(hit.path).stem for hit in searcher.search(query, 3).hits] for query in queries.values())
    return statistics.mean(str(number) in stems for number, stems in zip(queries, found, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=WORK)
    options = parser.parse_args()
    home, pages, chance = options.work.resolve() / "slips", real_pages(options.data), random.Random(1)
    if not home.exists():
        write_pages(pages, home / "vault")
    kbtray(home, "index", "--rebuild", "--json")
    searcher = App(Folders.under(home)).indexer.searcher
    titles = {number: title.lower() for number, (title, _) in enumerate(pages) if long_words(title)}
    sharing = Counter(word for title in titles.values() for word in set(long_words(title)))
    words = {number: chance.choice(long_words(title)) for number, title in titles.items()}
    rare = {number: word for number, word in words.items() if sharing[word] <= 3}
    print(f"{len(pages)} notes. Of the {len(words)} words, {len(rare)} are in three titles at most.")
    print(f"{'slip':14}{'any word':>10}{'those':>10}{'in its title':>14}")
    for kind in ("none", *KINDS):
        typed = {
            number: word if kind == "none" else misspelt(word, kind, chance) for number, word in words.items()
        }
        within = {number: titles[number].replace(words[number], typed[number], 1) for number in words}
        within = {number: " ".join(re.findall(r"\w+", title)) for number, title in within.items()}
        shares = [
            share_found(searcher, each)
            for each in (typed, {number: typed[number] for number in rare}, within)
        ]
        print(f"{kind:14}{shares[0]:10.1%}{shares[1]:10.1%}{shares[2]:14.1%}", flush=True)


if __name__ == "__main__":
    main()
