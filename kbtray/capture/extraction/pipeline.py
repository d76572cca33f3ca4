"""The steps from a page's bytes to an article, in order."""

from w3lib.encoding import html_to_unicode

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.article import Article
from kbtray.capture.extraction.cleanup import clean
from kbtray.capture.extraction.markdown import to_markdown
from kbtray.capture.extraction.selection import keep_content


def extract(page: bytes, url: str, content_type: str, whole_page: bool) -> Article:
    root = dom.parse(html_to_unicode(content_type, page)[1])
    title = dom.first_text(root, "title", "h1")
    body = root.find("body")
    clean(body, url)
    if not whole_page:
        keep_content(body, title)
    length = dom.length_of(body)
    return Article(title, to_markdown(body, url), length)


def fragment_to_markdown(html: str, base_url: str) -> str:
    body = dom.parse(html).find("body")
    clean(body, base_url)
    return to_markdown(body, base_url)
