"""This module makes a digest, and writes it into the vault or has it sent to Feishu."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.index.indexer import Indexer
from kbtray.index.search.searcher import Searcher
from kbtray.jobs.kinds import Job
from kbtray.jobs.shared_kinds import SEND_TO_FEISHU, Post
from kbtray.jobs.state import StateKey
from kbtray.recall.digests.review import Review
from kbtray.recall.digests.sandbox import render
from kbtray.recall.digests.template_values import TemplateValues
from kbtray.recall.digests.templates import TOPIC, Template, find_template
from kbtray.recall.digests.topic import NothingToSayError, Topic
from kbtray.recall.notes import DIGEST
from kbtray.recall.periods import Period, RequestError
from kbtray.recall.schedules import ReviewOrder, review_id
from kbtray.text.folding import fold, one_line
from kbtray.text.markdown import readable
from kbtray.vault.edits import write_content
from kbtray.vault.identity import origin_id, random_id
from kbtray.vault.names import slug
from kbtray.vault.note import Draft, Note

_LAST_SENT = StateKey("reviews.sent.{}", str, "")  # the id of the last review of each kind that was sent
_LONGEST_TOPIC = 200


class WrittenDigest(NamedTuple):
    """A WrittenDigest is a digest's note, with anything that the user should be told about its making."""

    note: Note
    notices: list[str]


class Digest:
    """A Digest is a request for one kind of digest. Its `subject` is a topic, or the name of a period."""

    def __init__(self, context: Context, searcher: Searcher, kind: str, subject: str, now: datetime) -> None:
        self._context = context
        self._searcher = searcher
        self._now = now
        self._template: Template = find_template(context.vault, kind)
        self._subject = one_line(subject)
        self._period = None
        if self._template.about != TOPIC:
            self._period = Period.named(self._template.about, self._subject, now.date())
        elif not 0 < len(self._subject) <= _LONGEST_TOPIC:
            raise RequestError(tr("Give a topic of at most {count} characters.", count=_LONGEST_TOPIC))

    def write(self) -> WrittenDigest:
        """Write the digest's note. Asking again on the same day replaces it, unless the user has written in it."""
        vault, kind, period, today = self._context.vault, self._template.kind, self._period, self._now.date()
        notices = self._correct_topic()
        values = TemplateValues(self._context, vault.layout.place("digests/any.md"), self._template.note.text)
        title, body = self._render(values)
        notices += values.notices
        draft = Draft(title, body, {"private": values.is_private})
        if period and period.last < today:
            note_id, name = review_id(kind, period), f"{period.name}-{slug(kind)}"
        else:  # A digest of a period that is still running must not take the place of its final review.
            note_id = origin_id("digest", f"{kind}:{today}:{fold(self._subject)}")
            name = f"{today:%Y%m%d}-{slug(f'{kind} {self._subject}')}"
        with vault.locked():
            known = vault.find(note_id)
            if known and known.is_untouched:
                return WrittenDigest(write_content(vault, known.path, draft), notices)
            note_id = random_id() if known else note_id
            note = Note.new(note_id, DIGEST, draft, self._now)
            note = vault.write_new(vault.layout.place(f"digests/{name}-{note_id[:6]}.md"), note.text)
            vault.saved_ids.add(note_id)
        return WrittenDigest(note, notices)

    def sending(self, key: str) -> Job:
        """Return the job that sends the digest to Feishu.

        Its text is made afresh from the notes that may be sent, so that not even a theme's name gives another one
        away.
        """
        self._correct_topic()
        values = TemplateValues(self._context, "", for_chat=True)
        try:
            title, body = self._render(values)
        except NothingToSayError:
            message = tr("Nothing was sent: it is all from private notes or your own files.")
            raise NothingToSayError(message) from None
        return SEND_TO_FEISHU.job(key, Post(f"{title}\n{_as_plain_text(body)}", sorted(values.admitted)))

    def _correct_topic(self) -> list[str]:
        """Take a sure correction for the topic, and return the notice of it. The index must have caught up by now."""
        if self._period or not (corrected := self._searcher.corrected(self._subject)):
            return []
        self._subject = corrected
        return [tr("Searched instead for: {query}", query=corrected)]

    def _render(self, values: TemplateValues) -> tuple[str, str]:
        """Return the digest's title and body."""
        template = self._template
        if self._period:
            given = Review(values, self._searcher, self._period, self._now).for_template()
        else:
            given = Topic(values, self._searcher, self._subject).for_template()
        given["today"] = str(self._now.date())
        subject = "{{ period }}" if self._period else "{{ topic }}"
        heading = template.note.get("title") or f"{template.name} {subject}"
        for_heading = given | {"topic": self._subject}  # A title is not Markdown, so it is not escaped.
        title, body = render(template, [(heading, for_heading), (template.note.body, given)])
        return one_line(title), body


def write_scheduled(context: Context, note_id: str, order: ReviewOrder, now: datetime | None = None) -> None:
    """Write a review that has come due. Sending is queued first, so that a crash in between loses neither."""
    if context.vault.knows(note_id):
        return
    context.vault.scan()
    searcher = context.shared(Indexer).searcher
    digest = Digest(context, searcher, order.kind, order.period, now or datetime.now().astimezone())
    sent = _LAST_SENT.of(order.kind)
    if context.settings.reviews.send_to_feishu and order.is_latest and context.state.get(sent) != note_id:
        with suppress(NothingToSayError):
            context.ledger.add(digest.sending(note_id))
            context.state.set(sent, note_id)
    with suppress(NothingToSayError):
        digest.write()


def _as_plain_text(markdown: str) -> str:
    """Return a digest as text for a chat, with each link's address written out after its label."""
    lines = []
    for line in re.sub(r"(?<!\\)\]\((https?://[^\s()]+)\)", r"](x) <\1> ", markdown).split("\n"):
        mark = "\n" if line.startswith("#") else "• " if re.match(r"(?:-|\d+\.) ", line) else ""
        if text := readable(line)[0]:
            lines.append(mark + text)
    return "\n".join(lines)
