"""This module drops what a drawn page still says about the page that it showed before an in-page navigation.

Left in, those claims would give the note another page's title, and its canonical address would fold the two notes.
"""

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element, letters_of
from kbtray.core.addresses import is_web_address, normalised

LOADED_FROM = "data-kbtray-loaded-from"  # Every drawn page has this attribute on its root.
_ADDRESS_CLAIMS = "//link[@rel='canonical']|//meta[@property='og:url' or @name='og:url']"
_TITLE_CLAIM = "string(//meta[@property='og:title' or @name='og:title' or @name='twitter:title']/@content)"
_PAGE_CLAIMS = "head//meta[not(@property='og:site_name')][not(@name='generator')]"


def has_navigated(root: Element, url: str) -> bool:
    """Tell whether a drawn page has changed its address since it was loaded."""
    loaded_from = root.get(LOADED_FROM, "")
    return is_web_address(loaded_from) and is_web_address(url) and not _is_same_page(loaded_from, url)


def drop_stale_claims(root: Element, url: str) -> None:
    """Keep a claim only if the page has not left the address that it was loaded from, or the claim proves current."""
    if not has_navigated(root, url):
        return
    addresses = root.xpath(_ADDRESS_CLAIMS)
    stale = [tag for tag in addresses if not _is_same_page(tag.get("href") or tag.get("content", ""), url)]
    headings = [letters for heading in root.iter("h1") if (letters := letters_of(dom.text_of(heading)))]
    tab_title = letters_of(root.xpath("string(head/title)"))
    claimed = letters_of(root.xpath(_TITLE_CLAIM))
    shows_claim = any(heading in claimed or claimed in heading for heading in headings) if claimed else False
    repeats_claim = bool(claimed) and tab_title.startswith(claimed)
    names_this_page = any(tag.tag == "meta" and tag not in stale for tag in addresses)
    if not (names_this_page or shows_claim or (repeats_claim and not headings)):
        stale += root.xpath(_PAGE_CLAIMS)
        if repeats_claim and len(headings) == 1:
            stale += root.xpath("head/title")
            tab_title = ""
    for script in root.xpath("//script[@type='application/ld+json']"):
        record = letters_of(script.text or "")
        if not any(title in record for title in [*headings[:1], tab_title] if title):
            stale.append(script)
    dom.remove_all(root, stale)


def _is_same_page(address: str, url: str) -> bool:
    address = dom.absolute(address, url) if address else ""
    return is_web_address(address) and normalised(address) == normalised(url)
