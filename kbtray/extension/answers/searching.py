"""This module answers searches and completes tags. The results go only to the extension's own popup."""

import threading
from typing import TYPE_CHECKING

import msgspec

from kbtray.core.loading import load
from kbtray.extension.messages import CompleteTag, Found, FoundNote, Search
from kbtray.extension.session import Session
from kbtray.index.search.results import REVIEW, Results
from kbtray.processes import ipc
from kbtray.text.folding import fold, printable

if TYPE_CHECKING:
    from kbtray.index.search.searcher import Searcher

_MOST_TAGS = 8
_PATIENT_SECONDS = 2
_catching_up = threading.Lock()


def search(session: Session, request: Search) -> Found:
    """Search the vault. Until something has been typed, list the latest notes."""
    query = printable(request.query).strip()
    results = _results(session, query, request.limit) if query else _searcher(session).recent(request.limit)
    hits = [
        FoundNote(hit.path, hit.title, hit.snippet, hit.link, hit.time, hit.is_guess, hit.status == REVIEW)
        for hit in results.hits
    ]
    filters = [each.label for each in results.plain_filters]
    return Found(hits, results.words, results.searched_instead, filters)


def complete_tag(session: Session, request: CompleteTag) -> list[str]:
    typed, tags = fold(request.typed).strip().removeprefix("#"), _searcher(session).counts().tags
    fitting: list[str] = load("kbtray.text.completion:completions")(typed, tags)
    return fitting[:_MOST_TAGS]


def _results(session: Session, query: str, limit: int) -> Results:
    """Ask the running engine, whose index is warm. With no engine, open the index in this process."""
    try:
        answer = ipc.call(session.app.folders.data, ipc.ENGINE, "search", query=query, limit=limit)
    except ipc.NotRunningError:
        return _searcher(session).search(query, limit)
    return msgspec.convert(answer, Results)


def _searcher(session: Session) -> "Searcher":
    """Return this process's own searcher, once the index is up to date."""
    app = session.app
    if not ipc.notify(app.folders.data, ipc.ENGINE, "flush"):
        # Indexing needs the engine lock, which the session holds while it runs a save's jobs.
        session.await_jobs(_PATIENT_SECONDS)
        with _catching_up:
            app.shared(load("kbtray.engine.index_updates:IndexUpdater")).catch_up()
    return app.indexer.searcher
