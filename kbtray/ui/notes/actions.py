"""This module holds what the user can do with the selected notes, in the popup and in the library alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.summaries.tags import SUGGESTED
from kbtray.recall.triage import decisions, merges
from kbtray.speech import requesting
from kbtray.text.moments import clock_of
from kbtray.ui.common.background import ignore
from kbtray.ui.common.commands import Action, Command, Commands
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.notes.footer import Footer
from kbtray.ui.notes.note_list import NoteList
from kbtray.ui.notes.palette import Palette
from kbtray.ui.notes.performer import Performer, Plan
from kbtray.ui.notes.redoing import Redoing
from kbtray.ui.notes.tag_offers import tag_offers
from kbtray.ui.reader.reader import Reader
from kbtray.vault.note import REVIEW, Note

MERGE_KEYS = "Ctrl+M"
_MOST_LOOKED_AT = 500  # for the ticks in the menu, and for the tags that can be removed
_MOST_TRASHED_UNASKED = 10
_TRASHED_AT_ONCE = 50  # Looking for the attachments that are left unused costs a scan of the vault each time.

Keys = Sequence[int]


class _Chosen(NamedTuple):
    """_Chosen names the notes that a command is for. Only the rows that have been in view have a hit."""

    keys: Keys
    hits: Mapping[int, Hit]

    def heading(self, question: str) -> str:
        count = len(self.keys)
        return question if count == 1 else tr("{count} notes: {message}", count=count, message=question)


class NoteActions:
    """NoteActions lists the commands for the notes that are selected in a list, and has them carried out.

    A window can follow three moments by replacing these attributes. The last two are given the notes' keys, and
    return what puts the list back as it was.
    """

    def __init__(
        self, ui: UiContext, notes: NoteList, reader: Reader, footer: Footer, palette: Palette
    ) -> None:
        self.before_opening: Action = ignore
        self.on_decided: Callable[[Keys], Action] = lambda _: ignore  # They are being read or kept.
        self.on_trashed: Callable[[Keys], Action] = lambda _: ignore
        self.performer = Performer(ui, footer)
        self.redoing = Redoing(ui, footer, self.performer)
        self._ui, self._notes, self._reader, self._footer, self._palette = ui, notes, reader, footer, palette
        reader.message.connect(footer.flash)
        reader.edited.connect(lambda text, undo: self.performer.remember(tr("Highlight"), undo, text))
        reader.suggestion_accepted.connect(self._accept_in_shown)
        reader.whole_page_chosen.connect(self.redoing.keep_whole_page)

    def commands(self, *, offers_keeping: bool = False) -> Commands:
        """Yield the commands for the selected notes, and the command that undoes the last change."""
        keys = [key for key in self._notes.selected_keys if key >= 0]  # The other rows are no notes.
        chosen = _Chosen(keys, self._notes.hits)
        hits = [self._notes.hits[key] for key in keys[:_MOST_LOOKED_AT] if key in self._notes.hits]
        only = hits[0] if len(keys) == len(hits) == 1 else None
        if only:
            yield from self._opening_commands(only)
        if keys:
            yield from self._marking_commands(chosen, hits)
            if offers_keeping or any(hit.status == REVIEW for hit in hits):
                keep = partial(self._decide, tr("Keep"), tr("Kept."), decisions.keep, chosen)
                yield Command(tr("Keep"), keep, "Ctrl+S")
            yield Command(tr("Add a remark"), partial(self._ask_for_remark, chosen), "Ctrl+R")
        if only:
            yield Command(tr("Change the title"), partial(self._ask_for_title, chosen, only), "F2")
            can_fetch = True  # Until the note has been read, only trying can tell.
            if (shown := self._reader.shown) and shown.hit.path == only.path:
                can_fetch = not shown.note.is_from_browser
                yield from self._suggestion_commands(shown.note)
                if requesting.can_transcribe(shown.note):
                    yield Command(tr("Transcribe"), partial(self._transcribe, shown.note))
                yield from self.redoing.version_commands(shown.note, shown.versions)
            yield from self.redoing.commands(only, can_fetch=can_fetch)
        if keys:
            yield Command(tr("Move to the trash"), partial(self._ask_and_trash, chosen), "Ctrl+D")
        yield from self.performer.commands()

    def merge_command(
        self, hit: Hit, duplicate: Hit, on_merged: Callable[[], Action] | None = None
    ) -> Command:
        app = self._ui.app

        def merge() -> Action:
            return partial(merges.undo, app, merges.merge(app, hit.path, duplicate.path))

        def run() -> None:
            restore_rows = on_merged() if on_merged else ignore
            self.performer.perform(tr("Merge"), lambda: Plan(tr("Merged."), [merge]), restore_rows)

        return Command(tr("Merge with “{title}”", title=duplicate.title), run, MERGE_KEYS)

    def _opening_commands(self, hit: Hit) -> Iterator[Command]:
        yield Command(tr("Open the note"), partial(self._open, hit), "Return")
        if hit.source:
            label = tr("Play from {time}", time=clock_of(hit.moment)) if hit.moment else tr("Open the source")
            yield Command(label, partial(self._open_source, hit), "Ctrl+Return")
        file = self._ui.file_of(hit.path)
        yield Command(tr("Copy the link"), partial(self._copy, hit.link or file.as_uri()), "Ctrl+L")
        yield Command(tr("Copy the note's path"), partial(self._copy, str(file)), "Ctrl+Shift+L")

    def _marking_commands(self, chosen: _Chosen, hits: Sequence[Hit]) -> Iterator[Command]:
        yield Command(tr("Add a tag"), partial(self._ask_for_tags, chosen), "Ctrl+T")
        yield Command(tr("Remove a tag"), partial(self._ask_for_untags, chosen), "Ctrl+Y")
        label = tr("Mark as read")
        yield Command(
            label, partial(self._decide, label, tr("Marked as read."), decisions.mark_read, chosen), "Ctrl+E"
        )
        label = tr("Mark as unread")
        yield Command(
            label, partial(self._annotate, label, tr("Marked as unread."), chosen, read=False), "Ctrl+Shift+E"
        )
        messages = tr("Starred."), tr("No longer starred.")
        toggle = partial(self._toggle, tr("Star"), messages, chosen, "starred")
        yield Command(
            tr("Star"), toggle, "Ctrl+B", checked=bool(hits) and all(hit.is_starred for hit in hits)
        )
        messages = tr("Marked private."), tr("No longer marked private.")
        toggle = partial(self._toggle, tr("Private"), messages, chosen, "private")
        is_private = bool(hits) and all(hit.is_private for hit in hits)
        yield Command(tr("Private"), toggle, "Ctrl+Shift+P", checked=is_private)

    def _suggestion_commands(self, note: Note) -> Iterator[Command]:
        for place, tag in enumerate(note.items(SUGGESTED)):
            label = tr("Accept the suggested tag {tag}", tag=f"#{tag}")
            yield Command(label, partial(self._accept, note.path, tag), "" if place else "Ctrl+Shift+T")

    def _paths(self, chosen: _Chosen) -> list[str]:
        """Return where these notes are now. A note that the index has just dropped is where its row says."""
        keys, hits = chosen
        paths = self._ui.app.indexer.searcher.paths_of(keys)
        return [paths.get(key) or hits[key].path for key in keys if key in paths or key in hits]

    def _plan(self, message: str, paths: Sequence[str], decide: Callable[..., Action], **values: Any) -> Plan:
        return Plan(message, [partial(decide, self._ui.app, path, **values) for path in paths], len(paths))

    def _annotate(self, label: str, message: str, chosen: _Chosen, **changes: Any) -> None:
        self.performer.perform(
            label, lambda: self._plan(message, self._paths(chosen), decisions.annotate, **changes)
        )

    def _decide(self, label: str, message: str, decide: Callable[..., Action], chosen: _Chosen) -> None:
        """Carry out a decision. The list moves on at once, so that a quick second key applies to the next note."""
        self.performer.perform(
            label, lambda: self._plan(message, self._paths(chosen), decide), self.on_decided(chosen.keys)
        )

    def _toggle(self, label: str, messages: tuple[str, str], chosen: _Chosen, mark: str) -> None:
        """Give all the notes a mark, or remove it if all have it. The files decide, since the rows may lag behind."""

        def plan() -> Plan:
            paths = self._paths(chosen)
            notes = (note for path in paths for note in self._ui.app.vault.read_all([path]))
            is_wanted = not all(getattr(note, f"is_{mark}") for note in notes)
            return self._plan(messages[not is_wanted], paths, decisions.annotate, **{mark: is_wanted})

        self.performer.perform(label, plan)

    def _accept(self, path: str, tag: str) -> None:
        plan = self._plan(tr("Tag added."), [path], decisions.accept_suggestion, tag=tag)
        self.performer.perform(tr("Add a tag"), lambda: plan)

    def _accept_in_shown(self, tag: str) -> None:
        if shown := self._reader.shown:
            self._accept(shown.note.path, tag)

    def _ask_for_tags(self, chosen: _Chosen) -> None:
        shown = self._reader.shown if len(chosen.keys) == 1 else None
        suggested, present = (shown.note.items(SUGGESTED), shown.note.tags) if shown else ([], [])

        def known() -> list[str]:
            return [
                tag
                for tag in [*suggested, *self._ui.app.indexer.searcher.counts().tags]
                if tag not in present
            ]

        def add(tags: list[str]) -> None:
            self._annotate(tr("Add a tag"), tr("Tag added."), chosen, tags=tags)

        self._ask_about_tags(tr("Add a tag"), chosen, known, lambda tags: tr("Add {tags}", tags=tags), add)

    def _ask_for_untags(self, chosen: _Chosen) -> None:
        def known() -> list[str]:
            notes = self._ui.app.vault.read_all(self._paths(chosen)[:_MOST_LOOKED_AT])
            return [tag for note in notes for tag in note.tags]

        def remove(tags: list[str]) -> None:
            self._annotate(tr("Remove a tag"), tr("Tag removed."), chosen, untags=tags)

        self._ask_about_tags(
            tr("Remove a tag"), chosen, known, lambda tags: tr("Remove {tags}", tags=tags), remove
        )

    def _ask_about_tags(
        self,
        question: str,
        chosen: _Chosen,
        load_known: Callable[[], list[str]],
        label: Callable[[str], str],
        answer: Callable[[list[str]], object],
    ) -> None:
        """Ask at once, and offer the known tags as soon as they have been looked up."""
        known: list[str] = []

        def offer(tags: list[str]) -> None:
            known.extend(tags)
            self._palette.refresh()

        hint = tr("Separate several with spaces. Tab completes.")
        self._palette.ask(
            chosen.heading(question), hint, lambda typed: tag_offers(typed, known, label, answer)
        )
        self.performer.work.submit(load_known, offer)

    def _ask_for_remark(self, chosen: _Chosen) -> None:
        def add(thought: str) -> None:
            def plan() -> Plan:
                paths = self._paths(chosen)
                return self._plan(tr("Remark added."), paths, decisions.add_thought, thought=thought)

            self.performer.perform(tr("Add a remark"), plan)

        self._ask_for_text(chosen.heading(tr("Add a remark")), tr("Why is this worth keeping?"), add)

    def _ask_for_title(self, chosen: _Chosen, hit: Hit) -> None:
        def retitle(title: str) -> None:
            self._annotate(tr("Change the title"), tr("Saved."), chosen, title=title)

        self._ask_for_text(tr("Change the title"), tr("New title"), retitle, hit.title)

    def _ask_for_text(
        self, question: str, hint: str, answer: Callable[[str], object], text: str = ""
    ) -> None:
        def offers(typed: str) -> list[Command]:
            return [Command(tr("Save"), partial(answer, typed.strip()) if typed.strip() else None, "Return")]

        self._palette.ask(question, hint, offers, text)

    def _ask_and_trash(self, chosen: _Chosen) -> None:
        if len(chosen.keys) <= _MOST_TRASHED_UNASKED:
            self._trash(chosen)
            return
        confirm = Command(
            tr("Move {count} notes to the trash", count=len(chosen.keys)), partial(self._trash, chosen)
        )
        self._palette.choose_among(tr("Move to the trash"), [confirm, Command(tr("Cancel"), ignore, "Esc")])

    def _trash(self, chosen: _Chosen) -> None:
        def plan() -> Plan:
            with self._ui.app.vault.locked():  # This reports an unplugged vault, whose files all seem gone.
                paths = [path for path in self._paths(chosen) if self._ui.file_of(path).exists()]
            groups = [
                paths[start : start + _TRASHED_AT_ONCE] for start in range(0, len(paths), _TRASHED_AT_ONCE)
            ]
            steps = [partial(decisions.trash, self._ui.app, *group) for group in groups]
            return Plan(tr("Moved to the trash."), steps, len(paths))

        self.performer.perform(tr("Move to the trash"), plan, self.on_trashed(chosen.keys))

    def _open(self, hit: Hit) -> None:
        self.before_opening()
        self._ui.open_note(hit.path)

    def _open_source(self, hit: Hit) -> None:
        self.before_opening()
        self._ui.open_link(hit.link)
        self._ui.record_opened(hit.path)

    def _transcribe(self, note: Note) -> None:
        self._footer.flash(tr("Transcribing. A notice will say when it is done."))
        request = partial(requesting.request, self._ui.app, note, is_announced=True)
        self.performer.work.submit(request, ignore, self._footer.flash)

    def _copy(self, text: str) -> None:
        self._ui.clipboard.copy(text)
        self._footer.flash(tr("Copied."))
