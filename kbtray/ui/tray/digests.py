"""Digests from the tray."""

import math
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.events import JobEnded
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.recall.digests.templates import TOPIC, Template, folder_of, offered
from kbtray.recall.schedules import SCHEDULED_REVIEW
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.commands import Command
from kbtray.ui.common.dialogs import ask_for_text
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop import opening
from kbtray.vault.note import Note

if TYPE_CHECKING:
    from kbtray.recall.digests.writing import WrittenDigest

_FRESH_SECONDS = 10


class _Listing:
    """The templates as last read: the vault may be on a slow drive, and a menu cannot wait."""

    def __init__(self) -> None:
        self._templates = offered(None)
        self._read_at = -math.inf

    def current(self, ui: UiContext) -> list[Template]:
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._read_at = time.monotonic()
            ui.work.submit(lambda: offered(ui.app.vault), self._remember)
        return self._templates

    def _remember(self, templates: list[Template]) -> None:
        self._templates = templates


_listing = cache(_Listing)


def digest_commands(ui: UiContext) -> list[Command]:
    commands = [
        Command(f"{each.name}…", partial(_ask_for_topic, ui, each))
        if each.about == TOPIC
        else Command(each.name, partial(_write, ui, each, ""))
        for each in _listing().current(ui)
    ]
    edit = partial(open_templates, ui.app, partial(on_gui, ui.complain))
    return [*commands, Command(tr("Edit the templates…"), partial(ui.do, edit))]


def open_templates(app: App, on_error: Callable[[KbtrayError], None]) -> None:
    opening.open_folder(folder_of(app.vault), on_error)


def announce_review(ui: UiContext, event: JobEnded) -> None:
    """Says so when a scheduled review has been written."""

    def show(note: Note | None) -> None:
        if note:
            open_it = Command(tr("Open"), partial(ui.open_note, note.path))
            ui.toasts.show(tr("Your review is ready"), note.title, [open_it], seconds=20)

    if event.kind == SCHEDULED_REVIEW.name and not event.error and ui.settings.notifications:
        ui.do(lambda: ui.app.vault.find(event.key), show)


def _ask_for_topic(ui: UiContext, template: Template) -> None:
    ask_for_text(tr("On which topic, project or tag?"), partial(_write, ui, template), template.name)


def _write(ui: UiContext, template: Template, topic: str) -> None:
    def work() -> "WrittenDigest":
        with import_lock:
            from kbtray.recall.digests.writing import Digest

        return Digest(
            ui.app, ui.app.indexer.searcher, template.kind, topic, datetime.now().astimezone()
        ).write()

    def show(written: "WrittenDigest") -> None:
        ui.toasts.show(written.note.title, "\n".join(written.notices), seconds=12 if written.notices else 2)
        ui.open_note(written.note.path)

    ui.toasts.show(template.name, tr("Working…"), seconds=60)
    in_background(work, show, ui.complain)
