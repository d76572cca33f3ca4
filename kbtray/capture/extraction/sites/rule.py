"""This module defines what a site rule is given and returns, and the two shapes that most rules take."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.cleanup import break_lines
from kbtray.capture.extraction.dates import iso_date
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.metadata import Metadata
from kbtray.capture.extraction.titles import heading_text
from kbtray.core.addresses import is_listed

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_SHORTEST_PROSE = 100  # characters in a paragraph
_SHORTEST_ARTICLE = 1500  # characters in all such paragraphs


@dataclass(frozen=True)
class SitePage:
    """A SitePage is a parsed page that has not been cleaned yet, as each rule receives it."""

    root: Element
    html: str
    url: str
    base_url: str
    metadata: Metadata

    def is_on(self, *domains: str) -> bool:
        """Tell whether the page is on one of these domains, or on a subdomain of one."""
        return any(domain in self.url.lower() for domain in domains) and is_listed(self.url, domains)

    def has_marker(self, *markers: str) -> bool:
        """Tell whether some class or id contains one of these. One that begins with `data-` is an attribute."""
        return any(marker in (self.html if marker.startswith("data-") else self._names) for marker in markers)

    @cached_property
    def _names(self) -> str:
        # These are a twentieth as long as the HTML, in which dozens of rules would otherwise search.
        classes, ids = (
            self.root.xpath(f"descendant::*/@{name}", smart_strings=False) for name in ("class", "id")
        )
        return " ".join({*classes, *ids})

    def script_value(self, marker: str) -> Any:
        """Return the JSON value that a script assigns after `marker`, or None."""
        source = self.html.partition(marker)[2].partition("</script>")[0].lstrip(" =\n")
        for undefined in (":undefined", ",undefined", "[undefined"):
            source = source.replace(undefined, f"{undefined[0]}null")
        try:
            return json.JSONDecoder().raw_decode(source)[0]
        except (ValueError, RecursionError):
            return None


@dataclass(frozen=True)
class SiteContent:
    """A SiteContent is what a rule has found. Fields left empty are filled from the page's metadata."""

    content: Element
    title: str = ""
    author: str = ""
    published: str = ""
    short_by_nature: bool = False
    keeps_little: bool = False


def gather(parts: Iterable[Element]) -> Element:
    """Move parts of the page into one element. A rule knows that they are content, even if marked hidden."""
    content = dom.make("div", children=parts)
    for part in content:
        part.tag = part.tag if part.tag in ("p", "pre", "img", "hr", *dom.HEADINGS) else "div"
        part.attrib.pop("style", None)
        part.attrib.pop("hidden", None)
    return content


def thread(entries: Iterable[tuple[Element, str, str]], *, names_first: bool = False) -> Element:
    """Set each body below a line, with its author and date. Those of the first are the note's, unless `names_first`."""
    parts: list[Element] = []
    for body, author, date in entries:
        byline = dom.make("p", children=[dom.make("strong", author)])
        byline[0].tail = f" {date}"
        if parts:
            parts.append(dom.make("hr"))
        parts += [byline, body] if parts or names_first else [body]
    return gather(parts)


def paragraphs(text: str) -> Element:
    """Return an element for a plain text, with its line breaks kept."""
    element = dom.make("p", text)
    break_lines(element)
    return element


def pictures(addresses: Iterable[str]) -> list[Element]:
    """Return a paragraph with a picture for each address that is not empty."""
    return [dom.make("p", children=[dom.make("img", src=address)]) for address in addresses if address]


def opening_words(text: str) -> str:
    """Return the start of a post's first sentence, as a title for a post that has none."""
    return text.strip().partition("\n")[0].partition("。")[0][:50]


