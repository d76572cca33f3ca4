"""Highlight random passages of real notes, and remove them again.

    python -m benchmarks.highlights PAGES_FOLDER [--passages 10] [--seed 1]

Each page is extracted into a note. A case fails if the note then shows anything else, if search reads it differently,
or if its bytes do not return. A passage is prose if it touches no block of code, TeX or HTML.
"""

import argparse
import random
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

from benchmarks.saved_pages import read_pages, run
from kbtray.text.highlighting import with_highlight
from kbtray.text.highlights import highlights_in
from tests.support.highlight_trial import COMMENTS, any_passage, check_passage, shown

LONG_NOTE = 100_000


def try_notes(notes: dict[str, str], passages: int, seed: int) -> int:
    """Print the counts, and return the number of failures."""
    counts: Counter[str] = Counter()
    for name, markdown in notes.items():
        if highlights_in(markdown):
            counts["failed"] += 1
            print(f"{name}: the page seems to have a highlight already")
            continue
        text, chance = shown(markdown), random.Random(f"{seed} {name}")
        for _ in range(passages if text.text.strip() else 0):
            start, end = any_passage(text, chance)
            is_prose = all(block.token.type == "inline" for block in text.blocks_between(start, end))
            counts.update(cases=1, prose=is_prose)
            passage = text.text[start:end]
            try:
                is_in_place = check_passage(markdown, passage, text.text[:start], chance.choice(COMMENTS))
            except Exception as error:
                counts["failed"] += 1
                print(f"{name}: {error!r}: {passage[:80]!r}")
                continue
            counts.update(in_place=is_in_place, prose_in_place=is_prose and is_in_place)
            if is_prose and not is_in_place:
                print(f"{name}: quoted: {passage[:80]!r}")
    print(f"{len(notes)} notes, {counts['cases']} cases, {counts['failed']} failures")
    print(f"marked in place: {counts['in_place'] / counts['cases']:.1%} of all passages, ", end="")
    print(
        f"{counts['prose_in_place']} of {counts['prose']} in prose ({counts['prose_in_place'] / counts['prose']:.2%})"
    )
    return counts["failed"]


def milliseconds_to_highlight(markdown: str, chance: random.Random) -> float:
    text = shown(markdown)
    start, end = any_passage(text, chance)
    started = time.process_time()
    with_highlight(markdown, text.text[start:end], "a comment", text.text[:start])
    return (time.process_time() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--passages", type=int, default=10, help="for each note")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    extracted = {f"{page.set_name}/{page.id}": run(page).markdown for page in read_pages(arguments.pages)}
    notes = {name: markdown for name, markdown in extracted.items() if shown(markdown).text.strip()}
    failures = try_notes(notes, arguments.passages, arguments.seed)
    chance = random.Random(arguments.seed)
    usual = median(milliseconds_to_highlight(markdown, chance) for markdown in notes.values())
    long_note = "\n\n".join(notes.values())[:LONG_NOTE]
    long = median(milliseconds_to_highlight(long_note, chance) for _ in range(9))
    print(f"CPU time to add one: {usual:.0f} ms at the median, {long:.0f} ms in {LONG_NOTE:,} characters")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
