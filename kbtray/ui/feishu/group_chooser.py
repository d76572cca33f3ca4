"""This module holds the rows with which the user chooses the inbox's groups, and says who they are."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from kbtray.core.i18n import tr
from kbtray.feishu.setup import groups
from kbtray.feishu.setup.groups import ChatGroup, Person, SetupFindings
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.widgets import button, row
from kbtray.ui.feishu.outcome import Outcome
from kbtray.ui.settings.form import Form


class GroupChooser:
    """A GroupChooser adds the list of the bot's groups to a settings page, and tries each group that is ticked."""

    def __init__(self, form: Form) -> None:
        self._form, self._app = form, form.app
        self._calls = WorkQueue("feishu groups")
        self._groups: list[ChatGroup] = []
        self._list = QListWidget()
        self._list.setFixedHeight(104)
        self._list.itemChanged.connect(self._save_chosen)
        self._list.hide()
        self._outcome = Outcome(form.app)
        hint = tr("Optional. Every member of a ticked group can add notes. Add the bot to the group first.")
        form.add(
            tr("Groups"),
            row(button(tr("List the groups"), self._fetch), None),
            self._list,
            self._outcome,
            hint=hint,
        )
        self._user = form.choice("feishu.user_id", {"": tr("Not chosen")})
        hint = tr("Only your direct messages are saved, and only your links use the browser's sign-ins.")
        form.add(tr("Your account"), self._user, hint=hint)

    def reload(self) -> None:
        """Show the groups and people from last time, so that opening the page costs no API call."""

        def show(remembered: tuple[list[ChatGroup], list[Person]]) -> None:
            self._show_groups(remembered[0])
            self._show_people(remembered[1])

        self._calls.submit(lambda: groups.remembered(self._app), show, self._form.show_error)

    def _fetch(self) -> None:
        def show(listed: list[ChatGroup]) -> None:
            self._show_groups(listed)
            self._try_chosen()

        self._calls.submit(lambda: groups.list_groups(self._app), show, self._outcome.show_error)

    def _show_groups(self, listed: list[ChatGroup]) -> None:
        """List the groups. One that is chosen in the settings stays listed, by its id, if Feishu did not name it."""
        chosen, ids = self._app.settings.feishu.chats, {group.id for group in listed}
        self._groups = listed + [ChatGroup(chat_id, chat_id) for chat_id in chosen if chat_id not in ids]
        self._list.clear()
        self._list.setVisible(bool(self._groups))
        for group in self._groups:
            item = QListWidgetItem(group.name)
            item.setCheckState(Qt.CheckState.Checked if group.id in chosen else Qt.CheckState.Unchecked)
            self._list.addItem(item)

    def _chosen(self) -> list[ChatGroup]:
        item, ticked = self._list.item, Qt.CheckState.Checked
        return [group for place, group in enumerate(self._groups) if item(place).checkState() == ticked]

    def _save_chosen(self) -> None:
        chats = [group.id for group in self._chosen()]
        self._form.apply(lambda: self._app.settings_file.set({"feishu.chats": chats}))
        self._try_chosen()

    def _try_chosen(self) -> None:
        def show(findings: SetupFindings) -> None:
            verdict = "" if findings.problems else tr("kbtray can read the ticked groups.")
            self._outcome.tell(verdict, problems=findings.problems)
            self._show_people(findings.people)

        if chosen := self._chosen():
            self._calls.submit(lambda: groups.try_chats(self._app, chosen), show, self._outcome.show_error)
        else:
            self._outcome.tell(
                tr("Tick the groups whose messages become notes.") if self._groups else groups.no_groups()
            )

    def _show_people(self, people: list[Person]) -> None:
        options = {"": tr("Not chosen")}
        if user_id := self._app.settings.feishu.user_id:  # A scan gives the user's id, but not their name.
            options[user_id] = tr("You")
        self._user.offer(options | {person.id: person.name for person in people if person.name != user_id})
        Form.reload(
            self._form
        )  # Select the saved user again. The page's own `reload` would ask for the people anew.
