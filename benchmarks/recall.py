"""Answers and reviews with no language model.

    python benchmarks/recall.py answers DATA [--set cmrc2018] [--model FOLDER]
    python benchmarks/recall.py speed DATA [--notes 10000]
    python benchmarks/recall.py quotations DATA

DATA holds `retrieval/` and `pages/`. The last third of each set's questions was set aside from tuning.
"""

import argparse
import gzip
import os
import re
import statistics
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import unquote

from corpus import read_lines, real_questions, write_notes

from kbtray.app import App
from kbtray.capture import extraction
from kbtray.capture.pages import articles
from kbtray.core.errors import KbtrayError
from kbtray.core.paths import Folders, own_command
from kbtray.recall.answers import answering
from kbtray.recall.digests.writing import Digest
from kbtray.text.markdown import readable
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Draft, Note

FOLDS = 10
REVIEWED = 200
LINK = r"\[(?:\\.|[^\[\]\\])*\]\(\.\./([^()]+)\)"


def run(home: Path, *arguments: str) -> None:
    environment = os.environ | {"KBTRAY_HOME": str(home)}
    subprocess.run(own_command(*arguments), env=environment, check=True, capture_output=True)


def measure_answers(app: App, home: Path, folder: Path) -> None:
    documents, queries = read_lines(folder / "corpus.jsonl.gz"), read_lines(folder / "queries.jsonl")
    for document in documents:
        heading = f"# {document['title']}\n\n" if document["title"] else ""
        (app.vault.root / f"{document['id']}.md").write_text(heading + document["text"], "utf-8")
    run(home, "index")

    def cited(query: dict) -> list[str]:
        answer = answering.ask(app, app.indexer.searcher, query["text"])
        return [each.note.path.removesuffix(".md") for each in answer.citations]

    present = {query["id"]: cited(query) for query in queries}
    absent = {}
    for fold in range(FOLDS):  # a tenth of the questions lose their passages at a time
        paths = {f"{name}.md" for query in queries[fold::FOLDS] for name in query["relevant"]}
        for path in paths:
            (app.vault.root / path).rename(home / path)
        run(home, "index")
        absent |= {query["id"]: cited(query) for query in queries[fold::FOLDS]}
        for path in paths:
            (home / path).rename(app.vault.root / path)
    cut = len(queries) * 2 // 3
    for name, part in (("tuned on", queries[:cut]), ("set aside", queries[cut:]), ("all", queries)):
        right = statistics.mean(bool({*present[q["id"]][:3]} & {*q["relevant"]}) for q in part)
        wrongly, rightly = (statistics.mean(not found[q["id"]] for q in part) for found in (present, absent))
        print(
            f"{name} ({len(part)}): among the first three citations {right:.1%}; "
            f'"not found" with the passage {wrongly:.1%}, without it {rightly:.1%}'
        )


def capture_pages(app: App, data: Path) -> list[Note]:
    """A week of real pages."""
    notes, now = [], datetime.now().astimezone()
    for name in ("zh", "articles", "mixed"):
        for page in read_lines(data / "pages" / name / "truth.jsonl"):
            html = gzip.decompress((data / "pages" / name / f"{page['id']}.html.gz").read_bytes())
            try:
                draft = articles.draft_of(extraction.extract(html, page["url"]), app.tokenizer, page["id"])
            except KbtrayError:
                continue
            if not draft.fields["status"]:
                draft = Draft(draft.title, draft.body, {**draft.fields, "source": page["url"]})
                when = now - timedelta(days=6) * len(notes) / REVIEWED
                notes.append(app.vault.create(origin_id("page", page["id"]), "web", draft, when))
            if len(notes) == REVIEWED:
                return notes
    return notes


def measure_speed(app: App, home: Path, data: Path, count: int) -> None:
    write_notes(data, app.vault.root, count - REVIEWED, seed=1)
    capture_pages(app, data)
    run(home, "index")
    app.indexer.searcher.warm_up()
    times = []
    for question in real_questions(data)[:600:2]:
        started = time.process_time()
        answer = answering.ask(app, app.indexer.searcher, question)
        for evidence in (*answer.citations, *answer.closest):
            evidence.parts()
        times.append(1000 * (time.process_time() - started))
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"ask at {count} notes, CPU: median {median:.0f} ms, p95 {slow:.0f} ms, most {max(times):.0f} ms")
    before, started = os.times(), time.monotonic()
    run(home, "digest", "weekly")
    used, wall = sum(os.times()[2:4]) - sum(before[2:4]), time.monotonic() - started
    print(f"`kbtray digest weekly` of {REVIEWED} notes, with start-up: CPU {used:.1f} s, wall {wall:.1f} s")


def check_quotations(app: App, home: Path, data: Path) -> None:
    notes = capture_pages(app, data)
    run(home, "index")
    topics = [keyword for note in notes[::4] for keyword in note.items("keywords")[:1]]
    wanted = [
        ("weekly", ""),
        ("monthly", ""),
        *((k, t) for t in topics for k in ("points", "brief", "todos")),
    ]
    found = []
    for kind, topic in wanted:
        digest = Digest(app, app.indexer.searcher, kind, topic, datetime.now().astimezone()).write().note
        quoted = re.findall(rf"(?m)^(?:- \[ \]|-|\d\.) (?!\*\*)(.+) — {LINK}$", digest.body)
        quoted += [pair[::-1] for pair in re.findall(rf"(?m)^- {LINK}(?: ✓)? — (.+)$", digest.body)]
        for sentence, path in quoted:
            text = readable(app.vault.read(unquote(path)).body)[0]
            found.append("".join(readable(sentence)[0].split()) in "".join(text.split()))
    print(f"{sum(found)} of {len(found)} sentences in {len(wanted)} digests are in the note that they cite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["answers", "speed", "quotations"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="cmrc2018")
    parser.add_argument("--model", type=Path, help="the folder of an embedding model")
    parser.add_argument("--notes", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KBTRAY_HOME"] = str(home := Path(folder).resolve())
        app = App(Folders.under(home))
        app.vault.layout.check()
        if options.model:
            app.settings_file.set({"search.model": str(options.model.resolve())})
            run(home, "model", "install")
        if options.what == "answers":
            measure_answers(app, home, options.data / "retrieval" / options.set)
        elif options.what == "speed":
            measure_speed(app, home, options.data, options.notes)
        else:
            check_quotations(app, home, options.data)


if __name__ == "__main__":
    main()
