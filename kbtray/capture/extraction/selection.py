"""Chooses the nodes of a page that are its content."""

import trafilatura

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from lxml import etree


def keep_content(body: Element, title: str) -> None:
    voted = "".join(
        (
            trafilatura.extract(etree.tostring(body, encoding="unicode", method="html"), favor_recall=True)
            or ""
        ).split()
    )
    leaves = [e for e in body.iter(*dom.BLOCK_TAGS) if not dom.has_descendant(e, *dom.BLOCK_TAGS)]
    kept = [e for e in leaves if len(text := "".join(dom.raw_text(e).split())) > 20 and text[:40] in voted]
    if not kept:
        return
    shared = set(kept[0].iterancestors()).intersection(*(e.iterancestors() for e in kept))
    container = next(e for e in kept[0].iterancestors() if e in shared)
    if container is not body:
        dom.remove(container)
        body.clear()
        body.append(container)