def dig(value: Any, *keys: str) -> Any:
    """Return the value under these nested keys of some JSON, or None if any of them is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def dig_text(value: Any, *keys: str) -> str:
    """Return the string under these nested keys of some JSON, or "" if there is none."""
    text = dig(value, *keys)
    return dom.without_controls(text) if isinstance(text, str) else ""


def _text(root: Element, css: str) -> str:
    return next(filter(None, map(heading_text, dom.select(root, css))), "")


def outermost(root: Element, css: str) -> list[Element]:
    """Return the matches of a selector that lie inside no other match."""
    found = dom.select(root, css)
    among = set(found)
    return [element for element in found if among.isdisjoint(element.iterancestors())]


@dataclass(frozen=True, kw_only=True)
class ArticleRule:
    """An ArticleRule says where the article is on one kind of page.

    It fits a page that is on one of its `domains`, or has one of its `markers` in a class or id. The other
    fields are CSS selectors. `body` is the content, and `clutter` is what to remove from it.
    """

    domains: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()
    body: str
    clutter: str = ""
    title: str = ""
    author: str = ""
    date: str = ""

    def fits(self, page: SitePage) -> bool:
        return page.is_on(*self.domains) or page.has_marker(*self.markers)

    def read(self, page: SitePage) -> SiteContent | None:
        bodies = outermost(page.root, self.body) if self.fits(page) else []
        if not any(map(dom.has_content, bodies)) or self._misses_article(page, bodies):
            return None
        title, author, date = (_text(page.root, css) for css in (self.title, self.author, self.date))
        return SiteContent(self._without_clutter(gather(bodies)), title, author, iso_date(date))

    def _misses_article(self, page: SitePage, bodies: list[Element]) -> bool:
        """Tell whether most of the page's prose lies outside the bodies that the rule found.

        A forum engine may run only the comments under an article. Such a page does better without a rule.
        """
        if page.is_on(*self.domains):
            return False
        inside = {paragraph for body in bodies for paragraph in body.iter("p")}
        outside = (p for p in page.root.iter("p") if p not in inside and not dom.has_ancestor(p, "noscript"))
        prose = sum(length for length in map(dom.length_of, outside) if length > _SHORTEST_PROSE)
        return prose > max(sum(map(dom.length_of, bodies)), _SHORTEST_ARTICLE)

    def _without_clutter(self, content: Element) -> Element:
        dom.remove_all(content, dom.select(content, self.clutter))
        return content


@dataclass(frozen=True, kw_only=True)
class ThreadRule(ArticleRule):
    """A ThreadRule reads a discussion with its replies. It looks for `body`, `author` and `date` in each `post`."""

    post: str
    quote: str = ""  # quotations that are not marked up as <blockquote>
    attachments: str = ""  # the pictures that a post shows under its body

    def read(self, page: SitePage) -> SiteContent | None:
        posts = dom.select(page.root, self.post) if self.fits(page) else []
        # A rendered page also holds the copy of itself that is meant for browsers without scripts.
        posts = [post for post in posts if not dom.has_ancestor(post, "noscript")] or posts
        # Replies may lie inside the post that they answer, and one body may lie in two matches.
        by_body = {body: post for post in posts if (body := dom.first(post, self.body)) is not None}
        if not any(map(dom.has_content, by_body)) or self._misses_article(page, list(by_body)):
            return None
        for body, post in by_body.items():
            body.extend([dom.make("p", children=[picture]) for picture in dom.select(post, self.attachments)])
        entries = [(body, *self._byline(post)) for body, post in by_body.items() if dom.has_content(body)]
        title = _text(page.root, self.title)
        content = self._without_clutter(thread(entries))
        for quote in dom.select(content, self.quote):
            quote.tag = "blockquote"
        _, author, date = entries[0]
        return SiteContent(content, title, author, iso_date(date))

    def _byline(self, post: Element) -> tuple[str, str]:
        stamps = dom.select(post, self.date)
        return _text(post, self.author), _date(stamps[0]) if stamps else ""


def _date(stamp: Element) -> str:
    """Return a post's date as the page shows it. "6 days ago" would soon be wrong, so the real day replaces it."""
    texts = (" ".join(text.split()).removeprefix("发表于 ").strip(",") for text in stamp.itertext())
    shown = filter(_YEAR.search, texts)
    in_attributes = (iso_date(text)[:10] for text in stamp.xpath(".//@datetime|.//@title"))
    return next(filter(None, (*shown, *in_attributes)), "")
