"""Thousands of copies through one tray, to see that memory, threads and open files stay flat.

    scripts/desktop-session .venv/bin/python -m benchmarks.soak DATA_FOLDER [--copies 5000]

Each page is a new article with a picture, served on loopback. The figures are of the tray and of its children.
"""

import argparse
import io
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from PIL import Image

from benchmarks.corpus import articles
from benchmarks.tray import is_indexed
from tests.support import screen
from tests.support.instance import Instance, wait_for
from tests.support.site import Site

READINGS = 10


def page(number, title, body):
    blocks = (f"<h2>{text[3:]}</h2>" if text[0] == "#" else f"<p>{text}</p>" for text in body.split("\n\n"))
    content = f"<h1>{title}</h1>{''.join(blocks)}<p><img src=/{number}.png></p>"
    return f"<!doctype html><meta charset=utf-8><title>{title}</title><article>{content}</article>"


def picture(number):
    Image.new("RGB", (320, 200), (number % 256, number // 256 % 256, 90)).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def reading(tray):
    parent, parts = psutil.Process(tray.pid), []
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.Error):
            name = "tray" if process is parent else process.cmdline()[-1]
            memory = process.memory_info().rss / 1e6
            parts.append(
                f"{name} {memory:.0f} MB, {process.num_threads()} threads, {process.num_fds()} files"
            )
    return " | ".join(parts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--copies", type=int, default=5_000)
    options = parser.parse_args()
    with ExitStack() as stack:
        kb = Instance(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(kb.close)
        site = stack.enter_context(Site())
        kb.set(capture__trusted_hosts=["127.0.0.1"])
        tray, started = screen.start_tray(kb), time.monotonic()
        for number, (title, body) in enumerate(articles(options.data, options.copies, seed=13), 1):
            site.serve(f"/{number}.png", picture(number), "image/png")
            screen.copy(url := site.serve(f"/{number}", page(number, title, body)))
            wait_for(lambda url=url: is_indexed(kb, url), seconds=120, interval=0.01)
            if number % (options.copies // READINGS) == 0:
                print(f"{number} after {time.monotonic() - started:.0f} s: {reading(tray)}", flush=True)
        wait_for(lambda: not kb.app.ledger.unfinished(), seconds=1800, interval=1)
        time.sleep(60)
        print(f"{len(kb.notes(''))} complete notes. A minute later: {reading(tray)}")


if __name__ == "__main__":
    main()
