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
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import GET_MESSAGE
from kbtray.feishu.api.refusals import GoneError, RefusalError
from kbtray.feishu.api.shapes import Json, items_of, local_time
from kbtray.feishu.inbox import job_kinds
from kbtray.feishu.inbox.arrivals import SENDER_NAMES, is_outdated
from kbtray.feishu.inbox.job_kinds import Arrival, Downloads, Reaction
from kbtray.feishu.inbox.message import Message, from_history, note_id_of
from kbtray.feishu.inbox.rendering import BUNDLE_KEY, RenderedMessage, render
from kbtray.feishu.inbox.writer import placeholder_end, without_placeholders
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
FULL_FORM = {"card_msg_content_type": "user_card_content", "with_sender_name": "true"}


@functools.cache
def scan_once(vault: Vault) -> None:
    """Scan a vault the first time that a process asks. A crash or lost data may have left notes that are not
    catalogued.
    """
    vault.scan()


def save_message(context: Context, note_id: str, arrival: Arrival) -> None:
    """Write or update a message's note, and queue its downloads and its reaction. A deleted note stays deleted."""
    vault = context.vault
    scan_once(vault)
    if vault.knows(note_id) and not vault.find(note_id):
        return
    rendered, failure = _read(context, arrival)
    words = keywords(context.tokenizer, "", without_placeholders(rendered.body))
    with vault.locked():
        note = vault.find(note_id)
        if not note and vault.knows(note_id):
            return
        was_unread = bool(note and placeholder_end(BUNDLE_KEY) in note.body and not failure)
        if not note or was_unread or is_outdated(note, arrival.message):
            note = _write(context, arrival, rendered, words, note)
        vault.saved_ids.add(note.id)
    if rendered.attachments:
        downloads = Downloads(arrival.message.id, rendered.attachments, arrival.is_backlog)
        context.ledger.add(job_kinds.DOWNLOAD.job(note.id, downloads))
    if failure:
        raise failure
    if context.settings.feishu.reaction and not (arrival.is_backlog or arrival.message.edited_ms):
        context.ledger.add(job_kinds.REACTION.job(note.id, Reaction(arrival.message.id)))


def _read(context: Context, arrival: Arrival) -> tuple[RenderedMessage, KbtrayError | None]:
    """Render as much of a message as can be had now. If a bundle is worth another try, return the error too."""
    message = arrival.message
    if not arrival.needs_a_call:
        return render(message), None
    try:
        data = _fetch(context, arrival)
    except KbtrayError as error:
        is_worth_retrying = message.kind == "merge_forward" and not isinstance(error, GoneError)
        return render(message), error if is_worth_retrying else None
    items = [from_history(item) for item in items_of([data])]
    if message.kind == "interactive":
        full_card = next((item for item in items if item.id == message.id and item.is_wanted), message)
        return render(full_card), None
    if children := [item for item in items if item.id != message.id]:
        return render(message, children), None
    return render(message), PassingError(tr("Feishu did not send the forwarded messages."))


def _fetch(context: Context, arrival: Arrival) -> Json:
    call = functools.partial(client_of(context).call, GET_MESSAGE, bulk=arrival.is_backlog)
    try:
        return call(FULL_FORM, message_id=arrival.message.id)
    except RefusalError as error:
        if type(error) is not RefusalError:
            raise
        return call(message_id=arrival.message.id)  # Feishu documents the full form only for listings.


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
