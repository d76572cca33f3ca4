"""This module answers searches and completes tags. The results go only to the extension's own popup."""

import threading

import msgspec

from kbtray.core.loading import load
from kbtray.extension.messages import CompleteTag, Found, FoundNote, Search
from kbtray.extension.session import Session
from kbtray.index.search.results import Results
from kbtray.processes import ipc
from kbtray.text.folding import fold, printable

_MOST_TAGS = 8
_PATIENT_SECONDS = 2
_catching_up = threading.Lock()


def search(session: Session, request: Search) -> Found:
    """Ask the running engine, whose index is warm. With no engine, open the index in this process."""
    app, query = session.app, printable(request.query)
    try:
        answer = ipc.call(app.folders.data, ipc.ENGINE, "search", query=query, limit=request.limit)
        results = msgspec.convert(answer, Results)
    except ipc.NotRunningError:
        _catch_up(session)
        results = app.indexer.searcher.search(query, request.limit)
    hits = [FoundNote(hit.path, hit.title, hit.snippet, hit.source, hit.time) for hit in results.hits]
    return Found(hits, results.words)


def complete_tag(session: Session, request: CompleteTag) -> list[str]:
    app = session.app
    if not ipc.notify(app.folders.data, ipc.ENGINE, "flush"):
        _catch_up(session)
    typed, tags = fold(request.typed).strip().removeprefix("#"), app.indexer.searcher.counts().tags
    fitting: list[str] = load("kbtray.text.completion:completions")(typed, tags)
    return fitting[:_MOST_TAGS]


def _catch_up(session: Session) -> None:
    """Bring the index up to date. That needs the engine lock, which the session holds while it runs a save's jobs."""
    session.await_jobs(_PATIENT_SECONDS)
    with _catching_up:
        session.app.shared(load("kbtray.engine.index_updates:IndexUpdater")).catch_up()
