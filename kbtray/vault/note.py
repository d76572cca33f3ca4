"""This module reads one Markdown file, kbtray's or the user's, and works out its text after an edit. It does no I/O."""

import hashlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from kbtray.core.addresses import is_web_address
from kbtray.core.loading import load
from kbtray.text.folding import one_line
from kbtray.text.highlights import Highlight, highlights_in, with_fewer_highlights, without_highlights
from kbtray.text.markdown import first_heading
from kbtray.vault import drawings, front_matter
from kbtray.vault.aliases import alias_for
from kbtray.vault.fields import ATTACHMENT, BOOK, FINGERPRINTS, Trace, fingerprints_of, status_of
from kbtray.vault.fields import FAILED as FAILED
from kbtray.vault.fields import PENDING as PENDING
from kbtray.vault.fields import REVIEW as REVIEW
from kbtray.vault.identity import ID, link_id
from kbtray.vault.key_order import rank_of
from kbtray.vault.path_encoding import shown
from kbtray.vault.rewriting import rewritten

NEW_VERSION_SUFFIX = ".new-version.md"
FROM_BROWSER = "browser"  # the value of `text_from`
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")
_MOST_CHOICES = 128  # which is all of them for up to seven highlights
_REMOTE_IMAGE = re.compile(r"!\[[^\]\[]*\]\(https?:")
_ADDRESS_KEY = re.compile(r"^(?:source|url):(.*(?:\n[ \t-].*)*)", re.IGNORECASE | re.MULTILINE)
_OUR_ID_LINE = re.compile(rf"""(?<![^\r\n])id: ['"]?({ID.pattern})\b""")


@dataclass(frozen=True)
class Edit:
    """An Edit is a change to one note's front matter or body.

    Values of kbtray's own go through `fields.changes_for` first.
    """

    fields: Mapping[str, object] = field(default_factory=dict)  # None removes a key.
    body: str | None = None
    comments: Sequence[str] = ()  # for the front matter
    written_body: str | None = None  # It replaces `Note.written_body` exactly, whereas `body` is tidied.


@dataclass(frozen=True)
class Draft:
    """A Draft is the content that a source offers for a note."""

    title: str
    body: str = ""
    fields: Mapping[str, object] = field(default_factory=dict)


