"""These rules read a long article on X, and a post with its thread, once a browser has drawn them."""

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.sites.rule import (
    ArticleRule,
    SiteContent,
    SitePage,
    gather,
    opening_words,
    thread,
)

_NAME, _TEXT = "[data-testid='User-Name']", "[data-testid='tweetText']"
_SHOWN = f"{_TEXT}, [data-testid='tweetPhoto'] img"

ARTICLE = ArticleRule(
    domains=("x.com", "twitter.com"),
    body="[data-testid='twitterArticleRichTextView']",
    title="[data-testid='twitter-article-title']",
    author=f"{_NAME} a",
)


def read(page: SitePage) -> SiteContent | None:
    posts = _conversation(page) if page.has_marker('data-testid="tweet"') else []
    if not any(dom.select(post, _SHOWN) for post in posts):
        return None
    # The posts that the wanted one answers stand above it.
    number = page.url.partition("/status/")[2].partition("/")[0].partition("?")[0]
    wanted = next(
        (post for post in posts if number and post.xpath(".//a[time][contains(@href,$n)]", n=number)),
        posts[0],
    )
    _, author, date = (entries := {post: _entry(post) for post in posts})[wanted]
    title = opening_words(dom.first_text(entries[wanted][0], _TEXT))
    content = thread(list(entries.values()), names_first=wanted is not posts[0])
    return SiteContent(content, title, author, date, short_by_nature=True)


def _conversation(page: SitePage) -> list[Element]:
    """Return the posts ahead of the heading under which X suggests unrelated ones."""
    posts: list[Element] = []
    for element in dom.select(page.root, "article[data-testid='tweet'], [data-testid='cellInnerDiv'] h2"):
        if element.tag == "article":
            posts.append(element)
        elif posts and not dom.has_ancestor(element, "article"):
            break
    return posts


def _entry(post: Element) -> tuple[Element, str, str]:
    for text in dom.select(post, _TEXT):
        for emoji in list(text.iter("img")):
            dom.become(emoji, "span", emoji.get("alt", ""))
        for mention in text.iterdescendants("div"):
            mention.tag = "span"
    author = _name_in(post)
    date = str(post.xpath("string(.//a/time/@datetime)"))[:10]
    # A second name is that of a quoted post, and all that follows it belongs to the quotation.
    body = holder = dom.make("div")
    for count, part in enumerate(dom.select(post, f"{_NAME}, {_SHOWN}")):
        if part.get("data-testid") != "User-Name":
            holder.append(gather([part]))
        elif count:
            holder = dom.make(
                "blockquote", children=[dom.make("p", children=[dom.make("strong", _name_in(part))])]
            )
            body.append(holder)
    return body, author, date


def _name_in(element: Element) -> str:
    name = dom.first(element, _NAME)
    return "" if name is None else dom.text_of(name).partition("@")[0].strip()
