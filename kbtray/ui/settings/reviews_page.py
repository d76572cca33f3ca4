"""Summaries, scheduled reviews, and what assistants may do."""

from functools import partial

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.settings.form import Form
from kbtray.ui.tray.digests import open_templates
from kbtray.vault.schedule_owner import is_scheduled_elsewhere, take_over_schedules


class ReviewsPage(Form):
    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Reviews"))
        self._owner = Label(role="hint")
        self._take_over = button(
            tr("Use this computer"), lambda: self.apply(lambda: take_over_schedules(app.vault), reload=True)
        )
        self._take_over.hide()
        show_templates = partial(open_templates, app, partial(on_gui, self.show_error))
        own_files = tr("My own files, which kbtray did not write")

        self.add(
            tr("Summaries"), self.switch("reviews.summaries", tr("Summarise each capture and suggest tags"))
        )
        self.add(tr("Schedule"), self.switch("reviews.weekly", tr("Write a review when each week ends")))
        self.add("", self.switch("reviews.monthly", tr("Write a survey when each month ends")))
        self.add("", keeping := row(self._owner, self._take_over))
        keeping.setStretch(0, 1)
        self.add(
            tr("Templates"), row(button(tr("Edit the templates…"), partial(self.apply, show_templates)), None)
        )
        self.add_heading(tr("Feishu"))
        self.add(tr("Sending"), self.switch("reviews.send_to_feishu", tr("Send each review to the group")))
        self.add(tr("Group"), self.text("reviews.feishu_chat", tr("The inbox's first group")))
        self.add(tr("May be sent"), self.switch("reviews.send_private", tr("Private notes")))
        self.add("", self.switch("reviews.send_own_files", own_files))
        self.add_heading(tr("Assistants (MCP)"))
        self.add(tr("May save"), self.switch("mcp.save", tr("Let an assistant save links and text")))
        self.add(tr("May be read"), self.switch("mcp.send_private", tr("Private notes")))
        self.add("", self.switch("mcp.send_own_files", own_files))

    def reload(self) -> None:
        super().reload()
        vault = self.app.vault
        in_background(lambda: not is_scheduled_elsewhere(vault), self._show_owner, self.show_error)

    def _show_owner(self, is_here: bool) -> None:
        self._owner.setText(
            tr("This computer writes them.") if is_here else tr("Another computer writes them.")
        )
        self._take_over.setVisible(not is_here)
