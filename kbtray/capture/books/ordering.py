"""This module puts new passages among the paragraphs of a book's note, in reading order and under their chapters.

No paragraph that is there is moved. What the user wrote below a passage or a heading stays directly below it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from kbtray.capture.books.passages import Passage, plain, read_passage
from kbtray.text.markdown import blocks, escape
from kbtray.text.quotations import SIGNATURE

_HEADING = re.compile(r"\n*#{1,6} +(.*)")


@dataclass
class Paragraph:
    """A Paragraph is a block of a note: a passage, a heading, or something that the user wrote."""

    text: str
    passage: Passage | None = None
    heading: str = ""


def paragraphs_of(body: str) -> list[Paragraph]:
    paragraphs, chapter = [], ""
    for block in blocks(body) if body else ():
        if heading := _HEADING.match(block):
            chapter = plain(heading[1].strip())
        elif passage := read_passage(block):
            passage.chapter = chapter
        paragraphs.append(Paragraph(block, heading=chapter) if heading else Paragraph(block, passage))
    return paragraphs


def with_new_passages(paragraphs: list[Paragraph], chapters: dict[Passage, str]) -> str:
    """Return the body with each passage that it lacks. `chapters` has all of a book's passages, in reading order.

    Those that the note has already show where the others go, even if the user has renamed or removed the headings.
    """
    indexes = {each.passage: index for index, each in enumerate(paragraphs) if each.passage}
    # The highlights that are quoted under a closing heading stay last.
    end = next((index for index, each in enumerate(paragraphs) if SIGNATURE in each.text), len(paragraphs))
    has_chapters, followers = any(chapters.values()), _followers(list(chapters), indexes)
    added: dict[int, list[str]] = defaultdict(list)
    at, last_chapter = 0, ""
    for passage, chapter in chapters.items():
        if passage in indexes:
            at, last_chapter = indexes[passage] + 1, chapter
            continue
        follower = followers[passage]
        stop = indexes[follower] if follower and indexes[follower] >= at else end
        if chapter and chapter != last_chapter:
            headings = [index for index in range(at, stop) if paragraphs[index].heading]
            own = [index for index in headings if paragraphs[index].heading == chapter]
            if own or (follower and chapters[follower] == chapter):
                at = (own or headings or [at - 1])[-1] + 1
            else:
                at = (headings or [stop])[0]
                added[at].append(f"## {escape(chapter)}")
        at, last_chapter = _index_for(passage, paragraphs, range(at, stop), has_chapters), chapter
        added[at].append(str(passage))
    pieces = [text for index, each in enumerate(paragraphs) for text in (*added[index], each.text or None)]
    return "\n\n".join(text for text in (*pieces, *added[len(paragraphs)]) if text is not None)


def _followers(passages: list[Passage], present: dict[Passage, int]) -> dict[Passage, Passage | None]:
    """Return for each passage the next one that the note has."""
    followers: dict[Passage, Passage | None] = {}
    follower = None
    for passage in reversed(passages):
        followers[passage] = follower
        follower = passage if passage in present else follower
    return followers


def _index_for(passage: Passage, paragraphs: list[Paragraph], room: range, stops_at_heading: bool) -> int:
    """Return where a passage goes among others that the app no longer has, which only their labels can place."""
    at, place = room.start, passage.place
    for index in room:
        other = paragraphs[index].passage
        theirs = other and other.place
        if place and theirs and theirs.unit == place.unit and theirs.start > place.start:
            break
        if paragraphs[index].heading and stops_at_heading:
            break
        if other or (at == index and not paragraphs[index].heading):
            at = index + 1
    return at
