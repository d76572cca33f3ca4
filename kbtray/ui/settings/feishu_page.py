"""This module holds the settings page for the Feishu inbox."""

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.feishu.inbox.feature import INBOX
from kbtray.ui.common.background import on_gui
from kbtray.ui.feishu.by_hand import LoginByHand
from kbtray.ui.feishu.connecting import ConnectPanel
from kbtray.ui.feishu.group_chooser import GroupChooser
from kbtray.ui.settings.form import Form


class FeishuPage(Form):
    """The FeishuPage begins with the scan, which is all that most people need. The way by hand is folded away."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Feishu inbox"))
        self._connect = ConnectPanel(app)
        self._connect.scan.finished.connect(self.reload)
        hint = tr(
            "One scan makes a bot of your own in Feishu or Lark. Whatever you send to it becomes a note."
        )
        self.add(tr("Connection"), self._connect, hint=hint)
        self._add_options()
        self._groups = GroupChooser(self)
        self._add_limits()
        self.begin_fold(tr("Set up by hand, if your company does not allow the scan"))
        self._by_hand = LoginByHand(self, self.reload)

    def reload(self) -> None:
        super().reload()
        for part in (self._connect, self._groups, self._by_hand):
            part.reload()

    def _add_options(self) -> None:
        direct = self.switch("feishu.direct_messages", tr("Save your direct messages to the bot"))
        replies = self.switch("feishu.replies", tr("Have the bot say what it saved"))
        reactions = {"": tr("No reaction"), "DONE": "DONE", "OK": "OK", "THUMBSUP": "👍"}
        reaction = self.choice("feishu.reaction", reactions)
        for changed in (direct.clicked, replies.clicked, reaction.activated):
            changed.connect(self._follow_options)
        self.add(tr("Inbox"), self.switch(INBOX.switch, tr("Save what is sent to the bot and its groups")))
        self.add("", direct)
        hint = tr(
            "It also answers a direct message that starts with ? with your best notes. Each reply costs one call. "
            "The page “Reviews” says whether private notes and your own files may be named."
        )
        self.add(tr("Replies"), replies, hint=hint)
        hint = tr("Marks each saved message, so that the phone knows. It costs one call.")
        self.add(tr("Reaction"), reaction, hint=hint)

    def _add_limits(self) -> None:
        self.add(
            tr("Starting date"), self.text("feishu.since", tr("All history, or a date such as 2026-01-31"))
        )
        self.add(tr("Instant delivery"), self.switch("feishu.long_connection", tr("Keep a long connection")))
        hint = tr(
            "All the apps of a free organisation share one quota. Use 0 on a paid plan, which has none."
        )
        self.add(tr("Calls a month"), self.number("feishu.monthly_calls", 100_000_000), hint=hint)

    def _follow_options(self) -> None:
        """See to the permissions that an option needs, once it has been saved."""

        def follow() -> None:
            self._by_hand.show_steps()
            self._connect.scan.renew()
            self._connect.check()

        self.apply(lambda: on_gui(follow))
