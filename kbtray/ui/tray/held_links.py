"""This module keeps the copied links that a guard has held back, and offers to capture them after all."""

from collections import deque
from collections.abc import Callable
from functools import partial

from kbtray.capture.copied_links import Verdict
from kbtray.core.addresses import site_of
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.links.link_finding import Link
from kbtray.ui.common.commands import Command, Commands
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.tray.notices import ask_about_host

MOST_HELD = 20


class HeldLinks:
    """HeldLinks remembers the last links that were not captured. They stay in memory, since some must not be stored."""

    def __init__(self, ui: UiContext, save: Callable[[Link], object]) -> None:
        self._ui = ui
        self._save = save
        self._held: deque[Link] = deque(maxlen=MOST_HELD)
        self._mentioned_sites: set[str] = set()

    def commands(self) -> Commands:
        """Yield the submenu that captures a held link after all, if there is any."""
        if self._held:
            newest_first = reversed(self._held)
            links = [Command(site_of(link.url), partial(self._capture_anyway, link)) for link in newest_first]
            yield Command(tr("Capture anyway"), children=links)

    def hold(self, link: Link, verdict: Verdict) -> None:
        """Keep a link for the menu's "Capture anyway", and explain why if the user may not expect it."""
        ui, site = self._ui, site_of(link.url)
        if link not in self._held:
            self._held.append(link)
            ui.changed.emit()
        if verdict is Verdict.PRIVATE_HOST:
            ask_about_host(ui, link.url, partial(self._capture_anyway, link))
        elif verdict is Verdict.SECRET:
            reason = tr("The link to {host} looks like a sign-in or one-time link.", host=site)
            self._offer_to_capture(link, reason)
        elif verdict is Verdict.IGNORED_BY_DEFAULT and site not in self._mentioned_sites:
            self._mentioned_sites.add(site)  # Say it only once, since people copy meeting links all day.
            self._offer_to_capture(link, tr("{host} is among the ignored sites in the settings.", host=site))

    def hold_feishu_document(self, link: Link) -> None:
        """Hold back a link to a Feishu document, and ask once whether to save such links.

        People copy links to their team's documents all day, and each would cost API calls.
        """
        ui = self._ui
        self.hold(link, Verdict.IGNORED)

        def always() -> None:
            ui.change_setting("mirror.copied_links", "save")
            self._capture_anyway(link)

        if ui.settings.table(MirrorSettings).copied_links == "ask":
            ui.change_setting("mirror.copied_links", "skip")  # Ask only once. A yes overwrites this.
            question = tr("Save the Feishu documents whose links you copy?")
            once = Command(tr("Only this one"), partial(self._capture_anyway, link))
            answers = [once, Command(tr("Always capture"), always)]
            ui.toasts.show(tr("Not captured"), question, answers, seconds=20)

    def _offer_to_capture(self, link: Link, reason: str) -> None:
        anyway = Command(tr("Capture anyway"), partial(self._capture_anyway, link))
        self._ui.toasts.show(tr("Not captured"), reason, [anyway], seconds=10)

    def _capture_anyway(self, link: Link) -> None:
        if link in self._held:
            self._held.remove(link)
        self._save(link)
