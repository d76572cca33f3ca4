"""Imports 5,000 links from loopback servers, killing the command twice, and counts what is lost or doubled.

python -m benchmarks.imports [--links N]
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from kbtray.capture.imports.importing import import_file
from tests.support.instance import Instance, wait_for
from tests.support.site import Site, article

HOSTS = 100  # each is asked for two pages a second at most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=5000)
    count = parser.parse_args().links
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sites = [stack.enter_context(Site()) for _ in range(HOSTS)]
        urls = [sites[n % HOSTS].serve(f"/{n}", article(f"第{n}篇", f"编号{n}。")) for n in range(count)]
        export = folder / "bookmarks.html"
        export.write_text("<DL>" + "".join(f'<DT><A HREF="{url}" TAGS="a,b">A link</A>' for url in urls))
        time_accepting(Instance(folder / "timed"), export)
        kb = Instance(folder / "killed")
        stack.callback(kb.close)
        kb.set(capture__trusted_hosts=[site.base for site in sites])
        started = time.monotonic()
        kill_when(kb, export, lambda: sum(1 for _ in kb.vault.glob("*/*.md")) >= count / 2)
        print(f"killed with {len(kb.notes())} notes made")
        kill_when(kb, export, lambda: sum(len(site.requests) for site in sites) >= count / 2)
        print(f"killed with {len(kb.notes(''))} notes fetched")
        kb.run("import", export)
        sources = Counter(note.source for note in kb.notes())
        print(f"finished after {time.monotonic() - started:.0f} s")
        print(f"lost {len(set(urls) - set(sources))}, doubled {sum(sources.values()) - len(sources)}")
        print(
            f"complete {len(kb.notes(''))} of {count}, in {sum(len(site.requests) for site in sites)} requests"
        )


def time_accepting(kb: Instance, export: Path) -> None:
    started = time.monotonic()
    summary = import_file(kb.app, export)
    print(f"{summary.added} links safe in the ledger after {time.monotonic() - started:.1f} s")
    started, before = time.monotonic(), os.times()
    kb.run("import", export, "--no-wait")
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(
        f"{len(kb.notes())} notes made and searchable after {time.monotonic() - started:.1f} s ({cpu:.1f} s of CPU)"
    )


def kill_when(kb: Instance, export: Path, condition) -> None:
    command = kb.start("import", export, stderr=subprocess.DEVNULL)
    wait_for(condition, seconds=900, interval=0.1)
    command.kill()
    command.wait()


if __name__ == "__main__":
    main()
