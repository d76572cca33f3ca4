"""This module holds the settings page for summaries and scheduled reviews."""

from functools import partial

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.recall.digests.templates import folder_of
from kbtray.ui.common.background import in_background
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.desktop.opening import open_folder
from kbtray.ui.settings.form import Form
from kbtray.vault.schedule_owner import is_scheduled_elsewhere, take_over_schedules


class ReviewsPage(Form):
    """The ReviewsPage sets what is written by itself, which computer writes it, and who else may see the notes."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Reviews"))
        self._owner = Label(role="hint")
        self._take_over = button(tr("Use this computer"), self._write_here)
        self._take_over.hide()

        summaries = self.switch("reviews.summaries", tr("Summarise each capture and suggest tags"))
        self.add(tr("Summaries"), summaries)
        self.add(tr("Schedule"), self.switch("reviews.weekly", tr("Write a review when each week ends")))
        self.add("", self.switch("reviews.monthly", tr("Write a survey when each month ends")))
        self.add("", row(self._owner, self._take_over, grow=[self._owner]))
        self.add(tr("Templates"), row(button(tr("Edit the templates…"), self._edit_templates), None))
        self.add_heading(tr("Feishu"))
        self.add(tr("Sending"), self.switch("reviews.send_to_feishu", tr("Send each review to Feishu")))
        self.add(
            tr("Chat"),
            self.text("reviews.feishu_chat", tr("The inbox's first group, or else your direct chat")),
        )
        self.add_privacy_switches(tr("May be sent"), "reviews", tr("These apply to the bot's replies too."))

    def reload(self) -> None:
        super().reload()
        in_background(partial(is_scheduled_elsewhere, self.app.vault), self._show_owner, self.show_error)

    def _show_owner(self, is_elsewhere: bool) -> None:
        text = tr("Another computer writes them.") if is_elsewhere else tr("This computer writes them.")
        self._owner.setText(text)
        self._take_over.setVisible(is_elsewhere)

    def _write_here(self) -> None:
        self.apply(lambda: take_over_schedules(self.app.vault), reload=True)

    def _edit_templates(self) -> None:
        self.apply(lambda: open_folder(folder_of(self.app.vault), self.show_error_later))
