"""This package turns a page's bytes into an article. It touches no network and no vault.

`pipeline.py` has the steps in order. The tray imports this package for its errors alone, so the parsers load on the
first call.
"""

from kbtray.capture.extraction.article import Article
from kbtray.core.limits import LARGEST_PAGE, check_size
from kbtray.core.loading import load


def extract(
    page: bytes, url: str, content_type: str = "", *, whole_page: bool = False, largest: int = LARGEST_PAGE
) -> Article:
    """Return the page's content, which may be empty. Several threads may call this at once.

    Raise PageGoneError, ChallengeError or SignInError when the page is a notice in place of the content.
    """
    check_size(len(page), largest)
    article: Article = load("kbtray.capture.extraction.pipeline:extract")(page, url, content_type, whole_page)
    return article


def fragment_to_markdown(html: str, base_url: str = "") -> str:
    """Convert all of a piece of HTML, such as a copied selection, to Markdown."""
    return str(load("kbtray.capture.extraction.pipeline:fragment_to_markdown")(html, base_url))
