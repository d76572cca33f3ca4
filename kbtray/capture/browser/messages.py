"""These are the messages that kbtray and the browser's child send each other."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Visit:
    """A Visit tells the browser which page to load, and what that page may reach."""

    url: str
    trusted_hosts: list[str]  # the only private ones that any request may reach
    profile: str  # the folder with the sign-ins, or nothing for a visit that leaves no trace
    on_purpose: bool  # Only then may the page lead on to a sign-in or one-time link.


@dataclass(frozen=True)
class RenderedPage:
    """A RenderedPage is what the browser found once the page's scripts had run."""

    url: str = ""
    html: str = ""  # nothing if the page did not load
    was_private: bool = False
    led_to_sign_in: bool = False
    images: dict[str, str] = field(default_factory=dict)  # as `data:` addresses, since they need the cookies
