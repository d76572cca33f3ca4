"""This module fits the actions on notes to the list that the library shows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.triage import merges
from kbtray.ui.common.background import ignore
from kbtray.ui.common.commands import Action, Command
from kbtray.ui.library import keys as library_keys
from kbtray.ui.library import lists
from kbtray.ui.library.browsing import Browsing
from kbtray.ui.library.contents import ProblemSource
from kbtray.ui.notes.actions import NoteActions
from kbtray.ui.notes.note_list import NoteList
from kbtray.ui.notes.performer import Plan


class Deciding:
    """Deciding adds the commands for near-duplicates and problems, and moves on to the next note after a decision."""

    def __init__(
        self, app: App, actions: NoteActions, notes: NoteList, browsing: Browsing, problems: ProblemSource
    ) -> None:
        self._app, self._actions, self._notes = app, actions, notes
        self._browsing, self._problems = browsing, problems
        actions.on_decided, actions.on_trashed = self._move_on, browsing.take_out
        actions.performer.undo_keys = library_keys.UNDO

    def commands(self) -> list[Command]:
        """Return the commands for the selected notes, under the library's keys."""
        hit, contents = self._notes.only_selected, self._browsing.contents
        is_never_opened = self._browsing.request.chosen.name == lists.NEVER_OPENED
        commands = list(self._actions.commands(offers_keeping=is_never_opened))
        if hit and (problem := contents.problems.get(hit.key)):
            commands[:0] = self._problems.cures(problem)
        if hit and (other := contents.duplicates.get(hit.key)):
            merge = self._actions.merge_command(hit, other, partial(self._browsing.take_out, [hit.key]))
            keep_both = Command(tr("Keep both"), partial(self._keep_both, hit, other), "K")
            commands[:0] = [replace(merge, label=tr("Merge")), keep_both]
        return library_keys.with_letters(commands)

    def _move_on(self, keys: Sequence[int]) -> Action:
        """Go to the next note, once these have been decided on. Return what goes back to them."""
        if self._browsing.request.chosen.name in (lists.NEVER_OPENED, lists.SHORT_PAGES):
            return self._browsing.take_out(keys)
        if len(keys) > 1:
            return ignore
        self._notes.select(self._notes.row + 1)
        return partial(self._notes.select_key, keys[0])

    def _keep_both(self, hit: Hit, other: Hit) -> None:
        def keep() -> Action:
            merges.dismiss(self._app, hit.path, other.path)
            return partial(merges.offer_again, self._app, hit.path, other.path)

        restore_rows = self._browsing.take_out([hit.key])
        self._actions.performer.perform(tr("Keep both"), lambda: Plan(tr("Kept."), [keep]), restore_rows)
