"""The "video-subtitles" and "video-sound" children run this module, which is the only one that uses yt-dlp.

Each of its requests goes through the guarding proxy, and none asks for the video. Its messages quote addresses, so
they are only looked at, and never shown or logged.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

from yt_dlp import YoutubeDL
from yt_dlp.extractor import gen_extractor_classes
from yt_dlp.networking.exceptions import HTTPError, TransportError
from yt_dlp.utils import UnsupportedError, YoutubeDLError, determine_ext, determine_protocol

from kbtray.capture.transcripts.access import jar_of
from kbtray.capture.transcripts.cues import read_cues
from kbtray.capture.transcripts.recording import LARGEST_SOUND, Cue, Track, Transcript, best_first, stem_of
from kbtray.capture.transcripts.video_sites import MONTHLY, VideoVisit, is_older_than
from kbtray.core.addresses import site_of
from kbtray.core.errors import ErrorCode, KbtrayError, NoTranscriptError, PassingError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE, check_size
from kbtray.net.guarding_proxy import GuardingProxy

Info = dict[str, Any]

_FORMATS = ("vtt", "srt")  # Scrolling comments and live chats come in others.
_OWN_PROTOCOLS = ("http", "https", "m3u8_native", "http_dash_segments")  # The rest need another program.
_MOST_HOPS, _MOST_TRIED = 5, 3
_ASKS_FOR_SIGN_IN = re.compile(r"(?i)--cookies|\b(?:log|logged|sign) in\b|registered users")
_WITHHOLDS_SUBTITLES = re.compile(r"(?i)subtitles.{0,80}(?:missing|skipped)|missing subtitles")
# Bilibili answers 412 to a script that it wants to slow down.
_BUSY = (HTTPStatus.PRECONDITION_FAILED, HTTPStatus.TOO_MANY_REQUESTS)


def read_subtitles(visit: VideoVisit, file: Path) -> Transcript:
    with _guarded(visit, LARGEST_PAGE) as reader:
        video, entries = reader.video(), {}
        for key in ("subtitles", "automatic_captions"):
            for language, forms in (video.get(key) or {}).items():
                if entry := _readable_form(forms):
                    is_machine = key == "automatic_captions" or str(language).startswith("ai-")
                    entries[Track(entry.get("url", ""), language or "", is_machine)] = entry
        failures = []
        for track in best_first(entries, _spoken_language(video) or visit.recording.language)[:_MOST_TRIED]:
            try:
                data = (entries[track].get("data") or "").encode(errors="replace")
                if cues := read_cues(data or reader.save(video, entries[track], file).read_bytes()):
                    return reader.transcript(video, cues)
            except YoutubeDLError as error:
                if _may_pass(error):
                    raise  # The best track is worth waiting for.
                failures.append(error)
        if failures:
            raise failures[0]
        if _ASKS_FOR_SIGN_IN.search(reader.warnings):
            raise _needs_sign_in()
        # A site that has not even shown the video says nothing about its subtitles.
        is_unseen = bool(video) and not (video.get("formats") or video.get("url"))
        if entries or is_unseen or _WITHHOLDS_SUBTITLES.search(reader.warnings):
            raise reader.unreadable()
        return Transcript()


def save_sound(visit: VideoVisit, file: Path) -> Transcript:
    with _guarded(visit, LARGEST_SOUND) as reader:
        if not (video := reader.video()):
            raise NoTranscriptError(tr("No video or podcast was found on this page."))
        if video.get("is_live") or video.get("live_status") in ("is_live", "is_upcoming"):
            raise NoTranscriptError(tr("This broadcast has not ended yet."))
        forms = [each for each in video.get("formats") or [video] if _is_sound(each)]
        if not forms:
            raise _needs_sign_in() if _ASKS_FOR_SIGN_IN.search(reader.warnings) else _no_sound()
        # A dubbed version ranks below the original. Speech needs no more than the smallest file.
        smallest = min(
            forms, key=lambda each: (-_originality(each), each.get("abr") or each.get("tbr") or 1e9)
        )
        reader.save(video, smallest, file)
        return reader.transcript(video, [])


class _Reader(YoutubeDL):
    """A _Reader is yt-dlp behind the guarding proxy, with no cache, no other programs and a limit on size."""

    def __init__(self, visit: VideoVisit, most_bytes: int) -> None:
        self._recording = visit.recording
        self.guard = GuardingProxy(visit.trusted_hosts)
        self.warnings = ""
        super().__init__(
            {
                "proxy": f"http://127.0.0.1:{self.guard.port}",
                "logger": self,
                "cachedir": False,
                "noplaylist": True,
                "writesubtitles": True,  # Extractors look for subtitles only if these two are set.
                "writeautomaticsub": True,
                "ignore_no_formats_error": True,
                "check_formats": False,
                "ffmpeg_location": "none",  # ffmpeg would go round the proxy.
                "skip_unavailable_fragments": False,
                "continuedl": False,
                "overwrites": True,
                "retries": 3,
                "fragment_retries": 3,
                "compat_opts": {"no-certifi"},  # kbtray trusts the system's certificates.
                "extractor_args": {"youtube": {"skip": ["translated_subs"]}},
                "progress_hooks": [lambda state: check_size(_size_in(state), most_bytes)],
            }
        )
        for cookie in jar_of(visit.cookies):
            self.cookiejar.set_cookie(cookie)

    def build_request_director(self, handlers: Iterable[Any], preferences: Any = None) -> Any:
        """Keep only the handler that speaks nothing but HTTP, and obeys no `no_proxy` of the environment."""
        return super().build_request_director(
            [each for each in handlers if each.RH_KEY == "Requests"], preferences
        )

    def debug(self, _: str) -> None:
        """Ignore yt-dlp's account of its progress."""

    def warning(self, message: str) -> None:
        self.warnings += f"{message}\n"

    error = debug

    def video(self) -> Info:
        """Return what yt-dlp knows of the page's video, which is nothing if the page has none, or lists many."""
        try:
            info: Info = self.extract_info(self._recording.page, download=False, process=False) or {}
        except YoutubeDLError as error:
            if any(isinstance(cause, UnsupportedError) for cause in _causes(error)):
                return {}
            raise
        for _ in range(_MOST_HOPS):
            if "entries" in info:
                info = next(iter(info["entries"]), {}) if info["_type"] == "multi_video" else {}
            elif not info.get("_type", "").startswith("url"):
                return info
            elif _has_own_extractor(info):
                info = self.extract_info(info["url"], False, info.get("ie_key"), process=False) or {}
            else:
                break  # The address may be the video's own, and yt-dlp would request it to find out.
        return {}

    def save(self, video: Info, form: Info, file: Path) -> Path:
        headers = {**self.params["http_headers"], **(video.get("http_headers") or {})}
        headers |= form.get("http_headers") or {}
        wanted = {"ext": "unknown", **form, "protocol": _protocol(form), "http_headers": headers}
        file.unlink(missing_ok=True)
        self.dl(str(file), wanted)
        file.touch()
        return file

    def transcript(self, video: Info, cues: list[Cue]) -> Transcript:
        chapters = [
            Cue(start := each.get("start_time") or 0, start, each["title"])
            for each in video.get("chapters") or ()
            if each.get("title")
        ]
        # The page may only embed a video from another site.
        page = video.get("webpage_url") or self._recording.page
        stem = self._recording.stem if page == self._recording.page else stem_of(page)
        return Transcript(cues, chapters, stem, self.guard.was_private)

    def explained(self, error: YoutubeDLError) -> KbtrayError:
        causes, host = _causes(error), site_of(self._recording.page)
        status = _status(error)
        if self.guard.refusal:
            return KbtrayError(self.guard.refusal)
        if status == HTTPStatus.UNAUTHORIZED or _ASKS_FOR_SIGN_IN.search(str(error)):
            return _needs_sign_in()
        if _may_pass(error) and status:
            return PassingError(tr("{host} is busy or broken (HTTP {status}).", host=host, status=status))
        if _may_pass(error):
            return PassingError(tr("The connection to {host} broke off.", host=host))
        is_sites_word = not status and any(getattr(cause, "expected", False) for cause in causes)
        if is_sites_word or status == HTTPStatus.NOT_FOUND:
            return PassingError(tr("{host} does not offer this video now.", host=host))
        return self.unreadable()

    def unreadable(self) -> KbtrayError:
        """Return the error for a site that did not answer as yt-dlp expects, which a newer one usually cures."""
        error = PassingError(tr("yt-dlp could not read {host}.", host=site_of(self._recording.page)))
        if is_older_than(MONTHLY):
            error.code = ErrorCode.OLD_YT_DLP
        return error


