"""This module gives each request to the function that answers it, and sees that the jobs of its saves are run."""

import logging
import threading
import time
from collections.abc import Sequence

from kbtray.app import App
from kbtray.capture.job_kinds import DRAWN_PAGE, FEISHU_DOCUMENT, MAKING_TEXT
from kbtray.core.errors import KbtrayError
from kbtray.core.events import NoteChanged
from kbtray.core.i18n import tr
from kbtray.core.loading import load
from kbtray.engine.job_waiter import JobWaiter
from kbtray.extension import messages
from kbtray.extension.feature import EXTENSION
from kbtray.extension.messages import Refusal, RefusedError, Request
from kbtray.jobs.kinds import AnyKind, Job

log = logging.getLogger(__name__)

# Each is a function of the session and the request.
ANSWERS = {
    messages.Prepare: "kbtray.extension.answers.saving:prepare",
    messages.SavePage: "kbtray.extension.answers.saving:save_page",
    messages.SaveLink: "kbtray.extension.answers.saving:save_link",
    messages.SavePicture: "kbtray.extension.answers.pictures:save_picture",
    messages.Finish: "kbtray.extension.answers.finishing:finish",
    messages.AddPictures: "kbtray.extension.answers.pictures:add_pictures",
    messages.SaveSelection: "kbtray.extension.answers.highlighting:save_selection",
    messages.AddHighlight: "kbtray.extension.answers.highlighting:highlight",
    messages.RemoveHighlight: "kbtray.extension.answers.highlighting:unhighlight",
    messages.SetComment: "kbtray.extension.answers.highlighting:comment_on_highlight",
    messages.LookUp: "kbtray.extension.answers.notes:look_up",
    messages.Annotate: "kbtray.extension.answers.notes:annotate_note",
    messages.Open: "kbtray.extension.answers.notes:open_note",
    messages.Undo: "kbtray.extension.answers.undoing:undo",
    messages.Search: "kbtray.extension.answers.searching:search",
    messages.CompleteTag: "kbtray.extension.answers.searching:complete_tag",
}
_POLL_SECONDS = 0.02
_LONGEST_WAIT = 600  # seconds, which is more than the largest page may take


class Session:
    """A Session is the app as one connection of the extension uses it.

    One thread waits for the jobs of all its saves, as a command does. So it tells a running tray about them, and
    otherwise runs them itself, in one child for any number of tabs.
    """

    def __init__(self, app: App) -> None:
        self.app = app
        self._waiter = JobWaiter(app)
        # `JobWaiter` reads this as it goes, so it also sees what is added later.
        self._note_ids: set[str] = set()
        self._changing = threading.Condition()
        self._has_work = app.ledger.count(DRAWN_PAGE) > 0  # An earlier host may have been killed.
        self._is_working = False
        self._is_closed = False
        self._thread = threading.Thread(target=self._run_jobs, name="jobs")
        app.events.subscribe(NoteChanged, lambda _: self.follow())
        self._thread.start()

    def answer(self, request: Request) -> object:
        """Return the result of a request, or raise its error."""
        settings = self.app.settings
        if self.app.settings_file.problem:
            raise KbtrayError(self.app.settings_file.problem)
        if not EXTENSION.is_on(settings):
            message = tr(
                "Switch on “Browser extension” in kbtray's tray menu, or run: kbtray extension install"
            )
            raise RefusedError(Refusal.SWITCHED_OFF, message)
        return load(ANSWERS[type(request)])(self, request)

    def follow(self, *note_ids: str) -> None:
        """Have the jobs of these notes run, and whatever has been written indexed."""
        with self._changing:
            self._note_ids.update(note_ids)
            self._has_work = True
            self._changing.notify_all()

    def await_text(
        self, note_id: str, kinds: Sequence[AnyKind] = (*MAKING_TEXT, FEISHU_DOCUMENT)
    ) -> list[Job]:
        """Wait until the jobs that give a note its text have had one try. Return those that have not succeeded."""
        self.follow(note_id)
        deadline = time.monotonic() + _LONGEST_WAIT
        while True:
            jobs = self.app.ledger.about([note_id], *kinds)
            if all(job.error for job in jobs) or time.monotonic() > deadline:
                return jobs
            time.sleep(_POLL_SECONDS)

    def await_jobs(self, seconds: float) -> None:
        """Wait for at most this long until the saves so far are finished and indexed."""
        with self._changing:
            self._changing.wait_for(lambda: not (self._has_work or self._is_working), seconds)

    def close(self) -> None:
        """Wait for the jobs that are under way."""
        with self._changing:
            self._is_closed = True
            self._changing.notify_all()
        self._thread.join()

    def _run_jobs(self) -> None:
        while self._await_work():
            try:
                self._waiter.finish(self._note_ids, kinds=[DRAWN_PAGE])
            except KbtrayError as error:  # The jobs stay in the ledger, and the next request tries again.
                log.warning("The extension's jobs must wait: %s", type(error).__name__)
            except Exception:
                log.exception("Running the extension's jobs failed")

    def _await_work(self) -> bool:
        """Sleep until there is work, and return False if there never will be."""
        with self._changing:
            if not self._has_work:
                self._note_ids.clear()
                self._is_working = False
                self._changing.notify_all()
            self._changing.wait_for(lambda: self._has_work or self._is_closed)
            self._is_working, self._has_work = self._has_work, False
            return self._is_working
