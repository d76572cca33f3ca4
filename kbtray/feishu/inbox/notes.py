"""This module holds the job that writes a message's note, and captures the links in it."""

import functools
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.shapes import local_time
from kbtray.feishu.inbox import job_kinds, unfinished
from kbtray.feishu.inbox.arrivals import SENDER_NAMES, is_outdated
from kbtray.feishu.inbox.cards import needs_a_call
from kbtray.feishu.inbox.fetching import Fetched
from kbtray.feishu.inbox.job_kinds import Arrival, Downloads, Reaction
from kbtray.feishu.inbox.message import Message, note_id_of
from kbtray.feishu.inbox.rendering import RenderedMessage, render
from kbtray.feishu.inbox.writer import without_placeholders
from kbtray.feishu.note_text import label
from kbtray.links.link_finding import copied_links
from kbtray.links.one_time import is_secret
from kbtray.privacy import is_private_link
from kbtray.text.keywords import keywords
from kbtray.text.markdown import prose
from kbtray.vault import origins
from kbtray.vault.edits import offer_fields, relative_link, write_content
from kbtray.vault.fields import changes_for, merge_tags
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft, Edit, Note
from kbtray.vault.store import Vault

KIND = "feishu_message"


@functools.cache
def scan_once(vault: Vault) -> None:
    """Scan a vault the first time that a process asks. A crash or lost data may have left notes that are not
    catalogued.
    """
    vault.scan()


def save_message(context: Context, note_id: str, arrival: Arrival) -> None:
    """Write or update a message's note, and queue its downloads and its reaction. A deleted note stays deleted."""
    vault, message = context.vault, arrival.message
    scan_once(vault)
    if vault.knows(note_id) and not vault.find(note_id):
        unfinished.forget_tries(context, note_id)
        return
    fetched = Fetched(context, message, bulk=arrival.is_backlog)
    rendered = render(fetched.message, fetched.children)
    words = keywords(context.tokenizer, "", without_placeholders(rendered.body))
    with vault.locked():
        note = vault.find(note_id)
        if not note and vault.knows(note_id):
            return
        is_behind = not note or _is_behind(context, note, message)
        is_short = is_behind and bool(rendered.missing)
        failure = unfinished.count_try(context, message, fetched.failures) if is_short else None
        is_poorer = bool(note and unfinished.is_poorer(vault, note, message, rendered.missing))
        if not note:
            note = _write(context, arrival, rendered, words, None)
        elif is_behind and not is_poorer:
            note = _update(context, arrival, rendered, words, note)
        vault.saved_ids.add(note.id)
        if not is_short:
            unfinished.forget_tries(context, note_id)
        elif not failure:
            unfinished.show_as_given_up(vault, vault.read(note.path))
    if rendered.attachments and not is_poorer:
        downloads = Downloads(message.id, rendered.attachments, arrival.is_backlog)
        context.ledger.add(job_kinds.DOWNLOAD.job(note.id, downloads))
    if failure:
        raise failure
    if not needs_a_call(message):
        _cancel_fetching(context, message)
    if context.settings.feishu.reaction and not (arrival.is_backlog or message.edited_ms):
        context.ledger.add(job_kinds.REACTION.job(note.id, Reaction(message.id)))


def _is_behind(context: Context, note: Note, message: Message) -> bool:
    """Say whether the note lacks some of its message, or its latest edit."""
    has_gaps = bool(unfinished.missing_parts(context.vault, note) or unfinished.count_stubs(note))
    return has_gaps or unfinished.is_awaited(context, note, message) or is_outdated(note, message)


def _update(
    context: Context, arrival: Arrival, rendered: RenderedMessage, words: list[str], note: Note
) -> Note:
    """Write a copy that is at least as full as the note, unless it would only repeat what the note has."""
    lacked = unfinished.missing_parts(context.vault, note)
    if lacked and lacked == set(rendered.missing) and not is_outdated(note, arrival.message):
        return note
    note = _write(context, arrival, rendered, words, note)
    unfinished.clear_placeholders(context.vault, note, lacked.difference(rendered.missing))
    return note


def _cancel_fetching(context: Context, whole: Message) -> None:
    """Drop the job that is still trying to fetch this message, unless it is after a later edit."""
    for job in context.ledger.about([whole.note_id], job_kinds.BUNDLE):
        waiting = job_kinds.BUNDLE.payload_of(job).message
        if needs_a_call(waiting) and waiting.edited_ms <= whole.edited_ms:
            context.ledger.cancel(job.key, kinds=[job_kinds.BUNDLE])