class Note:
    """A Note is one file's text as it was when it was read. An edit makes a new Note."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path  # relative to the vault, with forward slashes
        self.text = text
        self.front, self._front_start, self._body_start = front_matter.split(text)

    @classmethod
    def new(
        cls,
        note_id: str,
        kind: str,
        draft: Draft,
        collected_at: datetime,
        path: str = "",
        traces: Mapping[Trace, str | None] = {},
    ) -> "Note":
        """Make the note of a new capture. Without a path, it is made for a file that is not named by its title."""
        title = one_line(draft.title)
        alias = alias_for(title, path, str(draft.fields.get("source") or ""))
        fields = {
            "id": note_id,
            "title": title,
            "aliases": [alias] if alias else None,
            "type": kind,
            "collected_at": collected_at,
            "keywords": [],
            "tags": [],
            **{key: value for key, value in draft.fields.items() if value},
            "content_hash": content_hash(title, draft.body),
        }
        # A first title may be the user's, as a bookmark's is, so it gets no fingerprint.
        own_values = {key: value for key, value in fields.items() if value and key != "title"}
        fields[FINGERPRINTS] = fingerprints_of(own_values, {**traces, Trace.ALIAS: alias})
        in_order = {key: fields[key] for key in sorted(fields, key=rank_of)}
        return cls(path, cls("", "").edited(Edit(in_order, draft.body)))

    def get(self, key: str) -> str:
        return self.front.get(key)

    def items(self, key: str) -> list[str]:
        return self.front.items(key)

    @cached_property
    def id(self) -> str:
        """Return the id, or an empty string for the user's own files. Broken front matter does not hide it."""
        if self.front.is_broken:
            match = _OUR_ID_LINE.search(self.front.text)
            return match[1] if match else ""
        return self.get("id") if ID.fullmatch(self.get("id")) and self.get("collected_at") else ""

    @property
    def written_body(self) -> str:
        """Return all that follows the front matter, with the file's own line endings and blank lines."""
        return self.text[self._body_start :]

    @cached_property
    def body(self) -> str:
        return _tidy(self.written_body)

    @cached_property
    def bare_body(self) -> str:
        """Return the body without the user's highlights and their comments."""
        return _tidy(without_highlights(self.body))

    @cached_property
    def highlights(self) -> list[Highlight]:
        return highlights_in(self.body)

    @cached_property
    def readable_body(self) -> str:
        """Return the body to search and to show, which for a drawing is its words without its data."""
        return drawings.words_of(self.body) if drawings.is_drawing(self.path, self.front) else self.body

    @cached_property
    def title(self) -> str:
        """Return the `title` key. Without one, the user's own file goes by its name, as it does in Obsidian."""
        heading = first_heading(self.body) if self.id and not self.get("title") else ""
        return one_line(self.get("title") or heading or self._file_name)

    @property
    def other_titles(self) -> list[str]:
        """Return what else counts as a title in a search: the name and first heading of the user's own file."""
        titles = [] if self.id else map(one_line, [self._file_name, first_heading(self.readable_body)])
        return [title for title in dict.fromkeys(titles) if title and title != self.title]

    @property
    def _file_name(self) -> str:
        return shown(PurePosixPath(self.path).stem)

    @property
    def status(self) -> str:
        return status_of(self.front) if self.id else ""

    @property
    def kind(self) -> str:
        return self.get("type") if self.id else ""

    @property
    def source(self) -> str:
        if not self.id:
            return next(iter(self.clipped_addresses), "")
        return self.get("source") if is_web_address(self.get("source")) else ""

    @cached_property
    def clipped_addresses(self) -> list[str]:
        """Return the addresses under `source` and `url` in the user's own file, which is where clippers write them."""
        if self.id:
            return []
        if self.front.is_broken:  # Clippers' templates often leave a title or a Markdown link unquoted.
            texts = _ADDRESS_KEY.findall(self.front.text)
        else:
            keys = [key for name in ("source", "url") for key in self.front.values if key.lower() == name]
            values = [self.front.values[key] for key in keys]
            texts = [text for value in values for text in ([value] if isinstance(value, str) else value)]
        return [url for text in texts for url in _addresses_in(text.strip())]

    @property
    def tags(self) -> list[str]:
        return [tag.removeprefix("#") for tag in self.items("tags")]

    @property
    def is_private(self) -> bool:
        return self.front.is_private

    @property
    def is_of_a_link(self) -> bool:
        """Return whether it is the capture of its source. A quotation or a copied picture merely names one."""
        return bool(self.source) and (self.kind == "web" or self.id == link_id(self.source))

    @property
    def is_from_browser(self) -> bool:
        """Return whether its text was read in the user's own browser, so that no fetch may replace it."""
        return bool(self.id) and self.get("text_from") == FROM_BROWSER

    @property
    def is_own_file(self) -> bool:
        """Return whether the user wrote it, or gave kbtray the file or the book's marks that it was made from."""
        return not self.id or self.kind == BOOK or (bool(self.attachment) and not self.is_of_a_link)

    @property
    def attachment(self) -> str:
        """Return the path of the file that it was made from, if any. The user's own use of this key is ignored."""
        path = self.get("attachment")
        return path if self.kind == "file" or ATTACHMENT.fullmatch(path) else ""

    @property
    def has_only_its_link(self) -> bool:
        """Return whether its body is still what it was given on arrival: the link to its page, or to its file."""
        if self.attachment:
            return self.awaits_content and "\n" not in self.bare_body
        return self.is_of_a_link and self.bare_body == f"<{self.source}>"

    @property
    def is_titled_by_address(self) -> bool:
        return bool(self.source) and self.title == address_as_title(self.source)

    @property
    def may_hold_message_words(self) -> bool:
        """Return whether it has a remark, tags or a first title, all of which a Feishu message gives to its links."""
        has_first_title = self.awaits_content and not self.is_titled_by_address
        return bool(self.id and (self.get("remark") or self.tags or has_first_title))

    @property
    def has_remote_images(self) -> bool:
        return bool(_REMOTE_IMAGE.search(self.body))

    @property
    def is_read(self) -> bool:
        return self.get("read").lower() in _YES

    @property
    def is_unread(self) -> bool:
        """Return whether it awaits reading. What kbtray saves does until it is marked, and other files if they say so.

        A `read` that is neither yes nor no, such as a date, is the user's own record of having read it.
        """
        return self.get("read").lower() in _NO or bool(self.id and not self.get("read"))

    @property
    def is_starred(self) -> bool:
        return self.get("starred").lower() in _YES

    @property
    def awaits_content(self) -> bool:
        return self.status in (PENDING, FAILED)

    @property
    def collected_at(self) -> datetime | None:
        try:
            time = datetime.fromisoformat(self.get("collected_at"))
            return time if time.tzinfo else time.astimezone()
        except (ValueError, OverflowError, OSError):
            return None

    @property
    def timestamp(self) -> float:
        """Return when it was collected as a Unix time, or 0 if it has no date."""
        return time.timestamp() if (time := self.collected_at) else 0

    @cached_property
    def is_untouched(self) -> bool:
        """Return whether the title and body are as kbtray last wrote them. Highlights do not count."""
        recorded, title = self.get("content_hash"), self.get("title")
        return bool(recorded) and any(recorded == _hash(title, body) for body in self._bodies_as_saved())

    def _bodies_as_saved(self) -> Iterator[str]:
        """Yield what the body may have been when its hash was taken, the quickest to work out first.

        Format 1 allows a hash that covers the `==` which a text or a file came with. Nothing tells those from the
        highlights that were added later, so each choice is tried.
        """
        yield self.body
        yield self.bare_body
        if self.kind in ("text", "file"):
            yield from itertools.islice(with_fewer_highlights(self.body), _MOST_CHOICES)

    def edited(self, edit: Edit) -> str:
        """Return the file's text after the edit, keeping the file's own line endings."""
        newline = first[0] if (first := front_matter.NEWLINE.search(self.text)) else "\n"
        head, rest = self.text[: self._body_start], self.text[self._body_start :]
        if edit.fields or edit.comments:
            fence, front_end = f"---{newline}", self._front_start + len(self.front.text)
            opening, closing = head[: self._front_start] or fence, head[front_end:] or fence
            head = opening + rewritten(self.front, edit.fields, edit.comments, newline) + closing
        if edit.body and head and not head.endswith(("\n", "\r")):
            head += newline
        if edit.body is not None:
            rest = f"\n{_tidy(edit.body)}\n".replace("\n", newline) if edit.body.strip() else ""
        return head + (rest if edit.written_body is None else edit.written_body)


def address_as_title(url: str) -> str:
    """Return what a link's note is called until its page has been fetched."""
    return one_line(url.partition("://")[2].rstrip("/"))


def content_hash(title: str, body: str) -> str:
    """Return the hash that shows whether the user has edited a note's title or body.

    Editors and sync tools change line endings and the last newline, so those do not count. Nor do highlights.
    """
    return _hash(title, without_highlights(body))


def _hash(title: str, body: str) -> str:
    return hashlib.sha256(f"{title}\n{_tidy(body)}".encode(errors="replace")).hexdigest()[:16]


def _addresses_in(text: str) -> list[str]:
    """Return the addresses in a value. One that stands alone is taken whole, whatever punctuation it ends in."""
    if "://" not in text or (is_web_address(text) and len(text.split()) == 1):
        return [text] if is_web_address(text) else []
    # Few notes need this, and loading it would slow the start of every command.
    links: list[str] = load("kbtray.links.link_finding:find_links")(text)
    return links


def _tidy(body: str) -> str:
    return "" if body.isspace() else re.sub("\r(?:\r?\n)?", "\n", body).strip("\n")
