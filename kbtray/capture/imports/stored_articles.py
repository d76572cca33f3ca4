"""This module makes notes of the articles and highlights that an export holds, since their pages may be gone.

The export waits in the data folder until its job is done. It is far too large for the ledger.
"""

from pathlib import Path

from kbtray.capture import clippings, intake
from kbtray.capture.batches import LEAST_PER_TURN, save_imported, with_rests
from kbtray.capture.books.arrivals import highlight_id, thought_id
from kbtray.capture.books.job_kinds import STORED_ARTICLES
from kbtray.capture.captures import Capture
from kbtray.capture.extraction import fragment_to_markdown
from kbtray.capture.extraction.article import Article
from kbtray.capture.imports.entries import Entry, StoredArticle
from kbtray.capture.imports.formats import read_export
from kbtray.capture.job_kinds import FETCHING
from kbtray.capture.pages import images
from kbtray.capture.pages.articles import draft_of, write_article
from kbtray.capture.pages.stored_pages import StoredPage
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, WaitError
from kbtray.jobs.kinds import NoPayload
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.text.highlighting import with_highlights
from kbtray.text.highlights import Highlight
from kbtray.text.markdown import readable
from kbtray.vault.identity import origin_id
from kbtray.vault.note import REVIEW, Draft, Edit, Note, address_as_title
from kbtray.vault.store import Vault


def hold_export(context: Context, key: str, data: bytes) -> None:
    """Keep an export, and queue the job that reads it."""
    write_atomic(_held(context, key), data)
    context.ledger.add(STORED_ARTICLES.job(key))


def save_articles(context: Context, key: str, _: NoPayload) -> None:
    """Save each article of a held export. This is the handler of `STORED_ARTICLES` jobs."""
    if not (held := _held(context, key)).exists():
        return
    with storage_errors(held):
        entries = read_export(held.read_bytes(), "export.zip")
    context.vault.scan()  # An earlier try may have been killed between writing a note and cataloguing it.
    is_logged, failures = context.vault.saved_highlights.snapshot(), list[KbtrayError]()
    stored = [each for each in _articles_in(entries) if not is_logged(_version_id(each))]
    for done, article in enumerate(with_rests(stored)):
        if done - len(failures) >= LEAST_PER_TURN:
            context.give_way()
        try:
            _save(context, article)
        except WaitError:
            raise
        except KbtrayError as error:  # One note that cannot be edited must not hold up the others.
            failures.append(error)
    intake.adopt_unfinished(context, on_request=False)
    if failures:
        raise failures[0]
    held.unlink()


def _articles_in(entries: list[Entry]) -> list[StoredArticle]:
    """Return the stored articles, and then any bare entries for the same links, which may have tags of their own."""
    articles = [each for each in entries if isinstance(each, StoredArticle)]
    ids = {intake.id_of(each.link) for each in articles}
    repeats = [each for each in entries if isinstance(each, Capture) and intake.id_of(each) in ids]
    return [*articles, *(StoredArticle(each, None, []) for each in repeats)]


def _save(context: Context, stored: StoredArticle) -> None:
    """Give a link's note its text, unless it has one, and then its highlights. A deleted note stays deleted."""
    vault, note_id = context.vault, intake.id_of(stored.link)
    known = vault.find(note_id)
    lacks_text = not vault.knows(note_id) or (known and _lacks_text(known))
    article = _article_of(stored) if lacks_text else None  # This is slow, so it is done without the lock.
    with vault.locked():
        if article and not (vault.knows(note_id) or clippings.find_clipping(vault, note_id)):
            _create(context, note_id, stored, article)
        else:
            save_imported(context, note_id, stored.link)
    if article and (known := vault.find(note_id)) and _lacks_text(known):
        context.ledger.cancel(known.id, kinds=FETCHING)
        write_article(context, known, StoredPage(stored.link.url, "text/html", b""), article, {})
    with vault.locked():
        if not (note := vault.find(note_id) or clippings.find_clipping(vault, note_id)):
            return
        ids = _add_highlights(vault, note, note_id, stored)
    if note.id and not note.awaits_content:
        images.queue_images(context, note, stored.link.url)
    with vault.locked():
        vault.saved_highlights.add_all([*ids, _version_id(stored)])


def _lacks_text(note: Note) -> bool:
    """Return whether the page gave nothing, or only the few words with which a dead site answers."""
    return note.awaits_content or (note.status == REVIEW and note.is_untouched)


def _article_of(stored: StoredArticle) -> Article | None:
    markdown = fragment_to_markdown(stored.read_html(), stored.link.url) if stored.read_html else ""
    length = len("".join(readable(markdown)[0].split()))
    if not (length or "![" in markdown):
        return None
    title = stored.link.title
    return Article(title, markdown, length, stored.author, stored.published, short_by_nature=True)


def _create(context: Context, note_id: str, stored: StoredArticle, article: Article) -> None:
    """Write the note complete, since a pending one would have its page fetched."""
    vault, link = context.vault, intake.with_privacy(context, stored.link)
    fields = intake.fields_of(link)
    draft = draft_of(article, context.tokenizer, address_as_title(str(fields["source"])))
    body = images.with_local_images(vault, draft.body, intake.any_capture_path(vault))
    vault.create(note_id, "web", Draft(draft.title, body, {**draft.fields, **fields}), link.collected_at)


def _add_highlights(vault: Vault, note: Note, note_id: str, stored: StoredArticle) -> list[str]:
    """Add the highlights and comments that never came in. Return the ids to log, also of those as they now read."""
    is_logged = vault.saved_highlights.snapshot()
    new = [each for each in stored.highlights if not all(map(is_logged, _ids_of(note_id, each)))]
    if not new:
        return []
    edited = vault.edit(note.path, lambda now: Edit(written_body=with_highlights(now.written_body, new)))
    placed = [each for each in edited.highlights if each not in note.highlights]
    return [each for highlight in (*new, *placed) for each in _ids_of(note_id, highlight)]


def _ids_of(note_id: str, highlight: Highlight) -> list[str]:
    comments = [thought_id(note_id, highlight.text, highlight.comment)] if highlight.comment else []
    return [highlight_id(note_id, highlight.text), *comments]


def _version_id(stored: StoredArticle) -> str:
    """Return an id of all that an export says about a page. While it is in the log, there is nothing to do."""
    link, said = stored.link, [(each.text, each.comment) for each in stored.highlights]
    return origin_id("stored", repr((link.url, link.tags, link.remark, bool(stored.read_html), said)))


def _held(context: Context, key: str) -> Path:
    return context.folders.data / "held" / key.replace(":", "-")