@contextmanager
def _guarded(visit: VideoVisit, most_bytes: int) -> Iterator[_Reader]:
    with _Reader(visit, most_bytes) as reader:
        try:
            yield reader
        except YoutubeDLError as error:
            raise reader.explained(error) from None
        except (LookupError, TypeError, ValueError, AttributeError):  # An extractor has met a changed page.
            raise reader.unreadable() from None


def _causes(error: BaseException) -> list[BaseException]:
    causes = [error]
    while (cause := getattr(causes[-1], "cause", None) or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    return causes


def _status(error: YoutubeDLError) -> int:
    return next((cause.status for cause in _causes(error) if isinstance(cause, HTTPError)), 0)


def _may_pass(error: YoutubeDLError) -> bool:
    is_busy = _status(error) in _BUSY or _status(error) >= HTTPStatus.INTERNAL_SERVER_ERROR
    return is_busy or any(isinstance(cause, TransportError) for cause in _causes(error))


def _has_own_extractor(pointer: Info) -> bool:
    named = (each for each in gen_extractor_classes() if each.suitable(pointer["url"]))
    return str(pointer.get("ie_key") or next(named).ie_key()) != "Generic"


def _readable_form(forms: list[Info]) -> Info | None:
    """Return the form of a track that kbtray can read. One with `tlang` is only a machine's translation."""
    for wanted in _FORMATS:
        for form in forms:
            url = form.get("url") or ""
            if (form.get("ext") or determine_ext(url)) == wanted and "tlang=" not in url:
                return form
    return None


def _spoken_language(video: Info) -> str:
    named = [each for each in video.get("formats") or () if each.get("language")]
    return str(video.get("language") or (max(named, key=_originality)["language"] if named else ""))


def _originality(form: Info) -> int:
    return form.get("language_preference") or 0


def _is_sound(form: Info) -> bool:
    is_sound_alone = form.get("vcodec") == "none" and form.get("acodec") != "none"
    return (
        is_sound_alone
        and bool(form.get("url"))
        and not form.get("has_drm")
        and _protocol(form) in _OWN_PROTOCOLS
    )


def _protocol(form: Info) -> str:
    protocol: str = determine_protocol(form)
    return "m3u8_native" if protocol == "m3u8" else protocol


def _size_in(progress: Info) -> int:
    return progress.get("total_bytes") or progress.get("downloaded_bytes") or 0


def _needs_sign_in() -> KbtrayError:
    error = KbtrayError(
        tr("This needs a sign-in. Sign in to the site from the tray menu, or with kbtray sign-in.")
    )
    error.code = ErrorCode.SIGN_IN
    return error


def _no_sound() -> KbtrayError:
    return NoTranscriptError(
        tr(
            "This site offers no sound apart from the video, which kbtray never downloads. Add the file instead."
        )
    )
