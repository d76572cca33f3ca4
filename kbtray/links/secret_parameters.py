"""This module recognises the parameters that carry a password, a token, a key, a session or a signature."""

import re

from kbtray.core.randomness import random_length
from kbtray.links.link_parts import LinkParts, is_section

# Names are compared in lower case and without punctuation.
# These choose a page of results, open a gift article, or are given to every visitor.
_PUBLIC = re.compile(
    r"(?:page|next|prev|nextpage|continuation|pagination|cursor|xsec|casa|shar(?:e|ing)|view|redir|pwapi|reader)"
    r"(?:token|code|key|id|sign)|.*gift(?!card).*|unlocked.*|guestaccesskey|rlkey|resourcekey|sk|si|utm.*"
    r"|cfchl.*|guce.*|ua(?:token|session|sig)|bmverify|securityverifydata|sdata|usg|trk.*|tracking.*|refid|bhlid"
)
_ALWAYS = re.compile(
    r".*(?:token|secret|passw(?:or)?d)|pwd|passcode|otp|jwt|oobcode|saml(?:response|art)|.*accesskeyid"
    r"|(?:x(?:amz|goog|oss|tos)|q)(?:signature|credential)|(?:api|auth|access|private|pass|secret|license)key"
    r"|(?:auth|access|pin|user|sms|invite|invitation|verify|verification|confirm(?:ation)?|activation|reset|login)code"
)
_WITH_A_CODE = re.compile(
    r".*(?:sessid|sessionid|sessionkey|ticket|credentials?|authorization)|sess|session|auth|hmac|hdnts|vcode|bearer"
    r"|(?:invite|invitation|verify|verification|confirm|confirmation|activation|reset|login|magic|unsub(?:scribe)?)"
    r"(?:key|id|hash)?|(?:app|user|client|dev|subscription|rss|feed|send|push|order|admin|edit|s|v)key"
)
# Publishers use these vague names too, so they count only away from an article, and with a long code.
_WITH_A_LONG_CODE = re.compile(
    r"k|key|code|(?:osc|zen|j|php|user)?sid|zenid|ak|hm|appid|tk|tok|pass|access|authid|checkcode|nonce"
)
_SIGNATURE = re.compile(r"sig|sign|.*signature")
_EXPIRY = re.compile(r"exp|expires?|expiry|expiresat|expiration|deadline|validuntil|validto|(?:tx|ws)time")
_BOOKING = re.compile(
    r"pnr|(?:record)?locator|(?:booking|conf|confirmation|reservation)(?:ref|reference|number|no)"
)
_SURNAME = re.compile(r"(?:last|sur|family)name|e?mail|pin")
_USER = ("uid", "user", "userid", "username", "account", "memberid")
_USERS_CODE = ("t", "h", "c", "hash", "check", "digest")
_COIN = re.compile(r"[A-Z]{2,5}|0x[0-9a-fA-F]{40}")  # A `token` may also be a cryptocurrency.
_SWITCH = re.compile(r"true|false|none|null|undefined|[01]")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.[\w.]+")
_PUNCTUATION = re.compile(r"[\W_]+")
# Services start their keys with letters of their own. The last of these is any JSON Web Token.
KNOWN_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:AIza[\w-]{20}|(?:AKIA|LTAI|AKID)[A-Za-z0-9]{12}|gh[pousr]_\w{20}|glpat-[\w-]{16}|xox[abps]-\d"
    r"|sk-(?:proj-|ant-)?[A-Za-z0-9]{20}|[a-z]{2}_live_\w{16}|(?:SCT|SCU|PDU)\d+\w{16}|bot\d{5,}:[\w-]{20}"
    r"|eyJ[\w-]{10,200}\.eyJ)"
)
_LONG_CODE = 16


def is_public_name(name: str) -> bool:
    """Return whether a parameter is known to hold no secret. Analytics start their names with an underscore."""
    return name.startswith("_") or bool(_PUBLIC.fullmatch(_plain(name)))


def has_secret_parameter(link: LinkParts) -> bool:
    if not link.parameters:
        return False
    pairs = [(_plain(name), value) for name, value in link.parameters]
    harmless = _harmless_here(link, dict(pairs))
    pairs = [(name, value) for name, value in pairs if name not in harmless and not _PUBLIC.fullmatch(name)]
    return any(_is_secret(link, *pair) for pair in pairs) or _are_secret_together(link, dict(pairs))


def _harmless_here(link: LinkParts, values: dict[str, str]) -> set[str]:
    """Return the names that are secret elsewhere, but have a public use in a link of this kind."""
    names = set()
    if values.get("error") == "cookies_not_supported":
        names |= {"code"}
    if "state" not in values and any(map(is_section, link.segments)):
        names |= {"code", "sid"}  # On a published page, they say who shared it or which search found it.
    if "accesstoken" in values and link.is_article:
        names |= {"accesstoken"}  # Newspapers open a gift article with it.
    is_gift = any("gift" in f"{name}={value[:20]}".lower() for name, value in values.items())
    is_newsletter = "publicationid" in values and "postid" in values
    if is_newsletter or (is_gift and (link.is_article or "sharetype" in values)):
        names |= {"token", "accesstoken"}
    if any(value.startswith(("http://", "https://")) for value in values.values()):
        names |= {"sig", "sign", "signature"}  # A redirector signs the address that it leads to.
    return names


def _is_secret(link: LinkParts, name: str, value: str) -> bool:
    if _ALWAYS.fullmatch(name):
        return not (_SWITCH.fullmatch(value) or (name.endswith("token") and _COIN.fullmatch(value)))
    if _WITH_A_CODE.fullmatch(name):
        return random_length(value) >= 8
    if _SIGNATURE.fullmatch(name):
        return random_length(value) >= 6 and not link.is_article
    if len(value) < _LONG_CODE or "://" in value:
        return False
    is_key = KNOWN_KEY.search(value) or (_WITH_A_LONG_CODE.fullmatch(name) and random_length(value) >= 8)
    return bool(is_key) and not link.is_article


def _are_secret_together(link: LinkParts, values: dict[str, str]) -> bool:
    """Return whether parameters that are harmless alone add up to a secret.

    They may be an OAuth answer, a booking with its owner's name, or a code that expires or belongs to one person.
    """
    if len(values) < 2:
        return False
    code, state = values.get("code", ""), values.get("state", "")
    is_place = code.isdigit() or len(state) == 2 or state.istitle()  # as in code=10001&state=NY
    if code and state and not is_place:
        return True
    if any(map(_BOOKING.fullmatch, values)) and any(map(_SURNAME.fullmatch, values)):
        return True
    expires = any(map(_EXPIRY.fullmatch, values))
    if expires and any(map(_SIGNATURE.fullmatch, values)):
        return True
    if expires or any(map(_EMAIL.fullmatch, values.values())):
        codes = list(values.values())
    else:
        codes = [values.get(name, "") for name in _USERS_CODE] if values.keys() & _USER else []
    return any(random_length(code) >= _LONG_CODE for code in codes) and not link.is_article


def _plain(name: str) -> str:
    return _PUNCTUATION.sub("", name[-60:].lower())
