"""This module defines all that the extension can ask of the host, with the limits, and what the host answers.

A request is a JSON object with an `id` of the extension's choosing, a `type`, and that type's fields. The reply is
`{"id", "result"}` or `{"id", "error": {"code", "message"}}`. Its `id` is null if the request's could not be read.
Replies may come in any order. `bytes` travel as base64, and text must hold no half of a surrogate pair.
"""

from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta

from kbtray.core.errors import KbtrayError
from kbtray.core.limits import MEGABYTE, MOST_IMAGES

LARGEST_REQUEST = 60 * MEGABYTE  # Chromium itself sends at most 64 MiB.
LARGEST_REPLY = 1 * MEGABYTE  # A browser ends the host if a reply is over 1 MiB.

NoteId = Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z")]
Address = Annotated[str, Meta(max_length=100_000)]
Line = Annotated[str, Meta(max_length=10_000)]
Words = Annotated[str, Meta(max_length=100_000)]
Tags = Annotated[tuple[Annotated[str, Meta(max_length=200)], ...], Meta(max_length=100)]


class Refusal(StrEnum):
    """A Refusal is the `code` of an error, by which the extension chooses what to do. Its `message` is for the user."""

    MALFORMED = "malformed"
    TOO_LARGE = "too-large"
    SWITCHED_OFF = "switched-off"
    NEEDS_PAGE = "needs-page"  # The page must be saved before this highlight can be made.
    FAILED = "failed"


class RefusedError(KbtrayError):
    """A request was refused for a reason that the extension acts on."""

    def __init__(self, refusal: Refusal, message: str) -> None:
        super().__init__(message)
        self.refusal = refusal


class Request(msgspec.Struct, frozen=True, tag_field="type", kw_only=True):
    """This is the base of all requests."""

    id: int


class StandBy(Request, frozen=True, tag="stand_by"):
    """The user is browsing, so a running engine should have its extractor loaded. The result is null."""


class Prepare(Request, frozen=True, tag="prepare"):
    """A page is about to be saved, so the extractor should load while the page is being read. The result is null."""


class SavePage(Request, frozen=True, tag="save_page"):
    """Save a tab: a page as it is drawn, or a file such as a PDF. The result is a `Saved`, once it is on disk."""

    url: Address
    title: Line = ""
    html: str = ""
    file: bytes = b""
    content_type: Line = ""  # of the file


class SaveSelection(Request, frozen=True, tag="save_selection"):
    """Save a selection, which becomes a highlight if its page has a note. The result is a `Saved`."""

    url: Address
    text: str
    html: str = ""
    before: Line = ""  # the text that is shown just ahead of it


class SaveLink(Request, frozen=True, tag="save_link"):
    """Have kbtray fetch a link itself, as `kbtray add` does. The result is a `Saved`."""

    url: Address


class SavePicture(Request, frozen=True, tag="save_picture"):
    """Save one picture as a note. Without its data, kbtray downloads it. The result is a `Saved`."""

    url: Address  # of the page
    address: Address = ""
    data: bytes = b""


class Finish(Request, frozen=True, tag="finish"):
    """Wait until a saved note has its text and is searchable, or has failed. The result is a `Finished`."""

    note: NoteId


class AddPictures(Request, frozen=True, tag="add_pictures"):
    """Give a note some of the pictures that `Finished` asked for. The result is null.

    After the last such request, kbtray itself downloads those that were neither given nor refused.
    """

    note: NoteId
    pictures: Annotated[dict[Address, bytes], Meta(max_length=MOST_IMAGES)] = {}
    # The server would not give these to the browser, so it will not give them to kbtray. Send them all at the end.
    refused: Annotated[tuple[Address, ...], Meta(max_length=MOST_IMAGES)] = ()
    is_last: bool = False


class AddHighlight(Request, frozen=True, tag="highlight"):
    """Highlight a selection in its page's note. The same passage again sets its comment. The result is a `Saved`.

    If the page has no note or the note lacks the passage, this is refused with `NEEDS_PAGE`. Once the page has been
    sent, a passage that the note still lacks is quoted.
    """

    url: Address
    text: str
    html: str = ""
    before: Line = ""
    comment: Words = ""
    has_sent_page: bool = False


