"""This module defines what an assistant can do. It is told the public methods' docstrings and types."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from kbtray.app import App
from kbtray.capture import intake
from kbtray.capture.captures import Capture
from kbtray.core.addresses import host_of, is_listed, is_private_host, is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.index_updates import IndexUpdater
from kbtray.engine.job_waiter import JobWaiter
from kbtray.index.search.results import Order
from kbtray.links.one_time import is_secret
from kbtray.mcp.note_lists import OPTIONAL_FIELDS, NoteLists, Record, date_filters, highlight_records
from kbtray.mcp.sanitising import without_remote_images
from kbtray.privacy import Destination, as_shown_to_assistant, may_send
from kbtray.text.inert import inert, without_joiners
from kbtray.vault import origins
from kbtray.vault.linked_folders import LinkedFolders
from kbtray.vault.listing import is_note_name
from kbtray.vault.note import Note

_CHARACTERS_PER_READ = 20_000

Limit = Annotated[int, Field(ge=1, le=50)]
Offset = Annotated[int, Field(ge=0, le=10**9, description="The `next_offset` of the previous page.")]
After = Annotated[str, Field(description="Only notes saved on or after this day, as YYYY-MM-DD.")]
Before = Annotated[str, Field(description="Only notes saved before this day, as YYYY-MM-DD.")]
NotePath = Annotated[str, Field(description="A `path` that another tool returned.")]


class Tools:
    """Tools holds what an assistant can do over MCP, with one public method for each tool.

    None shows a note that `privacy.may_send` withholds.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._waiter = JobWaiter(app)
        self._index = IndexUpdater(app)
        self._lists = NoteLists(app, self._find)
        self._waiting = threading.Lock()  # Calls come on several threads, and only one may act as the engine.

    def search(
        self,
        query: str,
        limit: Limit = 10,
        offset: Offset = 0,
        after: After = "",
        before: Before = "",
        order: Order = Order.BEST,
    ) -> Record:
        """Find notes by words or meaning, each with its date, tags, summary and highlights.

        Understands "phrases", -word, tag:, site:, type:, is:unread, is:read, is:starred and has:highlights.
        A note with `guess` does not match, and is only the nearest. One with `status` "review" is a short page.
        `searched_instead` gives the query with its slips corrected. Quote a word to keep it as it is.
        `filtered_by` names a time, site or kind that the query gave in plain words, such as "pdf last month".
        Filters alone list the newest first. If `next_offset` is not null, pass it as `offset` for more.
        """
        self._catch_up()
        return self._lists.matching(query, date_filters(after, before), order, offset, limit)

    def read(self, path: NotePath, offset: Annotated[int, Field(ge=0)] = 0) -> Record:
        """Read a note as Markdown. If `next_offset` is not null, pass it as `offset` for the rest."""
        self._catch_up()  # A link is shown or withheld according to the note that it leads to now.
        note = self._shown(self._note(path))
        text, end = without_joiners(note.readable_body), offset + _CHARACTERS_PER_READ
        return {
            "path": self._path(note),
            "title": note.title,
            "source": note.source,
            "tags": note.tags,
            **{key: note.get(key) for key in OPTIONAL_FIELDS if note.get(key)},
            "unread": note.is_unread,
            "starred": note.is_starred,
            "highlights": [] if offset else highlight_records(note),
            "text": text[offset:end],
            "next_offset": end if end < len(text) else None,
        }

    def related(self, path: NotePath, limit: Limit = 5, offset: Offset = 0) -> Record:
        """List notes on the same subject as this one."""
        self._catch_up()
        return self._lists.related(self._note(path).path, offset, limit)

    def recent(self, limit: Limit = 10, offset: Offset = 0, after: After = "", before: Before = "") -> Record:
        """List the newest notes, each with its date, tags, summary and highlights.

        For a week's notes, give `after`, and pass `next_offset` as `offset` until it is null.
        """
        return self.search("", limit, offset, after, before)

    def save(
        self,
        url: Annotated[str, Field(description="A public web page, which kbtray fetches.")] = "",
        text: Annotated[str, Field(description="Markdown to keep as a new note.")] = "",
        title: str = "",
        tags: Sequence[str] = (),
        remark: Annotated[str, Field(description="Why it is worth keeping.")] = "",
    ) -> Record:
        """Save a link or some text. Give either `url` or `text`."""
        app, url = self._app, url.strip()
        if not app.settings.mcp.save:
            raise KbtrayError(tr("The user has switched saving off (mcp.save)."))
        if bool(url) == bool(text):
            raise KbtrayError(tr("Give either url or text."))
        text = inert(without_remote_images(text), keep_tags=True)
        capture = Capture(origins.MCP, url, text, title, tuple(tags), remark)
        if url:
            self._check_link(url)
        accepted = intake.save_link(app, capture) if url else intake.save_text(app, capture)
        with self._waiting:
            self._waiter.finish([accepted.id])
        if not (note := accepted.note and accepted.note_now(app.vault)) or not self._may_read(note):
            return {"id": accepted.id, "status": "saved"}
        return {
            "id": note.id,
            "path": self._path(note),
            "title": self._shown(note).title,
            "status": note.status or "ok",
            "error": note.get("error"),
        }

    def _check_link(self, url: str) -> None:
        """Refuse a link before it is even stored. The fetch checks again, with the addresses that it really meets."""
        if not is_web_address(url):
            raise KbtrayError(tr("This is not a valid web address."))
        if is_secret(url):
            raise KbtrayError(tr("An assistant cannot save a sign-in or one-time link."))
        if is_private_host(host_of(url)) and not is_listed(url, self._app.settings.capture.trusted_hosts):
            message = tr("An assistant cannot save a private address unless it is in capture.trusted_hosts.")
            raise KbtrayError(message)

    def _catch_up(self) -> None:
        with self._waiting:
            self._index.catch_up()

    def _path(self, note: Note) -> str:
        """Return the note's full path. Bytes that are not UTF-8 stay escaped, since JSON cannot carry them."""
        return str(Path(self._app.vault.root, note.path))

    def _shown(self, note: Note) -> Note:
        return as_shown_to_assistant(self._app, note)

    def _note(self, path: str) -> Note:
        if note := self._find(path):
            return note
        raise KbtrayError(tr("The vault has no such note, or the user does not let assistants read it."))

    def _find(self, path: str) -> Note | None:
        """Return the note at this path, if it lies inside the vault and the assistant may read it."""
        return note if (note := self._read(path)) and self._may_read(note) else None

    def _read(self, path: str) -> Note | None:
        vault = self._app.vault
        vault.layout.check()
        with suppress(KbtrayError, OSError, ValueError, RuntimeError):
            file = Path(os.path.normpath(vault.root / path))
            # This check comes before any look at the disk: on Windows, looking at a network path signs in there.
            file.relative_to(os.path.normpath(vault.root))
            inside = LinkedFolders(vault.root).path_of(file)
            if inside and is_note_name(inside) and file.is_file():
                return vault.read(inside)
        return None

    def _may_read(self, note: Note) -> bool:
        return may_send(self._app, note, Destination.ASSISTANT)