def _write(
    context: Context, arrival: Arrival, rendered: RenderedMessage, words: list[str], note: Note | None
) -> Note:
    """Capture a message's links, and then create its note or update the given one."""
    vault, message = context.vault, arrival.message
    sent_at = local_time(message.created_ms / 1000) if message.created_ms else datetime.now().astimezone()
    is_users = bool(message.sender_id) and message.sender_id == context.settings.feishu.user_id
    via = origins.FEISHU_SELF if is_users else origins.FEISHU
    # The message holds its links, so it is as private as they are.
    has_private_link = any(is_private_link(link.url, context.settings) for link in rendered.links)
    is_text_message = any(link.is_personal for link in copied_links(prose(rendered.body)))
    is_private = has_private_link or is_text_message or bool(note and note.is_private)
    shared = Capture(via, tags=tuple(rendered.tags), collected_at=sent_at, is_private=is_private)
    articles = _save_links(context, rendered, shared, is_fresh=not (note or arrival.is_backlog))
    blank = Note.new(message.note_id, KIND, Draft(rendered.title), sent_at)
    path = note.path if note else vault.places.home_of(blank, blank.title, "")
    # The articles link back first, because a renamed article repairs only the notes that it knows to link to it.
    for article in articles.values():
        _link_back(vault, article, message.note_id, path)
    parts = [_reply_line(vault, path, message), rendered.body, _article_list(path, articles)]
    body = "\n\n".join(filter(None, parts))
    fields: dict[str, object] = {
        "keywords": words,
        "tags": merge_tags([], rendered.tags),
        "links": list(articles),
        "private": is_private,
    }
    version = {}
    if message.edited_ms:
        version["modified_at"] = local_time(message.edited_ms / 1000).isoformat(timespec="milliseconds")
    if note:
        note = write_content(vault, note.path, Draft(rendered.title, body, {**fields, **version}))
        # A note that the user has edited keeps its text, and the new version has gone beside it.
        return offer_fields(vault, note.path, {**version, "links": fields["links"]})
    sender = message.sender_name or context.state.get(SENDER_NAMES).get(message.sender_id, message.sender_id)
    fields |= {"via": via, "message_id": message.id, "chat_id": message.chat_id, "sender": sender, **version}
    return vault.create(message.note_id, KIND, Draft(rendered.title, body, fields), sent_at)


def _save_links(
    context: Context, rendered: RenderedMessage, shared: Capture, *, is_fresh: bool
) -> dict[str, Note]:
    """Capture a message's links, and return their notes by id.

    A message that `is_fresh` may bring a deleted note back. Reading an old message again may not.
    """
    vault, articles = context.vault, {}
    for link in rendered.links:
        try:
            article_id = link_id(link.url)
            stays_deleted = not is_fresh and vault.knows(article_id) and not vault.find(article_id)
            if is_secret(link.url) or stays_deleted:
                continue
            # An article that gets words from a private message becomes private too.
            is_private = shared.is_private and bool(link.title or link.remark or shared.tags)
            capture = replace(
                shared, url=link.url, title=link.title, remark=link.remark, is_private=is_private
            )
            accepted = save_link(context, capture, keep_if_away=False)
            # Linking a clipping would change the user's file, and put its name into a note that may be sent on.
            if accepted.note and not accepted.is_clipping:
                articles[accepted.note.id] = accepted.note
        except (WaitError, PassingError):
            raise
        except (KbtrayError, ValueError):
            continue  # The address is invalid, or its note cannot be edited. The message still has the link.
    return articles


def _link_back(vault: Vault, article: Note, note_id: str, path: str) -> None:
    """Make an article link to the message that shared it.

    The link is in the front matter, because the body is replaced once the page is fetched. It gives only the note's
    name, so that it holds wherever either note is moved.
    """
    wiki_link = f"[[{PurePosixPath(path).stem}]]"

    def change(article: Note) -> Edit:
        if note_id in article.items("links"):
            return Edit()
        return Edit(changes_for(article.front, {"links": [note_id], "shared_in": [wiki_link]}))

    with suppress(KbtrayError):
        vault.edit(article.path, change)


def _article_list(path: str, articles: dict[str, Note]) -> str:
    def entry(article: Note) -> str:
        text = tr("Saved: {title}", title=article.source if article.is_private else article.title)
        return f"- [{label(text)}]({relative_link(path, article.path)})"

    return "\n".join(map(entry, articles.values()))


def _reply_line(vault: Vault, path: str, message: Message) -> str:
    if not (message.parent_id and (parent := vault.find(note_id_of(message.parent_id)))):
        return ""
    title = tr("Feishu message") if parent.is_private else parent.title
    return f"> [{label(tr('In reply to: {title}', title=title))}]({relative_link(path, parent.path)})"
