"""This module defines a capture: the link, text or file that was given to kbtray, with all that came with it."""

import time
from datetime import datetime

import msgspec

from kbtray.jobs.kinds import Job, JobKind
from kbtray.vault.note import Note
from kbtray.vault.origins import origin_of

_FRESH_SECONDS = 600


class Capture(msgspec.Struct, frozen=True, omit_defaults=True):
    """A Capture holds what the user gave. It is a job's payload, so its note can be made later if the vault is away."""

    via: str = ""  # the name of an origin in `vault.origins`
    url: str = ""
    text: str = ""
    title: str = ""
    tags: tuple[str, ...] = ()
    remark: str = ""
    collected_at: datetime = msgspec.field(default_factory=lambda: datetime.now().astimezone())
    has_note: bool = False  # Its pending note has been written.
    note_type: str = "text"
    file_name: str = ""
    folder: str = ""  # where a bookmark was filed
    is_dated: bool = False  # Its `collected_at` comes from an export.
    is_private: bool = False  # The user says so, or its words come from something private.
    is_private_link: bool = False  # Its address alone shows that it is private.
    is_selection: bool = False  # The text is Markdown made from part of a page, so its images are saved.
    is_again: bool = False  # It is to be fetched even if its note is complete.
    is_forced: bool = False  # Whatever the link gives now is taken, even if that is another page.
    is_bulk: bool = False  # It is one of many, and nobody is waiting for it.

    @classmethod
    def of_note(cls, note: Note, *, is_bulk: bool = False) -> "Capture":
        """Return the capture of a link's note, with all that it takes to make the note again."""
        return cls(
            note.get("via"),
            note.source,
            title="" if note.is_titled_by_address else note.title,
            tags=tuple(note.tags),
            remark=note.get("remark"),
            collected_at=note.collected_at or datetime.now().astimezone(),
            has_note=True,
            folder=note.get("folder"),
            is_private=note.is_private,
            is_bulk=is_bulk,
        )

    @property
    def waits_its_turn(self) -> bool:
        """Return whether it is fetched at an import's pace."""
        return (self.is_bulk or origin_of(self.via).is_bulk) and not self.is_again

    @property
    def is_recent(self) -> bool:
        return time.time() - self.collected_at.timestamp() < _FRESH_SECONDS

    def job(self, kind: JobKind["Capture"], note_id: str, host: str = "") -> Job:
        """Make a job that carries this capture. It is urgent if the user is likely to be waiting for it."""
        is_old = origin_of(self.via).has_history and not (self.is_recent or self.is_again)
        return kind.job(note_id, self, host=host, urgent=not (is_old or self.waits_its_turn))
