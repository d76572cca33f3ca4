"""Digests from the tray."""

import math
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING

from kbtray.app import App
from kbtray.errors import KbtrayError
from kbtray.events import JobEnded
from kbtray.i18n import tr
from kbtray.recall.digests.templates import TOPIC, Template, folder_of, offered
from kbtray.recall.schedules import SCHEDULED_REVIEW
from kbtray.ui.background import in_background, on_gui
from kbtray.ui.commands import Command
from kbtray.ui.desk import Desk
from kbtray.ui.desktop import opening
from kbtray.ui.dialogs import ask_for_text
from kbtray.vault.note import Note

if TYPE_CHECKING:
    from kbtray.recall.digests.writing import Written

_FRESH_SECONDS = 10


class _Listing:
    """The templates as last read: the vault may be on a slow drive, and a menu cannot wait."""

    def __init__(self) -> None:
        self._templates = offered(None)
        self._read_at = -math.inf

    def current(self, desk: Desk) -> list[Template]:
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._read_at = time.monotonic()
            desk.work.submit(lambda: offered(desk.app.vault), self._remember)
        return self._templates

    def _remember(self, templates: list[Template]) -> None:
        self._templates = templates


_listing = cache(_Listing)


def digest_commands(desk: Desk) -> list[Command]:
    commands = [
        Command(f"{each.name}…", partial(_ask_for_topic, desk, each))
        if each.about == TOPIC
        else Command(each.name, partial(_write, desk, each, ""))
        for each in _listing().current(desk)
    ]
    edit = partial(open_templates, desk.app, partial(on_gui, desk.complain))
    return [*commands, Command(tr("Edit the templates…"), partial(desk.do, edit))]


def open_templates(app: App, on_error: Callable[[KbtrayError], None]) -> None:
    opening.open_folder(folder_of(app.vault), on_error)


def announce_review(desk: Desk, event: JobEnded) -> None:
    """Says so when a scheduled review has been written."""

    def show(note: Note | None) -> None:
        if note:
            open_it = Command(tr("Open"), partial(desk.open_note, note.path))
            desk.toasts.show(tr("Your review is ready"), note.title, [open_it], seconds=20)

    if event.kind == SCHEDULED_REVIEW and not event.error and desk.settings.notifications:
        desk.do(lambda: desk.app.vault.find(event.key), show)


def _ask_for_topic(desk: Desk, template: Template) -> None:
    ask_for_text(tr("On which topic, project or tag?"), partial(_write, desk, template), template.name)


def _write(desk: Desk, template: Template, topic: str) -> None:
    def work() -> "Written":
        from kbtray.recall.digests.writing import Digest

        return Digest(
            desk.app, desk.app.librarian.searcher, template.kind, topic, datetime.now().astimezone()
        ).write()

    def show(written: "Written") -> None:
        desk.toasts.show(written.note.title, "\n".join(written.notices), seconds=12 if written.notices else 2)
        desk.open_note(written.note.path)

    desk.toasts.show(template.name, tr("Working…"), seconds=60)
    in_background(work, show, desk.complain)
