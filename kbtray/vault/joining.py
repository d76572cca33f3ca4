"""This module works out the edit that gives one note every title, date and word of another. It touches no file."""

import re

from kbtray.core.addresses import is_web_address
from kbtray.text.highlighting import with_highlights
from kbtray.text.markdown import fenced, readable
from kbtray.vault.fields import BOOK, folded
from kbtray.vault.identity import link_id
from kbtray.vault.note import Edit, Note
from kbtray.vault.rewriting import comments_by_line


def joined(keep: Note, drop: Note) -> Edit:
    """Return the edit that adds `drop` and its highlights to `keep`.

    Making it a second time changes nothing, so a fold that was cut short can be made again. It leaves the content
    hash stale on purpose, so that fetching the page again does not replace what the body has gained.
    """
    fields, left_over = folded(keep.front, drop.front, _places_for_the_special_keys(keep, drop))
    # A source that is no address is the user's own words.
    if drop.get("source") not in ("", drop.source, keep.get("source")):
        left_over.append("source")
    lines = drop.front.lines
    quoted = [*map(drop.front.source_of, left_over), *("".join(lines[span]) for span in drop.front.repeated)]
    blocks = _missing_blocks(keep, drop)
    blocks += [fenced(text, "yaml") for text in quoted]
    present = set(_blocks(keep.bare_body))
    additions = [block for block in blocks if block not in present]
    carried = "".join(quoted)
    comments = [comment for comment in comments_by_line(drop.front) if comment and comment not in carried]
    body = (
        with_highlights("\n\n".join([keep.bare_body, *additions]), keep.highlights)
        if additions
        else keep.body
    )
    body = with_highlights(body, drop.highlights)
    return Edit(fields, None if body == keep.body else body, comments)


def _places_for_the_special_keys(keep: Note, drop: Note) -> dict[str, list[str]]:
    """Return the dropped note's title, date and source, as items of the lists that have room for them."""
    urls = [url for url in [drop.source, *drop.items("urls")] if url and not _is_source_of(keep, url)]
    titles = [] if drop.is_titled_by_address else [drop.title]
    dates = [drop.get("collected_at"), *drop.items("also_collected_at")]
    return {
        "urls": urls,
        "aliases": [title for title in [*titles, *drop.items("aliases")] if title != keep.title],
        "also_collected_at": [date for date in dates if date != keep.get("collected_at")],
    }


def _is_source_of(note: Note, url: str) -> bool:
    return bool(note.source) and is_web_address(url) and link_id(url) == link_id(note.source)


def _missing_blocks(keep: Note, drop: Note) -> list[str]:
    """Return the paragraphs that only the dropped note has."""
    # A message or a file never changes.
    is_same_origin = drop.id == keep.id and drop.kind not in ("web", BOOK)
    if drop.is_untouched and (drop.awaits_content or is_same_origin):
        return []
    present = {f"<{drop.source}>", *_blocks(keep.bare_body)}
    missing = [block for block in _blocks(drop.bare_body) if block not in present]
    if drop.is_untouched and (keep.has_remote_images or drop.has_remote_images):
        # Two captures of one page may differ only in which of its pictures have been saved so far.
        seen = {readable(block)[0] for block in present}
        return [block for block in missing if readable(block)[0] not in seen]
    return missing


def _blocks(markdown: str) -> list[str]:
    """Split Markdown into paragraphs, keeping each block of code whole."""
    blocks: list[str] = []
    is_in_code = False
    for paragraph in markdown.split("\n\n"):
        if is_in_code:
            blocks[-1] += f"\n\n{paragraph}"
        elif paragraph.strip():
            blocks.append(paragraph.strip("\n"))
        is_in_code ^= bool(len(re.findall(r"^[ \t]*```", paragraph, re.MULTILINE)) % 2)
    return blocks
