"""This module shows the window in which the user signs in to a site."""

from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QIcon
from PySide6.QtWebEngineCore import QWebEnginePage, QWebEngineProfile
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QVBoxLayout, QWidget

from kbtray.capture.browser import engine
from kbtray.capture.browser.messages import Visit
from kbtray.core.i18n import tr
from kbtray.core.paths import RESOURCES
from kbtray.net.guarding_proxy import GuardingProxy


class _Window(QWidget):
    def __init__(self, profile: QWebEngineProfile, proxy: GuardingProxy, hosts: set[str]) -> None:
        super().__init__()
        self.page = QWebEnginePage(profile, profile)
        self._proxy = proxy
        self._hosts = hosts
        self._pop_ups: list[_Window] = []
        self._address = QLineEdit(readOnly=True)
        self._advice = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        view = QWebEngineView(self.page)
        layout = QVBoxLayout(self)
        layout.addWidget(self._address)
        layout.addWidget(view, stretch=1)
        layout.addWidget(self._advice)
        self.page.urlChanged.connect(self._on_address)
        self.page.loadFinished.connect(self._advise)
        self.page.newWindowRequested.connect(self._open_pop_up)
        self.page.windowCloseRequested.connect(self.close)
        self._advise(True)
        self.setWindowTitle(tr("Sign in – kbtray"))
        self.setWindowIcon(QIcon(str(RESOURCES / "icons/kbtray.svg")))
        self.resize(QSize(1200, 850).boundedTo(self.screen().availableSize() * 0.85))
        self.show()
        self.activateWindow()
        view.setFocus()

    def _on_address(self, url: QUrl) -> None:
        self._hosts.add(url.host(QUrl.ComponentFormattingOption.FullyEncoded))
        self._address.setText(url.toDisplayString())
        self._address.setCursorPosition(0)

    def _advise(self, has_loaded: bool) -> None:
        refusal = "" if has_loaded else self._proxy.refusal
        advice = tr("Sign in as usual, then close this window. kbtray keeps the cookies.")
        self._advice.setText(refusal or advice)

    def _open_pop_up(self, request: Any) -> None:
        """Open another window, which signing in through another site needs."""
        self._pop_ups.append(_Window(self.page.profile(), self._proxy, self._hosts))
        request.openIn(self._pop_ups[-1].page)


def show(visit: Visit) -> list[str]:
    """Show the window until it is closed, and return the domains that the user visited and that set cookies."""
    hosts: set[str] = set()
    domains: set[str] = set()
    with engine.running(visit, is_visible=True) as (profile, proxy):
        profile.cookieStore().cookieAdded.connect(lambda cookie: domains.add(cookie.domain().lstrip(".")))
        window = _Window(profile, proxy, hosts)
        window.page.load(QUrl(visit.url))
        QApplication.exec()
    return [domain for domain in domains if any(f".{host}".endswith(f".{domain}") for host in hosts)]
