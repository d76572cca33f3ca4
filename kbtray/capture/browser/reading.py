"""This module loads a page unseen, and takes its HTML once its scripts have built it."""

import json
import time
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtWebEngineCore import QWebEngineLoadingInfo, QWebEnginePage, QWebEngineProfile, QWebEngineScript
from PySide6.QtWebEngineWidgets import QWebEngineView

from kbtray.capture.browser import engine
from kbtray.capture.browser.messages import RenderedPage, Visit
from kbtray.capture.browser.navigation import may_open_frame, may_open_page
from kbtray.core.addresses import is_web_address

_MOST_SECONDS = 25
_SETTLED_SECONDS = 0.6  # A page with text is finished once it has not changed for this long.
_PATIENT_SECONDS = 4  # A page without text gets longer, as a challenge or a timer may be running.
_BUSY_SECONDS = 10  # A page that is still loading gets only this long, as some requests never end.
_IMAGES_SECONDS = 10
_ENOUGH_TEXT = 200
_LARGEST_HTML = 20_000_000
_COUNT_REQUESTS = """(() => {
  const count = Symbol.for("kbtray"), fetch = window.fetch, send = XMLHttpRequest.prototype.send;
  const done = () => { window[count]--; };
  window[count] = 0;
  window.fetch = function () {
    window[count]++;
    const answer = fetch.apply(window, arguments);
    answer.then(done, done);
    return answer;
  };
  XMLHttpRequest.prototype.send = function () {
    window[count]++;
    this.addEventListener("loadend", done, {once: true});
    return send.apply(this, arguments);
  };
})()"""
_STATE = """JSON.stringify([
  document.readyState != "loading" && document.body ? document.body.innerText.length : -1,
  performance.getEntriesByType("navigation")[0]?.responseStatus || 0,
  location.href,
  document.readyState == "complete",
  !document.querySelector("script, [onload], meta[http-equiv=refresh i]")])"""
_FETCH_IMAGES = """(() => {
  const lazy = [...document.images].flatMap(image => [image.dataset.src, image.dataset.original]);
  const own = [...document.images].flatMap(image => [image.src, image.currentSrc]).concat(lazy)
    .map(source => source && URL.parse(source, document.baseURI))
    .filter(url => url && url.origin == location.origin).map(url => url.href);
  let room = 50e6;
  window.fetched = {};
  Promise.allSettled([...new Set(own)].slice(0, 500).map(async url => {
    const answer = await fetch(url), blob = await answer.blob(), reader = new FileReader();
    if (!answer.ok || (room -= blob.size) < 0) return;
    await new Promise(resolve => { reader.onloadend = resolve; reader.readAsDataURL(blob); });
    window.fetched[url] = reader.result;
  })).then(() => { window.hasFetched = true; });
})()"""


class _Page(QWebEnginePage):
    def __init__(self, profile: QWebEngineProfile, visit: Visit, pages: list[str]) -> None:
        super().__init__(profile, profile)
        self.led_to_sign_in = False
        self.is_unreachable = False
        self.has_offered_file = False
        self._visit = visit
        self._pages = pages
        self.setAudioMuted(True)
        self.loadingChanged.connect(self._on_loading)
        self.renderProcessTerminated.connect(lambda *_: setattr(self, "is_unreachable", True))
        profile.downloadRequested.connect(lambda _: setattr(self, "has_offered_file", True))
        script = QWebEngineScript()
        script.setSourceCode(_COUNT_REQUESTS)
        script.setWorldId(QWebEngineScript.ScriptWorldId.MainWorld)
        script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
        self.scripts().insert(script)

    def evaluate(self, source: str, deadline: float, *, in_pages_world: bool = False) -> Any:
        """Return the script's value, or None if the page is too busy to answer.

        By default, the script runs out of reach of the page's own scripts.
        """
        worlds = QWebEngineScript.ScriptWorldId
        results: list[Any] = []
        self.runJavaScript(
            source, worlds.MainWorld if in_pages_world else worlds.ApplicationWorld, results.append
        )
        while not results and time.monotonic() < deadline:
            engine.pause(5)
        return results[0] if results else None

    def acceptNavigationRequest(self, url: QUrl | str, kind: Any, is_main_frame: bool) -> bool:
        address = QUrl(url).toString()
        if not is_web_address(address):
            return not is_main_frame
        if not is_main_frame:
            return self._visit.on_purpose or may_open_frame(address)
        if not (self._visit.on_purpose or may_open_page(address, self._pages)):
            self.led_to_sign_in = True
            return False
        self._pages.append(address)
        return True

    def javaScriptAlert(self, *_: Any) -> None:
        """Show no dialog, since nobody is there to dismiss it."""

    def javaScriptConfirm(self, *_: Any) -> bool:
        return False

    def javaScriptPrompt(self, *_: Any) -> Any:
        return False, ""

    def _on_loading(self, info: QWebEngineLoadingInfo) -> None:
        has_failed = info.status() == QWebEngineLoadingInfo.LoadStatus.LoadFailedStatus
        self.is_unreachable = has_failed and info.isErrorPage()


