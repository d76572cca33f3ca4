"""From a page's bytes to an article. Touches no network and no vault."""

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter
from w3lib.encoding import html_to_unicode

from kbtray.capture.extraction.article import Article


def extract(page: bytes, url: str, content_type: str = "", *, whole_page: bool = False) -> Article:
    soup = BeautifulSoup(html_to_unicode(content_type, page)[1], "lxml")
    content = soup if whole_page else soup.find("article") or soup.find("main") or soup
    title = soup.title.get_text(strip=True) if soup.title else ""
    markdown = MarkdownConverter(heading_style="atx").convert_soup(content).strip()
    return Article(title, markdown, len("".join(content.get_text().split())))
