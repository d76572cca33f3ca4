"""From a page's bytes to an article. Touches no network and no vault.

The tray imports this package for its errors alone, so the parsers load on the first call.
"""

from kbtray.capture.extraction.article import Article


def extract(page: bytes, url: str, content_type: str = "", *, whole_page: bool = False) -> Article:
    """The page's content, which may be empty. Safe to call from several threads.

    Raises PageGoneError, ChallengeError or SignInError when the page is a notice in place of the content.
    """
    from kbtray.capture.extraction import pipeline

    return pipeline.extract(page, url, content_type, whole_page)


def fragment_to_markdown(html: str, base_url: str = "") -> str:
    """All of a piece of HTML, such as a copied selection, as Markdown."""
    from kbtray.capture.extraction import pipeline

    return pipeline.fragment_to_markdown(html, base_url)
