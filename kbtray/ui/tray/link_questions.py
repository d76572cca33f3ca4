"""This module asks whether to save a copied link, for those who have switched on "ask first"."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from kbtray.core.addresses import for_storing, is_listed, site_of
from kbtray.core.i18n import tr
from kbtray.links.link_finding import Link
from kbtray.text.folding import one_line
from kbtray.ui.common.commands import Command, Commands
from kbtray.ui.common.ui_context import UiContext
from kbtray.vault.identity import link_id

_ASKING_SECONDS = 15
_MOST_WAITING = 50  # unless a single copy holds more
_LISTED_IN_MENU = 12
_LISTED_IN_NOTICE = 3
_SHOWN_CHARACTERS = 52


class LinkQuestions:
    """LinkQuestions keeps each copied link in memory alone, until the user answers in a notice or in the menu."""

    def __init__(self, ui: UiContext, save: Callable[[list[Link]], object]) -> None:
        self._ui = ui
        self._save = save
        self._waiting: dict[str, Link] = {}  # by the id that its note would have, oldest first
        self._asked: list[str] = []  # the ids of the latest copy
        self._in_a_row: list[str] = []  # the ids of the copies whose questions each replaced the one before
        self._asked_at = 0.0

    @property
    def waiting(self) -> dict[str, Link]:
        """Return the links that have had no answer, by their ids."""
        return dict(self._waiting)

    def ask(self, links: Sequence[Link]) -> None:
        """Ask about the links of one copy. Earlier ones stay in the menu."""
        # A yes is for the link. The words that were copied with it stay as private as they are with no question.
        copied = {link_id(link.url): replace(link, own_words="") for link in links}
        earlier = [item for item in self._waiting.items() if item[0] not in copied]
        self._waiting = dict([*earlier, *copied.items()][-max(_MOST_WAITING, len(copied)) :])
        cut_short = self._in_a_row if time.monotonic() - self._asked_at < _ASKING_SECONDS else []
        self._in_a_row = [key for key in dict.fromkeys([*cut_short, *copied]) if key in self._waiting]
        self._asked, self._asked_at = list(copied), time.monotonic()
        self._show_question(list(copied.values()))
        self._ui.changed.emit()

    def forget(self, ids: Collection[str]) -> None:
        """Stop asking about these links. The user has answered, or has saved them in another way."""
        if answered := self._waiting.keys() & set(ids):
            self._waiting = {key: link for key, link in self._waiting.items() if key not in answered}
            if self._waiting.keys().isdisjoint(self._asked):
                self._ui.toasts.withdraw_question()
            self._ui.changed.emit()

    def commands(self) -> Commands:
        """Yield the submenu in which a missed question can be answered, if there is one."""
        if self._waiting:
            heading = tr("Copied, not saved ({count})", count=len(self._waiting))
            yield Command(heading, children=list(self._answers()))

    def _answers(self) -> Commands:
        ids = list(self._waiting)
        listed = {key: self._waiting[key] for key in reversed(ids[-_LISTED_IN_MENU:])}
        for key, link in listed.items():
            yield Command(tr("Save {link}", link=link.title or _address(link)), partial(self._accept, [key]))
        yield None
        if len(ids) > 1:
            yield Command(tr("Save all {count}", count=len(ids)), partial(self._accept, ids))
        sites = {site_of(link.url): link.url for link in listed.values()}
        refusals = [Command(site, partial(self._refuse_site, url)) for site, url in sites.items()]
        yield Command(tr("Never for this site"), children=refusals)
        yield Command(tr("Clear this list"), partial(self.forget, ids))

    def _show_question(self, links: list[Link]) -> None:
        toasts, count = self._ui.toasts, len(links)
        heading = tr("Save this link?") if count == 1 else tr("Save these {count} links?", count=count)
        answers = [Command(tr("Save"), partial(self._accept, self._asked))]
        if len(sites := list(dict.fromkeys(site_of(link.url) for link in links))) == 1:
            answers.append(Command(tr("Never for this site"), partial(self._refuse_site, links[0].url)))
        if toasts.has_buttons:
            lines = [_address(link) for link in links[:_LISTED_IN_NOTICE]]
            if links[0].title:  # Only share text has a title, and it holds one link.
                lines.insert(0, links[0].title[:_SHOWN_CHARACTERS])
        else:  # The system keeps a history of its notifications, so it is told no more than the sites.
            advice = tr("Answer under “Copied, not saved” in kbtray's menu.")
            lines = [", ".join(sites[:_LISTED_IN_NOTICE]), advice]
        if (in_a_row := len(self._in_a_row)) > count:
            lines.append(tr("Copied just before, and not saved yet: {count}", count=in_a_row - count))
            save_all = partial(self._accept, self._in_a_row)
            answers.insert(1, Command(tr("Save all {count}", count=in_a_row), save_all))
        toasts.ask(heading, "\n".join(lines), answers, _ASKING_SECONDS)

    def _accept(self, ids: list[str]) -> None:
        links = [self._waiting[key] for key in ids if key in self._waiting]
        self.forget(ids)
        self._save(links)

    def _refuse_site(self, url: str) -> None:
        self._ui.never_for_site(url)
        self.forget([key for key, link in self._waiting.items() if is_listed(link.url, [site_of(url)])])


def _address(link: Link) -> str:
    """Return as much of the address as fits on a line, in the form in which people read it."""
    address = one_line(unquote(for_storing(link.url).partition("://")[2])).removeprefix("www.")
    return address if len(address) <= _SHOWN_CHARACTERS else f"{address[:_SHOWN_CHARACTERS]}…"
