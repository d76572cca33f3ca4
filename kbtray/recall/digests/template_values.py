"""This module turns notes into what a template is given.

All of that is finished Markdown, so a note's text stays text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kbtray import llm
from kbtray.context import Context
from kbtray.core.addresses import site_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.privacy import Destination, is_confidential, may_send
from kbtray.recall.answers import generation
from kbtray.recall.summaries.gist import Gist, width
from kbtray.text.folding import one_line
from kbtray.text.highlights import Highlight
from kbtray.text.markdown import escape, link
from kbtray.vault.edits import relative_link
from kbtray.vault.note import Note

_MOST_REQUESTS = 12
_LONGEST_TITLE, _LONGEST_CITED_TITLE = 120, 44  # in columns
_LONGEST_HIGHLIGHT = 600  # characters

Entry = dict[str, object]


@dataclass
class TemplateValues:
    """TemplateValues turns notes into the Markdown that a digest's template is given, and keeps track of their
    privacy.

    A digest is written either into the vault, at about `path`, or for a chat.
    """

    context: Context
    path: str
    template: str = ""  # the template's text
    for_chat: bool = False
    is_private: bool = False  # whether the digest has drawn on a private note
    notices: list[str] = field(default_factory=list)
    admitted: set[str] = field(default_factory=set)  # These notes are checked again before sending.
    _requests: int = 0
    _gave_withheld: bool = False  # whether the template has been given a note that the model may not read
    _gists: dict[str, Gist] = field(default_factory=dict)

    def admits(self, note: Note) -> bool:
        """Return whether the digest may use this note. For a chat, also remember that it did."""
        if self.for_chat:
            if not may_send(self.context, note, Destination.CHAT):
                return False
            self.admitted.add(note.id or note.path)
        return True

    def gist(self, note: Note) -> Gist:
        return self._gists.setdefault(note.path, Gist(note, self.context.tokenizer))

    def entry(self, note: Note, **more: object) -> Entry:
        """Return what a template is told about one note."""
        return {
            "link": self._link(note, _LONGEST_TITLE),
            "short_link": self._link(note, _LONGEST_CITED_TITLE),
            "title": escape(note.title),
            "site": escape(site_of(note.source)),
            "date": f"{note.collected_at:%Y-%m-%d}" if note.collected_at else "",
            "tags": [escape(one_line(tag)) for tag in note.tags],
            "remark": escape(one_line(note.get("remark"))),
            "sentence": escape(one_line(self._sentence(note))),
            **more,
        }

    def with_highlights(self, note: Note, highlights: Sequence[Highlight], **more: object) -> Entry:
        return self.entry(note, highlights=list(map(_highlight_entry, highlights)), **more)

    def statement(self, text: str, *notes: Note) -> Entry:
        """Return a sentence for a template, with links to the notes that it comes from."""
        links = {note.path: self._link(note, _LONGEST_CITED_TITLE) for note in notes}
        return {"text": escape(one_line(text)), "source": " · ".join(links.values())}

    def write(self, instruction: str, passages: Sequence[tuple[Note, str]], about: str = "") -> list[Entry]:
        """Have the model write statements from the passages that it may read.

        Return none if there is no model, or once it has failed. The template then falls back on the notes' own
        sentences.
        """
        settings = self.context.settings.llm
        allowed = [each for each in passages if may_send(self.context, each[0], Destination.MODEL)]
        sent = allowed[: generation.MOST_PASSAGES]
        if self.for_chat or not (sent and settings.model) or self.notices or self._requests == _MOST_REQUESTS:
            return []
        if self._gave_withheld and instruction not in self.template:  # It may be made of that note's words.
            notice = tr(
                "The model was not asked: the template's instruction could quote a note that may not be sent."
            )
            self.notices.append(notice)
            return []
        self._requests += 1
        task = " ".join(filter(None, [instruction, about, tr("Write in English.")]))
        try:
            statements = generation.write(self.context, task, sent)
        except KbtrayError as error:
            self.notices.append(str(error))
            return []
        self.is_private |= any(is_confidential(self.context, note) for note, _ in sent)
        return [self.statement(each.text, *(sent[at][0] for at in each.sources)) for each in statements or ()]

    def _sentence(self, note: Note) -> str:
        """Return a line that says what the note is about. A summary is labelled, or it would pass for a quotation."""
        if llm.is_set_up(self.context) and note.id and note.get("summary"):
            return tr("Summary: {summary}", summary=note.get("summary"))
        return self.gist(note).lead

    def _link(self, note: Note, longest: int) -> str:
        """Return a link to the note. Whatever shows a note links to it, so its privacy is recorded here."""
        self.is_private |= is_confidential(self.context, note)
        self._gave_withheld |= not may_send(self.context, note, Destination.MODEL)
        title = note.title[:longest]
        while width(title) > longest:
            title = title[:-1]
        if title != note.title:
            title = re.sub(r" [A-Za-z]{0,12}$", "", title) + "…"
        if self.for_chat:
            return link(title, note.source) if note.source else escape(title)
        return f"[{escape(title)}]({relative_link(self.path, note.path)})"


def _highlight_entry(highlight: Highlight) -> Entry:
    text = one_line(highlight.text)
    text = text if len(text) <= _LONGEST_HIGHLIGHT else f"{text[:_LONGEST_HIGHLIGHT].rstrip()}…"
    return {"text": escape(text), "comment": escape(one_line(highlight.comment))}