class RemoveHighlight(Request, frozen=True, tag="remove_highlight"):
    """Remove the highlight that has this `text` and `before`, as a `NoteView` gave them. The result is a `NoteView`."""

    note: NoteId
    text: str
    before: Line = ""


class SetComment(Request, frozen=True, tag="set_comment"):
    """Replace the comment of such a highlight. An empty one removes it. The result is a `Saved`."""

    note: NoteId
    text: str
    before: Line = ""
    comment: Words = ""


class LookUp(Request, frozen=True, tag="look_up"):
    """Ask whether a page is saved. Its address is neither stored nor logged. The result is a `NoteView`, or null."""

    url: Address


class Annotate(Request, frozen=True, tag="annotate"):
    """Add tags or a remark to a note, remove tags, or set its private mark. The result is a `NoteView`."""

    note: NoteId
    tags: Tags = ()
    untags: Tags = ()
    remark: Words = ""  # It goes below any remark that the note has.
    private: bool | None = None
    is_public_site: bool | None = None  # whether later pages of the note's site go unmarked


class Undo(Request, frozen=True, tag="undo"):
    """Take back a recent save: restore the earlier text, or trash the note. The result is a `NoteView`, or null."""

    note: NoteId


class Open(Request, frozen=True, tag="open"):
    """Show a note in the library, starting the tray if need be. Give its id, or a hit's path. The result is null."""

    note: NoteId | None = None
    path: Line = ""


class Search(Request, frozen=True, tag="search"):
    """Search the vault, or list its latest notes for an empty query. The result is a `Found`."""

    query: Line
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


class CompleteTag(Request, frozen=True, tag="complete_tag"):
    """List the known tags that the typed word could become, also by pinyin. The result is a list of them."""

    typed: Line = ""


AnyRequest = (
    StandBy
    | Prepare
    | SavePage
    | SaveSelection
    | SaveLink
    | SavePicture
    | Finish
    | AddPictures
    | AddHighlight
    | RemoveHighlight
    | SetComment
    | LookUp
    | Annotate
    | Undo
    | Open
    | Search
    | CompleteTag
)


class HighlightView(msgspec.Struct, frozen=True):
    """A HighlightView is a highlighted passage as the note shows it, with a formula as its `$tex$`."""

    text: str
    before: str
    comment: str


class NoteView(msgspec.Struct, frozen=True):
    """A NoteView is what the extension is told about a note."""

    id: str  # It may differ from the id that was asked about, if two notes were folded.
    title: str
    status: str  # ok, pending, failed, or review for a short page
    error: str = ""
    site: str = ""
    collected_at: float = 0  # Unix time
    tags: list[str] = []
    remark: str = ""
    is_private: bool = False
    is_public_site: bool = False
    undoable_at: float | None = None  # the Unix time of the save that `Undo` would take back
    highlights: list[HighlightView] = []


class Saved(msgspec.Struct, frozen=True):
    """A Saved is the receipt for a capture that is safe on disk."""

    id: str
    note: (
        NoteView | None
    )  # This is null while the vault is away, and kbtray holds the capture until it is back.
    is_new: bool
    highlight: HighlightView | None = None  # what was highlighted, if that is what became of the capture
    absorbed: list[HighlightView] = []  # the smaller highlights that it has overlapped, and so taken in


class Finished(msgspec.Struct, frozen=True):
    """A Finished says how a save has ended, and which pictures the browser should now send."""

    note: NoteView | None
    error: str = ""  # why the note did not get this text
    pictures: list[str] = []  # absolute addresses


class FoundNote(msgspec.Struct, frozen=True):
    """A FoundNote is one hit of a search."""

    path: str
    title: str
    snippet: str
    source: str
    time: float  # Unix time
    is_guess: bool  # It does not match, and is only the nearest.
    is_short_page: bool


class Found(msgspec.Struct, frozen=True):
    """A Found holds the hits of one search, with the words to emphasise in them."""

    hits: list[FoundNote]
    words: list[str]
    searched_instead: str  # the query with its slips corrected, if it had any
    filters: list[str]  # what the query's plain words were taken for, such as "Last month"