def render(visit: Visit) -> RenderedPage:
    """Load the page, and return it. A signed-in page comes with the pictures that need its cookies."""
    with engine.running(visit, is_visible=False) as (profile, proxy):
        page = _Page(profile, visit, proxy.pages)
        # Lazy content loads only in a view that is shown, and only as far down as the view reaches.
        view = QWebEngineView(page)
        view.resize(1280, 4000)
        view.show()
        page.load(QUrl(visit.url))
        if not (url := _await_content(page)):
            return RenderedPage(led_to_sign_in=page.led_to_sign_in)
        deadline = time.monotonic() + _IMAGES_SECONDS
        source = f"(html => html.length > {_LARGEST_HTML} ? '' : html)(document.documentElement.outerHTML)"
        html = page.evaluate(f"{source}.toWellFormed()", deadline) or ""
        images = _own_images(page, deadline) if visit.profile else {}
        return RenderedPage(url, html, proxy.was_private, page.led_to_sign_in, images)


def _await_content(page: _Page) -> str:
    """Return the page's address once it has settled, or nothing if the server refused it to the end."""
    deadline = time.monotonic() + _MOST_SECONDS
    state, changed_at, is_good, url = None, time.monotonic(), False, ""
    has_scrolled = False
    while time.monotonic() < deadline and not (page.is_unreachable or page.led_to_sign_in):
        engine.pause(100)
        if not (found := page.evaluate(_STATE, min(deadline, time.monotonic() + 1))):
            continue
        length, status, url, is_loaded, is_static = json.loads(found)
        is_good = is_web_address(url) and status < 400
        if page.has_offered_file and not is_web_address(url):
            break  # The link is a download, so no page will come.
        waiting = page.evaluate('window[Symbol.for("kbtray")]', time.monotonic() + 1, in_pages_world=True)
        if (found, bool(waiting)) != state or length < 0 or not is_web_address(url):
            state, changed_at = (found, bool(waiting)), time.monotonic()
        if length >= _ENOUGH_TEXT and not has_scrolled:
            page.evaluate("scrollTo(0, document.body.scrollHeight)", time.monotonic() + 1)
            has_scrolled = True
        patience = _SETTLED_SECONDS if is_static or (is_good and length >= _ENOUGH_TEXT) else _PATIENT_SECONDS
        if time.monotonic() - changed_at > (_BUSY_SECONDS if waiting or not is_loaded else patience):
            break
    return url if is_good and not page.is_unreachable else ""


def _own_images(page: _Page, deadline: float) -> dict[str, str]:
    page.evaluate(_FETCH_IMAGES, deadline)
    while time.monotonic() < deadline and not page.evaluate("window.hasFetched", deadline):
        engine.pause(50)
    return dict(json.loads(page.evaluate("JSON.stringify(window.fetched)", time.monotonic() + 3) or "{}"))
