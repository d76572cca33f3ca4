"""This module recognises links whose path says that they act on an account, or open something personal.

A "step" is an action in an account, such as signing in or unsubscribing. A "code" is text that looks drawn at
random.
"""

import re

from kbtray.core.fragments import is_key
from kbtray.core.randomness import random_length, words_of
from kbtray.links.link_parts import LinkParts, is_headline, is_section
from kbtray.links.secret_parameters import is_public_name

# These name a step in an account even with no code beside them.
_STEP = (
    r"log(?:in|on|out|off)|sign(?:in|on|out|up)|reset|verify|confirm|activate|unsub(?:scribe)?|optout|invite"
    r"|callback|authori[sz]e|authenticate|magiclink|passwordless"
    r"|(?:set|change|forgot(?:ten)?|new|find|get|recover|retrieve|create|update|lost)(?:password|passwd|pwd|pass)"
)
# These are also the subjects of articles, so they need a code.
_STEP_WITH_CODE = (
    r"auth[nz]?|oauth|oidc|sso|saml|magic|password|passwd|pwd|recover|recovery|verification|confirmation|activation"
    r"|invit(?:es|ations?)|join|validate|validation|unlock|regist(?:er|ration)|enroll?|onboard(?:ing)?|otp|mfa|optin"
    r"|approve|approvals?|reject|decline|deny|accept|cancel|cancell?ations?|reschedul(?:e|ings?)|rsvp|redeem|claim"
    r"|revoke|deactivate|impersonate|checkin|bind|unbind|webhooks?|hooks?|welcome|setup"
    r"|leave|remove|delete|disable|enable|admin|grant|renew|reactivate|resubscribe|acknowledge|consent"
    r"|(?:e?mail|phone)(?:change|update)|(?:change|update)(?:e?mail|phone)"
    r"|denglu|jihuo|yanzheng|tuiding|yaoqing|shenpi|zhaohui|chongzhi|queren"
    r"|passwort|abmelden|bestaetigen|aktivieren|einladung|desinscription|desabonnement|confirmer|reinitialiser"
    r"|confirmar|verificar|activar|restablecer|recuperar|redefinir|senha|contrasena"
)
# These stand beside a step, in its segment or before it.
_ACCOUNT = (
    r"users?|accounts?|members?|e?mail|my|me|wp|do|list|one|click|link|code|token|request|with|by|auto|team|api|app"
    r"|newsletters?|sessions?|phone|mobile|address|device|complete|identity|customers?|subscription|client|cas"
    r"|your|new|change|update|now"
)
# These are one person's own when a long code comes with them.
_PERSONAL = (
    r"bookings?|reservations?|appointments?|itinerary|boarding(?:pass)?|e?tickets?|orders?|invoices?|receipts?"
    r"|pay|payments?|payslips?|checkouts?|billing|statements?|sign|e?signing|esign|envelopes?|patients?|results?"
    r"|preferences?|prefs|manage|subscriptions?|subscribe|sub|clash|accounts?|sessions?|portal|guest|access"
    r"|private|secrets?|secure|tokens?|key|ical|ics|caldav|calendars?|feeds?|rss|announce|downloads?"
    r"|api|bot|robot|push|send|notify|ping|trigger|deploy|respond|ballot|vote|transfer|macros"
    r"|carts?|upload|edit|stop|pair|connect|continue|resume|complete|interviews?|assessments?|candidates?"
    r"|prescriptions?|quotes?|contracts?|coupons?|vouchers?|wallet|licen[cs]es?|fapiao|dingdan|baogao|yuyue"
)
_ANY_STEP = f"{_STEP}|{_STEP_WITH_CODE}"
_PLAIN_STEP = re.compile(f"(?:{_ACCOUNT}|{_ANY_STEP}){{0,2}}(?:{_STEP})(?:{_ACCOUNT}|{_ANY_STEP}){{0,3}}")
_CODED_STEP = re.compile(f"(?:{_ACCOUNT}){{0,2}}(?:{_ANY_STEP})(?:{_ACCOUNT}|{_ANY_STEP}){{0,3}}")
_PERSONAL_WORD = re.compile(f"(?:my|manage|view|get|show)?(?:{_PERSONAL})")
_LEADS_TO_STEP = re.compile(rf"{_ACCOUNT}|{_ANY_STEP}|v?\d+|[a-z]{{1,2}}|[a-z]{{2}}[-_][a-z]{{2}}|__")
_NAMES_A_STEP = ("action", "mode", "mod", "do", "act", "op", "operation", "cmd", "a", "task")
_PROXY_CLIENTS = ("clash", "sub", "mu", "surge", "quantumult", "shadowrocket", "singbox", "v2ray")
_API_VERSION = re.compile("v[1-9]")
_LETTER_AND_CODE = re.compile(r"/[gilsu]/([\w-]{20,})/?")
_TRACKER = re.compile(r"(?:clicks?|links?|track(?:ing)?|e?mail|go|url\d*|[a-z])\.[^.]+\.")
_PRIVATE_FILE = re.compile(r"\.(?:ics|rss|atom|ovpn|pkpass)$")
_ANOTHER_THINGS_ID = re.compile(
    r"(?i:channel|playlist|video|product|article|post|client|app|commit)_?[iI][dD]"
)
_SHORT_CODE = re.compile(r"(?=[A-Za-z]*\d[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{6,}")
_VOUCHER = re.compile(r"[A-Z0-9]{4,5}(?:-[A-Z0-9]{4,5})+")
_EMAIL = re.compile(r"[^@/\s]+@[\w-]+\.[A-Za-z]")
_LONG_CODE = 16
_LONGEST_STEP = 40
_MOST_ASKED = 5


