"""This module defines what extraction gives: an article, or the reason why the page is not one."""

from dataclasses import dataclass

from kbtray.capture.transcripts.recording import Recording
from kbtray.core.errors import ErrorCode, KbtrayError

SHORTEST_ARTICLE = 200  # characters; a shorter page waits in review, unless it is known to be complete


@dataclass(frozen=True)
class Article:
    """An Article is a page's content as Markdown, with what is known of its title, author and date."""

    title: str
    markdown: str  # without the title; links and images are absolute
    content_length: int  # characters of readable text, without white space or Markdown syntax
    author: str = ""
    published: str = ""  # an ISO 8601 date or time
    canonical_url: str = ""  # as the page claims it, which may be wrong
    short_by_nature: bool = False  # a video, podcast or short post: complete however little text it has
    is_whole_item: bool = False  # a short news item whose page shows that it is all there, or a bare player
    keeps_little: bool = False  # Most of the page's text, its menus and footer aside, was left out.
    recording: Recording | None = None


class PageGoneError(KbtrayError):
    """The site says that the page was deleted or does not exist."""

    code = ErrorCode.GONE


class ChallengeError(KbtrayError):
    """The site sent a verification page or a JavaScript challenge, which a real browser may pass."""

    code = ErrorCode.CHALLENGE


class SignInError(KbtrayError):
    """The site sent a sign-in page in place of the content."""

    code = ErrorCode.SIGN_IN


NOTICES = (ChallengeError, PageGoneError, SignInError)
