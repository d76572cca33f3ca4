"""This module offers the digests in the tray's menu, and announces the scheduled ones."""

import math
import time
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING

from kbtray.core.events import JobEnded
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.recall.digests.templates import TOPIC, Template, folder_of, offered
from kbtray.recall.schedules import SCHEDULED_REVIEW
from kbtray.ui.common.background import in_background
from kbtray.ui.common.commands import Command
from kbtray.ui.common.dialogs import ask_for_text
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop import opening
from kbtray.vault.note import Note

if TYPE_CHECKING:
    from kbtray.recall.digests.writing import WrittenDigest

_FRESH_SECONDS = 10


class _TemplateCache:
    """A _TemplateCache lets the menu list the templates without waiting for the vault, which may be on a slow drive."""

    def __init__(self) -> None:
        self._templates = offered(None)
        self._read_at = -math.inf

    def current(self, ui: UiContext) -> list[Template]:
        """Return the templates as they were last read. If that was a while ago, read them again for next time."""
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._read_at = time.monotonic()
            ui.work.submit(lambda: offered(ui.app.vault), self._remember)
        return self._templates

    def _remember(self, templates: list[Template]) -> None:
        self._templates = templates


_template_cache = cache(_TemplateCache)


def digest_commands(ui: UiContext) -> list[Command]:
    """Return a command for each template, and one that opens the templates' folder."""

    def edit() -> None:
        opening.open_folder(folder_of(ui.app.vault), ui.complain_later)

    commands = [_command_for(ui, template) for template in _template_cache().current(ui)]
    return [*commands, Command(tr("Edit the templates…"), partial(ui.do, edit))]


def announce_review(ui: UiContext, event: JobEnded) -> None:
    """Show a notification if the job that ended has written a scheduled review."""

    def show(note: Note | None) -> None:
        if note:
            open_it = Command(tr("Open"), partial(ui.open_note, note.path))
            ui.toasts.show(tr("Your review is ready"), note.title, [open_it], seconds=20)

    if event.kind == SCHEDULED_REVIEW.name and not event.error and ui.settings.notifications:
        ui.do(lambda: ui.app.vault.find(event.key), show)


def _command_for(ui: UiContext, template: Template) -> Command:
    write, name = partial(_write, ui, template), template.name
    if template.about != TOPIC:
        return Command(name, partial(write, ""))
    return Command(f"{name}…", partial(ask_for_text, tr("On which topic, project or tag?"), write, name))


def _write(ui: UiContext, template: Template, topic: str) -> None:
    """Write a digest in the background, and open it."""

    def work() -> "WrittenDigest":
        with import_lock:  # It brings in Jinja.
            from kbtray.recall.digests.writing import Digest  # noqa: PLC0415

        now = datetime.now().astimezone()
        return Digest(ui.app, ui.app.indexer.searcher, template.kind, topic, now).write()

    def show(written: "WrittenDigest") -> None:
        ui.toasts.show(written.note.title, "\n".join(written.notices), seconds=12 if written.notices else 2)
        ui.open_note(written.note.path)

    ui.toasts.show(template.name, tr("Working…"), seconds=60)
    in_background(work, show, ui.complain)
