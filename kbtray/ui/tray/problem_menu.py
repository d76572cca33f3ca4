"""This module lists the problems in the tray's menu, each with its cause and its cures."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from kbtray.core.addresses import host_of
from kbtray.core.errors import ErrorCode
from kbtray.core.i18n import tr
from kbtray.engine.status import Problem
from kbtray.feishu.api.addresses import grant_link_in
from kbtray.jobs.ledger import DAMAGE
from kbtray.ui.common.commands import Action, Command, Commands
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.tray.browser_rescue import WALLS
from kbtray.ui.tray.notices import Notices

_LISTED = 8  # Each may take two lines, and the menu must fit a small screen.
_NEEDING_SETUP = (ErrorCode.FEISHU_GRANT, ErrorCode.WEREAD_KEY)


class ProblemMenu:
    """The ProblemMenu shows each cause once, with the captures that it has stopped below it."""

    def __init__(
        self,
        ui: UiContext,
        notices: Notices,
        sign_in: Callable[[str], object],
        open_settings: Callable[[str], object],
        show_all: Action,
    ) -> None:
        self._ui = ui
        self._notices = notices
        self._sign_in = sign_in
        self._open_settings = open_settings
        self._show_all = show_all

    def commands(self, problems: list[Problem], count: int) -> Commands:
        """Yield the entries for the first of these problems. There are `count` problems in all."""
        listed, ui = problems[:_LISTED], self._ui
        for cause in dict.fromkeys(problem.cause for problem in listed):
            # A menu cuts a long cause short, so choosing it shows the whole.
            yield Command(cause, partial(ui.toasts.show, "kbtray", cause, seconds=20))
            for problem in listed:
                cures = list(self.cures(problem)) if problem.cause == cause else []
                if problem.code in _NEEDING_SETUP or not problem.title + problem.key:
                    yield from cures  # There is no capture to name in a submenu.
                elif cures:
                    yield Command(problem.title or tr("Actions"), children=cures)
            yield None
        if count > len(listed):
            yield Command(tr("{count} more in the library…", count=count - len(listed)), self._show_all)
        elif problems:
            yield Command(tr("Show in the library…"), self._show_all)
        if any(problem.key or problem.waiting for problem in problems):
            ledger = ui.app.ledger
            yield Command(tr("Retry all"), partial(ui.do, lambda: ledger.retry(ledger.problems())))
            yield Command(tr("Dismiss all"), partial(ui.do, ledger.dismiss))

    def cures(self, problem: Problem) -> Commands:
        """Yield what the user can do about a problem. There may be nothing."""
        ui = self._ui
        yield from self.setup_commands(problem)
        if problem.code in _NEEDING_SETUP:
            return  # Trying again cannot help.
        if problem.waiting:
            yield Command(tr("Retry"), partial(ui.do, partial(self._retry_waiting, problem.cause)))
        if not problem.key:
            return
        if problem.key != DAMAGE:
            yield Command(tr("Retry"), partial(self._retry, problem.key))
        yield from (in_browser := self._notices.rescue.commands(problem.url, problem.code))
        if problem.code is ErrorCode.PRIVATE_HOST:
            label = tr("Trust {host} and retry", host=host_of(problem.url))
            yield Command(label, partial(self._trust, problem))
        if problem.code is ErrorCode.ONE_TIME_LINK and problem.url:
            yield Command(tr("Capture anyway"), partial(self._capture_anyway, problem))
        if problem.code in (*WALLS, ErrorCode.TRANSCRIPT_SIGN_IN) and problem.url:
            yield Command(tr("Sign in to this site…"), partial(self._sign_in, problem.url))
        if problem.url and not in_browser:
            yield Command(tr("Open the source"), partial(ui.open_link, problem.url))
        if (file := Path(problem.path)).is_relative_to(ui.settings.vault):
            path = file.relative_to(ui.settings.vault).as_posix()
            yield Command(tr("Open the note"), partial(ui.open_note, path))
        yield Command(tr("Dismiss"), partial(ui.do, partial(ui.app.ledger.dismiss, problem.key)))

    def setup_commands(self, problem: Problem) -> Iterator[Command]:
        """Yield the step in Feishu or in the settings that cures a problem, if there is one."""
        if problem.code is ErrorCode.FEISHU_GRANT:
            yield Command(tr("Scan again…"), partial(self._open_settings, "mirror"))
        elif problem.code is ErrorCode.WEREAD_KEY:
            yield Command(tr("Enter a new key…"), partial(self._open_settings, "weread"))
        elif link := grant_link_in(problem.cause, self._ui.settings.feishu):
            yield Command(tr("Add the permissions…"), partial(self._ui.open_link, link))

    def _retry(self, key: str) -> None:
        self._notices.expect(key)
        self._ui.retry([key])

    def _retry_waiting(self, cause: str) -> None:
        ledger = self._ui.app.ledger
        ledger.retry(job for job in ledger.problems() if job.error == cause)

    def _capture_anyway(self, problem: Problem) -> None:
        self._notices.expect(problem.key)
        self._ui.capture_anyway(problem.url)

    def _trust(self, problem: Problem) -> None:
        self._ui.trust_host(host_of(problem.url))
        self._retry(problem.key)
