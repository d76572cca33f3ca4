"""List the real pages that have little text, and say which of them skip review as whole news items.

    python -m benchmarks.short_pages DATA

Few real pages are that short, so two more checks follow. Each page that is no article is judged as if its text were
short. Each article is cut after its first paragraph in the ways that sites cut theirs, and should then wait in review.
"""

import argparse
import copy
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lxml import etree

from benchmarks.saved_pages import Page, read_pages
from kbtray.capture.extraction import dom, extract, short_items
from kbtray.capture.extraction.article import SHORTEST_ARTICLE, Article
from kbtray.capture.extraction.pipeline import open_page
from kbtray.core.errors import KbtrayError
from kbtray.text.decoding import decode_page

NO_ARTICLES = ("service", "product", "listing", "collection")
CUTS = {
    "an offer": "<div><p>Become a member to read the rest.</p></div>",
    "an offer in Chinese": "<div><a href='/pay'>订阅后继续阅读</a></div>",
    "an empty body for a script": "<div class='article-body'></div>",
    "no sign at all": "<div></div>",
}


def teasers(page: Page) -> Iterator[tuple[str, bytes]]:
    """Yield the page with only the first paragraph of its labelled text, if that is short, cut in each way."""
    root, truth = dom.parse(decode_page(page.read(), "")), dom.letters_of(page.truth or "")
    own = [
        each
        for each in root.iter("p")
        if dom.length_of(each) > 30 and dom.letters_of(dom.raw_text(each)) in truth
    ]
    if len(own) < 4 or dom.length_of(own[0]) >= SHORTEST_ARTICLE:
        return
    dom.remove_all(root, {*own[1:], *own[0].itersiblings()})
    own[0].addnext(dom.make("div", id="the-cut"))
    for name, html in CUTS.items():
        cut = copy.deepcopy(root)
        cut.xpath("//*[@id='the-cut']")[0].extend(dom.parse(html).find("body"))
        yield name, b"\xef\xbb\xbf" + etree.tostring(cut, method="html", encoding="utf-8")


def would_pass(page: Page, article: Article) -> bool:
    opened = open_page(decode_page(page.read(), ""), page.url)
    return short_items.reads_as_an_item(article) and short_items.is_all_there(article, opened)


def main() -> None:
    parser = argparse.ArgumentParser(description="Say which short pages skip review.")
    parser.add_argument("data", type=Path)
    tried, passed = Counter[str](), Counter[str]()
    for page in read_pages(parser.parse_args().data / "pages"):
        with suppress(KbtrayError):
            article = extract(page.read(), page.url)
            if article.content_length < SHORTEST_ARTICLE and not article.short_by_nature:
                verdict = "whole " if article.is_whole_item else "review"
                print(verdict, f"{page.set_name}/{page.id}", page.kind, article.title[:60])
            elif page.kind in NO_ARTICLES:
                tried["no article"] += 1
                passed["no article"] += would_pass(page, article)
            elif page.set_name in ("zh", "articles"):
                for name, html in teasers(page):
                    if (cut := extract(html, page.url)).content_length < SHORTEST_ARTICLE:
                        tried[f"cut with {name}"] += 1
                        passed[f"cut with {name}"] += cut.is_whole_item
    for name, count in tried.items():
        print(f"{name}: {passed[name]} of {count} are taken for whole")


if __name__ == "__main__":
    main()
