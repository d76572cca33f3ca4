"""This module starts QtWebEngine behind the guarding proxy, and stops it in a way that keeps its cookies."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import shiboken6
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWebEngineCore import (
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineProfileBuilder,
    QWebEngineSettings,
)
from PySide6.QtWidgets import QApplication

from kbtray.capture.browser.messages import Visit
from kbtray.net.guarding_proxy import GuardingProxy

_FLUSH_MILLISECONDS = 300


@contextmanager
def running(visit: Visit, *, is_visible: bool) -> Iterator[tuple[QWebEngineProfile, GuardingProxy]]:
    """Start the engine for this visit, and yield its profile and its proxy."""
    proxy = GuardingProxy(visit.trusted_hosts)
    flags = [
        f"--proxy-server=http://127.0.0.1:{proxy.port}",
        "--proxy-bypass-list=<-loopback>",  # Chromium would otherwise reach loopback directly.
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-gpu",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # WORKAROUND: Chromium refuses to start its sandbox as root.
    os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = " ".join(flags)
    os.environ["QT_DISABLE_SHADER_DISK_CACHE"] = "1"  # It would be written outside kbtray's folders.
    os.environ.pop("QTWEBENGINE_REMOTE_DEBUGGING", None)
    if not is_visible:
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM": "1"}
    os.umask(0o077)
    application = QApplication(["kbtray"])
    profile = _profile(visit.profile)
    yield profile, proxy
    if visit.profile:
        # WORKAROUND: Qt writes the cookies when the profile is deleted, which must follow its views and pages.
        while windows := application.topLevelWidgets():
            shiboken6.delete(windows[0])
        for page in profile.findChildren(QWebEnginePage):
            shiboken6.delete(page)
        shiboken6.delete(profile)
        pause(_FLUSH_MILLISECONDS)


def pause(milliseconds: int) -> None:
    """Let Qt handle its events for this long."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def _profile(folder: str) -> QWebEngineProfile:
    if folder:
        builder = QWebEngineProfileBuilder()
        builder.setPersistentStoragePath(folder)
        builder.setCachePath(str(Path(folder) / "cache"))
        builder.setHttpCacheType(QWebEngineProfile.HttpCacheType.MemoryHttpCache)
        builder.setPersistentCookiesPolicy(QWebEngineProfile.PersistentCookiesPolicy.ForcePersistentCookies)
        profile = builder.createProfile("sign-ins")
    else:
        profile = QWebEngineProfile()
    profile.setHttpUserAgent(re.sub(r"QtWebEngine/\S+ ", "", profile.httpUserAgent()))
    profile.setHttpAcceptLanguage("zh-CN,zh;q=0.9,en;q=0.8")
    policy = QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes
    profile.settings().setUnknownUrlSchemePolicy(policy)
    return profile
