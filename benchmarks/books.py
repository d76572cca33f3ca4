"""Times imports of books and stored articles through the real command, and runs the trial with a fake WeRead.

python -m benchmarks.books [kindle] [omnivore] [weread] [--clippings FILE]

With a real `My Clippings.txt`, it also counts the entries whose words are in no note.
"""

import argparse
import random
import re
import tempfile
import time
from pathlib import Path

from kbtray.text.markdown import readable
from kbtray.text.passage_finding import visible
from tests.support.book_exports import clipping, omnivore
from tests.support.book_trials import weread_trial
from tests.support.instance import Instance
from tests.support.site import PARAGRAPH

PARTS = ("kindle", "omnivore", "weread")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--clippings", type=Path)
    options = parser.parse_args()
    parts = options.parts or PARTS
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.clippings:
            check_clippings(new_home(folder), options.clippings)
        if "kindle" in parts:
            for count, books in ((200, 3), (2000, 30), (20_000, 300), (300, 1), (3000, 1)):
                exports = [kindle(count, books), kindle(count, books), kindle(count + books, books)]
                time_imports(folder, f"{count} clippings in {books} books", exports)
        if "omnivore" in parts:
            for count in (200, 2000):
                time_imports(folder, f"{count} stored articles", [articles(count)] * 2)
        if "weread" in parts:
            started, kb = time.monotonic(), new_home(folder)
            print(weread_trial(kb, books=500, kills=40), f"in {time.monotonic() - started:.0f} s")
            kb.close()


def new_home(folder: Path) -> Instance:
    """Return an instance whose dictionary is built, and which has a keychain of its own."""
    kb = Instance(Path(tempfile.mkdtemp(dir=folder)))
    kb.env |= {
        "PYTHON_KEYRING_BACKEND": "tests.support.file_keychain.FileKeychain",
        "TEST_KEYCHAIN": str(folder),
    }
    kb.run("search", "词典")
    return kb


def time_imports(folder: Path, name: str, exports: list[bytes]) -> None:
    """Time a first import, the same again, and then one with a new highlight for each book."""
    kb, times = new_home(folder), []
    for export in exports:
        (file := kb.home / "export").write_bytes(export)
        started = time.monotonic()
        kb.run("import", file)
        times.append(f"{time.monotonic() - started:.1f} s")
    print(
        f"{name} ({len(exports[0]) / 1e6:.1f} MB): {', '.join(times)};", len(kb.json("highlights")), "listed"
    )


def sentence(chance: random.Random) -> str:
    return "".join(chance.sample(re.findall("...", PARAGRAPH), 20)) + "。"


def kindle(count: int, books: int) -> bytes:
    chance, entries = random.Random(1), []
    for number in range(count):
        start, book = number * 7919 % 100_003 * 3, f"第{number % books}本书 (作者)"
        entries.append(clipping(sentence(chance), f"{start}-{start + 2}", book=book))
        if number % 10 == 0:
            entries.append(clipping(f"想法{number}", start + 2, "Note", book))
    return "".join(entries).encode()


def articles(count: int) -> bytes:
    chance, pages = random.Random(1), []
    for number in range(count):
        sentences = [sentence(chance) for _ in range(60)]
        quotes = "\n\n".join(f"> {each} \n\n想法" for each in sentences[::20]) if number % 4 == 0 else None
        pages.append(
            (f"http://gone.invalid/{number}", "".join(f"<p>{each}</p>" for each in sentences), quotes)
        )
    return omnivore(*pages)


def check_clippings(kb: Instance, file: Path) -> None:
    print(kb.run("import", file).stderr, kb.run("import", file).stderr, sep="", end="")
    notes = kb.notes()
    comments = [each.comment for note in notes for each in note.highlights]
    saved = visible("".join([*(readable(note.body)[0] for note in notes), *comments]))
    entries = [entry.strip().split("\n", 2) for entry in file.read_text("utf-8").split("==========")]
    texts = [visible(entry[2]) for entry in entries if len(entry) == 3]
    print(f"{len(texts)} entries with text, of which in no note: {sum(text not in saved for text in texts)}")


if __name__ == "__main__":
    main()
