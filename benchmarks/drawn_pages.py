"""Save pages from a real browser with the real key, and compare their notes with what `kbtray extract` gives.

    python -m benchmarks.drawn_pages DATA [--sample N] [--sandbox] [--out FOLDER]

The labelled pages of DATA/pages are put in the order of a hash of their names, and sample N is the Nth hundred. Every
page in an old charset is added to each sample. Pages come from a loopback server, under a policy that lets them run no
script and load nothing. The browser and kbtray have a dead proxy, and kbtray saves no pictures.

Site rules go by the address, so `extract` is scored with the loopback address too, as well as with the page's own.
"""

import argparse
import hashlib
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.saved_pages import Page, read_pages, run
from benchmarks.score_pages import score
from kbtray.text.decoding import decode
from tests.support.chromium import Chromium
from tests.support.fixtures.desktop import private_desktop
from tests.support.instance import Instance, wait_for
from tests.support.isolation import leave_the_users_home
from tests.support.site import Site

SAMPLE_SIZE = 100
DEAD_PROXY = dict.fromkeys(("http_proxy", "https_proxy"), "http://127.0.0.1:9")
POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# These are a replacement character, and the commonest results of reading UTF-8 as Latin-1 or as GBK.
GARBLED = re.compile("\ufffd|Ã[\x80-\xbf]|â€|[äåæçèé][\x80-\xbf]{2}|锟斤拷|鐨勬|銆傚|锛屽")


def is_utf8(page: Page) -> bool:
    return decode(page.read())[1] == "utf-8"


def choose(pages: list[Page], sample: int) -> list[Page]:
    old = [page for page in pages if not is_utf8(page)]
    others = [page for page in pages if page.truth and page not in old]
    others.sort(key=lambda page: hashlib.sha256(f"{page.set_name}/{page.id}".encode()).digest())
    return old + others[(sample - 1) * SAMPLE_SIZE : sample * SAMPLE_SIZE]


def save(browser: Chromium, kb: Instance, url: str) -> str:
    """Return the text of the note that the key makes of a page, or "" if it makes none."""
    tab = browser.open(url)
    browser.press("alt+shift+s")
    body = ""
    with suppress(AssertionError):
        body = wait_for(lambda: [note for note in kb.notes() if note.status != "pending"])[0].bare_body
    if not kb.notes():
        print(f"no note for {url}: {browser.badge('Title')}")
    tab.close()
    # Two pages may claim one canonical address, and their notes would be folded.
    for note in kb.notes():
        (kb.vault / note.path).unlink()
    return body


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare notes from the browser with `kbtray extract`.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, default=1)
    parser.add_argument(
        "--sandbox", action="store_true", help="switch scripts off altogether, so that <noscript> is drawn"
    )
    parser.add_argument("--out", type=Path, help="write both texts of each page to this folder")
    args = parser.parse_args()
    pages = choose(list(read_pages(args.data / "pages")), args.sample)
    policy = f"{POLICY}; sandbox allow-same-origin" if args.sandbox else POLICY
    headers = {"Content-Security-Policy": policy, "X-DNS-Prefetch-Control": "off"}
    leave_the_users_home()
    rows, garbled, missing = [], 0, 0
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        private_desktop() as desktop,
        Site() as site,
    ):
        os.environ.update(desktop)
        kb = Instance(Path(folder, "home"))
        kb.set(capture__save_images=False)
        browser = Chromium(Path(folder), os.environ | DEAD_PROXY)
        try:
            browser.register(kb)
            for page in pages:
                # A page in an old charset has only its own label to go by.
                content_type = "text/html; charset=utf-8" if is_utf8(page) else "text/html"
                url = site.serve(f"/{page.set_name}-{page.id}", page.read(), content_type, headers=headers)
                texts = [save(browser, kb, url), run(replace(page, url=url)).markdown, run(page).markdown]
                garbled += len(GARBLED.findall(texts[0])) > len(GARBLED.findall(texts[1]))
                missing += bool(texts[1]) and not texts[0]
                if page.truth:
                    rows.append([score(text, page.truth)[2] for text in texts])
                    if abs(rows[-1][0] - rows[-1][1]) > 0.02:
                        print(f"{page.set_name}/{page.id}: note {rows[-1][0]:.3f}, extract {rows[-1][1]:.3f}")
                for name, text in zip(("note", "extract"), texts if args.out else (), strict=False):
                    args.out.mkdir(parents=True, exist_ok=True)
                    (args.out / f"{page.set_name}-{page.id}.{name}.md").write_text(text, "utf-8")
        finally:
            browser.kill_hosts()
            browser.kill()
    note, on_loopback, at_home = map(fmean, zip(*rows, strict=True))
    print(f"{len(pages)} pages, {len(rows)} of them labelled; {missing} without a note, {garbled} garbled")
    print(
        f"F1: notes {note:.4f}, extract {on_loopback:.4f}, extract with the page's own address {at_home:.4f}"
    )


if __name__ == "__main__":
    main()
