"""This module holds the job in which the bot says what it has saved of a message, or why it could not.

Of a note that may not go to the chat it says only fixed sentences, each at most once.
"""

from collections.abc import Callable, Iterator

from kbtray.capture.job_kinds import ATTACHED_TEXT, FETCHING
from kbtray.context import Context
from kbtray.core.errors import ErrorCode, Postponed, StorageError
from kbtray.core.i18n import tr
from kbtray.feishu.api.budget import BudgetError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.refusals import RefusalError, SetupError
from kbtray.feishu.inbox import job_kinds
from kbtray.feishu.inbox.downloads import refusals_in
from kbtray.feishu.inbox.job_kinds import Confirmation
from kbtray.feishu.inbox.questions import is_users_direct_message
from kbtray.feishu.inbox.replying import may_reply, send_reply
from kbtray.feishu.inbox.unfinished import missing_parts
from kbtray.feishu.sending import text_line
from kbtray.jobs.kinds import Job, JobState
from kbtray.links.link_finding import find_links
from kbtray.links.one_time import is_secret
from kbtray.privacy import Destination, is_confidential, may_send
from kbtray.vault.note import REVIEW, Note

_PATIENCE = 30  # seconds for the links and files, after which the reply says that they are still to come
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 2
# These errors name folders or addresses on this computer, which the members of a group need not learn.
_ABOUT_THIS_COMPUTER = (ErrorCode.STORAGE, ErrorCode.PROXY, ErrorCode.KEYCHAIN)


def confirm(context: Context, note_id: str, confirmation: Confirmation) -> None:
    """Reply once the message's note, links and files have each had their first try, or have taken too long."""
    message = confirmation.message
    if not may_reply(context, message):
        return
    waited = client_of(context).clock.now() - confirmation.queued_at
    is_for_user_alone = is_users_direct_message(context.settings.feishu, message)

    def may_show(note: Note) -> bool:
        """Other people choose what they post in a group, so a private note is never named to them."""
        return may_send(context, note, Destination.CHAT) and (
            is_for_user_alone or not is_confidential(context, note)
        )

    if not (sentences := _report(context, note_id, waited, may_show)):
        return
    try:
        send_reply(context, message, map(text_line, dict.fromkeys(sentences)), bulk=True)
    except SetupError:
        raise
    except (RefusalError, BudgetError):
        pass  # The message has been recalled, or the calls that are left are needed for saving.


def _report(context: Context, note_id: str, waited: float, may_show: Callable[[Note], bool]) -> list[str]:
    """Return what to say, which is nothing if the note has been deleted. Raise Postponed if it is too early."""
    vault, ledger = context.vault, context.ledger
    pause = Postponed(min(max(waited / 4, _SHORTEST_PAUSE), _LONGEST_PAUSE))
    is_patient = 0 <= waited < _PATIENCE
    # Jobs are read before their notes, so that one which ends meanwhile is not taken for a failure.
    own_jobs = ledger.about([note_id], *job_kinds.SAVING, job_kinds.DOWNLOAD, ATTACHED_TEXT)
    try:
        note = vault.find(note_id)
    except StorageError:
        note = None
    if any(not job.error for job in own_jobs) and (is_patient or not note):
        raise pause
    if not note:
        problem = tr(
            "This is kept, but its note could not be written yet. kbtray shows why on your computer."
        )
        return [problem] if own_jobs else []
    fetches = {job.key: job for job in ledger.about(note.items("links"), *FETCHING)}
    if is_patient and any(not job.error for job in fetches.values()):
        raise pause
    articles = [article for article in map(vault.find, note.items("links")) if article]
    is_shown = may_show(note)
    sentences = [
        _about_article(article, fetches.get(article.id), is_shown=may_show(article)) for article in articles
    ]
    # An article's title says best what was saved. The message's own title is then only its first words or a site.
    if all(each.awaits_content or not may_show(each) for each in articles):
        sentences.insert(
            0, tr("Saved: {title}", title=note.title) if is_shown and not articles else tr("Saved.")
        )
    return [*filter(None, sentences), *_about_message(context, note, own_jobs, is_shown=is_shown)]


def _about_article(article: Note, job: Job | None, *, is_shown: bool) -> str:
    if not article.awaits_content:
        if is_shown and article.status == REVIEW:
            return tr("Saved as a short page: {title}", title=article.title)
        return tr("Saved: {title}", title=article.title) if is_shown else ""
    if job and job.code is ErrorCode.ONE_TIME_LINK:
        return _held_back()
    if job and job.code in (ErrorCode.PRIVATE_HOST, ErrorCode.PRIVATE_REDIRECT):
        return tr("A link to a private network is kept, and was not opened: its host is not trusted.")
    name = article.source if is_shown else tr("A link")
    if not (job.error if job else article.get("error")):
        return tr("{name} is still being fetched.", name=name)
    cause = _cause(job, is_shown=is_shown)
    return tr("{name} is kept, but could not be fetched. {cause}", name=name, cause=cause)


def _about_message(context: Context, note: Note, jobs: list[Job], *, is_shown: bool) -> Iterator[str]:
    if any(map(is_secret, find_links(note.body))):
        yield _held_back()
    if missing_parts(context.vault, note):
        if any(job.kind == job_kinds.BUNDLE.name for job in jobs):
            yield tr("Feishu has sent only part of a message. kbtray will ask again.")
        else:
            yield tr("Feishu does not let kbtray read all of this message.")
    for refusal in refusals_in(note):
        yield refusal if is_shown else tr("Feishu did not let kbtray download a file. Save it by hand.")
    for job in jobs:
        if job.kind == job_kinds.DOWNLOAD.name and job.error:
            yield tr("A file could not be downloaded. {cause}", cause=_cause(job, is_shown=is_shown))
        elif job.kind == job_kinds.DOWNLOAD.name:
            yield tr("{name} is still being fetched.", name=tr("A file"))


def _held_back() -> str:
    return tr("A sign-in or one-time link is kept in a private note, and was not opened.")


def _cause(job: Job | None, *, is_shown: bool) -> str:
    """Return why a job failed, as far as the chat may know, and what happens next."""
    cause = tr("kbtray shows why on your computer.")
    if job and is_shown and job.code not in _ABOUT_THIS_COMPUTER:
        cause = job.error
    outlook = tr("kbtray will try again.") if job and job.state is not JobState.FAILED else ""
    return cause if outlook in cause else f"{cause} {outlook}"
