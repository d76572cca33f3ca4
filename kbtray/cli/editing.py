"""This module holds `kbtray edit`, `refetch` and `versions`, which do to a note what the popup's keys do."""

import os
import sys
from pathlib import Path

import click

from kbtray.app import App
from kbtray.capture.pages import redo
from kbtray.cli.console import (
    ProgressBar,
    json_option,
    note_record,
    open_app,
    report,
    warn,
)
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.recall.summaries.tags import SUGGESTED, accept_suggested_tags
from kbtray.text.folding import fold
from kbtray.vault.catalogue import name_key
from kbtray.vault.edits import NEW_VERSION_SUFFIX, annotate
from kbtray.vault.identity import ID
from kbtray.vault.linked_folders import LinkedFolders
from kbtray.vault.listing import is_note_name
from kbtray.vault.note import Note
from kbtray.vault.path_encoding import spelt

_MOST_NAMED = 5


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NOTE...")
@click.option("--tag", "tags", multiple=True, help="Add a tag. May be repeated.")
@click.option("--untag", "untags", multiple=True, help="Remove a tag. May be repeated.")
@click.option("--accept-tag", "accepted", multiple=True, help="Accept a suggested tag. May be repeated.")
@click.option("--read/--unread", default=None, help="Mark it as read, or as unread.")
@click.option("--star/--unstar", "starred", default=None, help="Give it a star, or take its star away.")
@click.option("--note", "remark", default="", help="Add your own thoughts to the note's remark.")
@click.option("--title", help="Give it this title.")
@click.option(
    "--private/--not-private", default=None, help="Keep it from models, assistants and Feishu, or not."
)
@json_option
def edit(
    *,
    names: tuple[str, ...],
    tags: tuple[str, ...],
    untags: tuple[str, ...],
    accepted: tuple[str, ...],
    remark: str,
    title: str | None,
    as_json: bool,
    **marks: bool | None,
) -> None:
    """Change the tags, marks, remark, title or privacy of any notes. NOTE is a path, an id or a title."""
    if title is not None and not title.strip():
        raise click.BadParameter(tr("A title cannot be empty."), param_hint="--title")
    if not (
        tags or untags or accepted or remark or title or any(mark is not None for mark in marks.values())
    ):
        raise click.UsageError(tr("Say what to change, such as --tag, --read, --star, --note or --title."))
    app = open_app()
    waiter, refused = JobWaiter(app), False
    for name in names:
        try:
            before = find_note(app, name)
            _accept_tags(app, before, accepted)
            note = annotate(app.vault, before.path, tags, remark, untags=untags, title=title or "", **marks)
            _show(app, note, as_json)
            if untags and set(before.tags) <= set(note.tags):
                warn(tr("The `tags` of {title} have no {tags}.", title=note.title, tags=", ".join(untags)))
        except KbtrayError as error:
            warn(str(error))
            refused = True
    waiter.finish()
    sys.exit(refused)


def _accept_tags(app: App, note: Note, tags: tuple[str, ...]) -> None:
    """Accept these suggested tags, or none of them if one is neither suggested nor there already."""
    suggested = note.items(SUGGESTED)
    for tag in tags:
        if fold(tag.removeprefix("#")) not in map(fold, [*suggested, *note.tags]):
            raise KbtrayError(
                tr(
                    "{tag} is not suggested for {title}. Its suggested tags are: {tags}",
                    tag=tag,
                    title=note.title,
                    tags=", ".join(suggested) or "-",
                )
            )
    for tag in tags:
        accept_suggested_tags(app.vault, note.path, tag)


@click.command()
@click.argument("name", metavar="NOTE")
@click.option("--force", is_flag=True, help="Take the page even if it shares little with the saved text.")
@json_option
def refetch(name: str, force: bool, as_json: bool) -> None:
    """Fetch a note's page again, and wait. The text that it replaces is kept: see `kbtray versions`."""
    app = open_app()
    waiter, before = JobWaiter(app), find_note(app, name)
    attempt = redo.Attempt(app, before)
    redo.fetch_again(app, before.id, force=force)
    with ProgressBar(tr("Capturing")) as bar:
        waiter.finish([before.id], lambda left: bar.show(1 - left, 1))
    try:
        result = attempt.result()
    except redo.DifferentPageError as error:
        raise KbtrayError(tr("{cause} To replace it all the same, add --force.", cause=error)) from error
    _show(app, result.note, as_json)
    warn(result.message)


@click.command()
@click.argument("name", metavar="NOTE")
@click.option("--restore", "number", type=click.IntRange(min=1), metavar="N", help="Bring this text back.")
@json_option
def versions(name: str, number: int | None, as_json: bool) -> None:
    """List the texts that a note had before kbtray replaced them, 1 being the latest, or restore one."""
    app = open_app()
    note = find_note(app, name)
    found = app.vault.versions.of(note)
    if number:
        if number > len(found):
            raise KbtrayError(
                tr("There is no version {number}. This note has {count}.", number=number, count=len(found))
            )
        waiter = JobWaiter(app)
        _show(app, redo.restore_version(app, note, found[number - 1]), as_json)
        warn(tr("Restored. The text that it replaced is now version 1."))
        waiter.finish()
        return
    for place, version in enumerate(found, 1):
        earlier = version.read()
        record = {"version": place, "replaced_at": version.replaced_at.isoformat(), "title": earlier.title}
        record |= {"characters": len(earlier.body), "path": str(version.file)}
        size = tr("{count} characters", count=len(earlier.body))
        report(
            as_json, record, f"{place:>3}  {version.replaced_at:%Y-%m-%d %H:%M}  {earlier.title}  ({size})"
        )
    if not found:
        warn(tr("This note has no earlier text."))


def find_note(app: App, name: str) -> Note:
    """Return the one note that a path, an id or a title means. A name that several notes have is refused."""
    vault = app.vault
    vault.layout.check()
    if path := _path_in_vault(vault.root, name):
        return vault.read(path)
    if ID.fullmatch(name) and (note := vault.find(name)):
        return note
    vault.scan()
    paths = vault.catalogue.paths_for(name) if ID.fullmatch(name) else []
    notes = [vault.read(path) for path in paths[:1] or vault.catalogue.paths_for(name_key(spelt(name)))]
    notes = [note for note in notes if note.id or not note.path.endswith(NEW_VERSION_SUFFIX)] or notes
    notes = [note for note in notes if note.title == name] or notes
    if not notes:
        raise KbtrayError(tr("The vault has no note {note}.", note=name))
    if len(notes) > 1:
        listed = "".join(f"\n  {vault.root / note.path}" for note in notes[:_MOST_NAMED])
        raise KbtrayError(tr("Several notes are called {note}. Give the path of one:", note=name) + listed)
    return notes[0]


def _path_in_vault(root: Path, name: str) -> str:
    """Return the note that a path names, from the current folder or else from the vault's, or nothing."""
    # Path's own methods would raise for a title that is too long to be a name, or that starts with `~`.
    for file in (Path(os.path.expanduser(name)), root / name):  # noqa: PTH111
        path = os.path.isfile(file) and LinkedFolders(root).path_of(file)  # noqa: PTH113
        if path and is_note_name(path):
            return path
    return ""


def _show(app: App, note: Note, as_json: bool) -> None:
    edited = {"tags": note.tags, "remark": note.get("remark"), "private": note.is_private}
    edited |= {"unread": note.is_unread, "starred": note.is_starred, SUGGESTED: note.items(SUGGESTED)}
    report(as_json, note_record(app, note) | edited, str(app.vault.root / note.path))