def is_account_step(link: LinkParts) -> bool:
    """Return whether the link signs in, resets, confirms, invites or the like, and is not an article about that."""
    asked = [value for name, value in link.parameters if name.lower() in _NAMES_A_STEP]
    places = [(word, len(link.segments)) for word in asked[:_MOST_ASKED]]
    places += [(segment, place + 1) for place, segment in enumerate(link.segments)]
    if any(_is_step_at(link, word, end) for word, end in places if len(word) <= _LONGEST_STEP):
        return True
    if link.subdomain in ("unsubscribe", "verify", "invite") and (link.parameters or link.segments):
        return True
    if _PLAIN_STEP.fullmatch(link.subdomain) and any(map(_is_short_code, link.segments)):
        return True
    return bool(_CODED_STEP.fullmatch(link.subdomain)) and _has_long_code(link, 0)


def is_personal_page(link: LinkParts) -> bool:
    """Return whether a long code opens a booking, an order, a calendar, a feed, an API or the like."""
    if link.is_repository:
        return False
    if _is_code_alone(link):
        return True
    if _PRIVATE_FILE.search(link.path) and any(map(_is_long_code, link.segments)):
        return True
    if any(map(is_section, link.segments[:2])) or not _has_long_code(link, 0):
        return False
    names = words_of(link.host.rpartition(".")[0])[:-1]
    is_subscription = any(name.lower() in _PROXY_CLIENTS for name, _ in link.parameters)
    if is_subscription or _PRIVATE_FILE.search(link.path) or any(map(_PERSONAL_WORD.fullmatch, names)):
        return True
    return any(
        (_API_VERSION.fullmatch(segment) or _mentions(_PERSONAL_WORD, segment))
        and _has_long_code(link, place)
        for place, segment in enumerate(link.segments)
    )


def _is_code_alone(link: LinkParts) -> bool:
    """Return whether the path is only a letter and a code that is too long for a short link.

    A click tracker's links look the same, but they are judged by where they redirect to.
    """
    match = _LETTER_AND_CODE.fullmatch(link.path)
    if not match or _TRACKER.match(link.host):
        return False
    return _is_long_code(match[1]) and not is_headline(match[1], 2)


def _is_step_at(link: LinkParts, word: str, end: int) -> bool:
    """Return whether a segment, or a parameter's value, names a step. The rest of the path starts at segment `end`."""
    joined = "".join(words_of(word))
    if not _CODED_STEP.fullmatch(joined):
        return _mentions(_CODED_STEP, word) and _has_long_code(link, end)
    if _has_long_code(link, end):
        return True
    earlier = [segment for segment in link.segments[:end] if segment != word]
    later = link.segments[end:]
    if link.is_repository or any(map(is_section, earlier + later)):
        return False
    if any(map(_is_short_code, later)) or any(_is_code_parameter(*pair) for pair in link.parameters):
        return True
    if not later and is_key(link.host + link.path, link.fragment):
        return True
    is_parameter = word not in link.segments
    return bool(_PLAIN_STEP.fullmatch(joined)) and (is_parameter or _ends_in_step(link, earlier, later))


def _ends_in_step(link: LinkParts, earlier: list[str], later: list[str]) -> bool:
    """Return whether only words about an account, or a long code, lead to the step, and at most one word follows."""
    if len(later) > 1 or not all(map(str.isalnum, later)) or is_section(link.subdomain):
        return False
    is_account_page = all(_LEADS_TO_STEP.fullmatch(segment.lower()) for segment in earlier)
    return is_account_page or any(map(_is_long_code, earlier))


def _mentions(pattern: re.Pattern[str], segment: str) -> bool:
    """Return whether a word of a short segment matches. A segment of more than three words is taken for a title."""
    pieces = [piece for piece in re.split("[-_.]", segment) if not random_length(piece)]
    words = [word for piece in pieces for word in words_of(piece)]
    return len(words) <= 3 and any(len(word) <= _LONGEST_STEP and pattern.fullmatch(word) for word in words)


def _has_long_code(link: LinkParts, start: int) -> bool:
    """Return whether a long code is in the parameters, or in the path from segment `start` on.

    The search ends at a section such as `/blog/`, since a code after that is the id of something published.
    """
    for segment in link.segments[start:]:
        if is_section(segment) and len(segment) > 1:
            return False
        if _is_long_code(segment) and not is_headline(segment, 2):
            return True
    return not link.is_article and any(
        _is_long_code(value) and _may_be_code(name, value) for name, value in link.parameters
    )


def _is_long_code(text: str) -> bool:
    """Return whether enough of a text looks random. A part of a code may spell a word by chance.

    A blockchain's addresses, which start with `0x`, are public and do not count.
    """
    return len(text) >= _LONG_CODE and not text.startswith("0x") and random_length(text) >= 0.75 * _LONG_CODE


def _may_be_code(name: str, value: str) -> bool:
    return not (is_public_name(name) or _ANOTHER_THINGS_ID.fullmatch(name) or "://" in value)


def _is_code_parameter(name: str, value: str) -> bool:
    if value.isdigit():
        return len(value) >= 4 and name.lower().endswith(("code", "pin", "key", "otp"))
    return _may_be_code(name, value) and _is_short_code(value)


def _is_short_code(text: str) -> bool:
    if _EMAIL.match(text) or _VOUCHER.fullmatch(text):
        return True
    return not is_headline(text, 2) and (bool(_SHORT_CODE.fullmatch(text)) or random_length(text) >= 6)
