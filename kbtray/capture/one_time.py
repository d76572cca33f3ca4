"""Links that must not be fetched unasked: a visit could use them up, or act in the user's name."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from kbtray.addresses import host_of, is_listed, without_tracking

_ACTION = re.compile(
    r"(?:(?:user|account|e?mail|password|passwd|pwd|auth|magic|accept|one|forgot|do|wp|list)[-_]?)*"
    r"(?:log[-_]?(?:in|on|out)|sign[-_]?(?:in|out|up)|reset|recover(?:y)?|verif(?:y|ication)|confirm(?:ation)?"
    r"|activat(?:e|ion)|unsub(?:scribe)?|opt[-_]?out|invit(?:e|ation)s?|join|callback|oauth2?|authori[sz]e|sso|saml"
    r"|magic|password|auth)"
    r"(?:[-_]?(?:password|passwd|pwd|e?mail|account|link|code|token|confirm|callback|oidc|click|request))*"
)
_ACCOUNT = re.compile(
    r"(?:accounts?|users?|my|api|v\d|app|member|e?mail|newsletter|session|[a-z]{2}(?:-[a-z]{2})?|#)"
)
_EDITORIAL = re.compile(
    r"docs?|documentation|blogs?|wiki|questions?|tags?|topics?|articles?|posts?|p|t|news|help|guides?|tutorials?"
    r"|reference|manual|learn|developers?|library|blob|tree|issues|pull|packages?|project|category|archives?|item|\d{4}"
)
_SECRET_NAMES = re.compile(
    r"(?:[\w-]*[-_.]|access|auth|login|reset|invite|id|api|session|verify)?(?:token|secret|signature|passw(?:or)?d)"
    r"|pwd|sig|sign|otp|jwt|ticket|oobcode|samlresponse|api[-_]?key|auth(?:[-_]?(?:key|code))?|ossaccesskeyid"
    r"|(?:invite|invitation|verify|verification|confirm|confirmation|activation|reset|login)[-_]?(?:code|key|id)?"
)
# These choose a page, or let anyone in.
_HARMLESS_NAMES = {"xsec_token", "page_token", "next_token", "continuation_token"}
_ALWAYS = (
    "discord.gg",
    "chat.whatsapp.com",
    "t.me/joinchat",
    "join.slack.com",
    "hooks.slack.com",
    "open.feishu.cn/open-apis",
    "open.larksuite.com/open-apis",
    "api.telegram.org",
    "accounts.google.com",
    "login.microsoftonline.com",
    "onetimesecret.com/secret",
    "privnote.com",
    "send.bitwarden.com",
    "share.1password.com",
)


def is_secret(url: str) -> bool:
    """A one-time, signed or password-bearing link."""
    return "@" in urlsplit(url).netloc or _has_secret_parameter(url) or is_account_action(url)


def is_account_action(url: str) -> bool:
    """A sign-in, reset, verification, unsubscription, invitation or OAuth step, rather than an article on one."""
    parts = urlsplit(url)
    if is_listed(url, _ALWAYS) or (host_of(url) == "t.me" and parts.path.startswith("/+")):
        return True
    route, _, route_query = parts.fragment.partition("?")
    path = unquote(parts.path + (route if route.startswith(("/", "!")) else ""))
    segments = [re.sub(r"\.\w{2,5}$", "", segment) for segment in re.split("[/!]", path) if segment]
    parameters = _parameters(without_tracking(url))
    actions = [value for name, value in parameters if name in ("action", "mode", "do", "act")]
    subdomain = host_of(url).partition(".")[0]
    if any(_ACTION.fullmatch(action.lower()) for action in actions):
        return True
    if subdomain in ("unsubscribe", "verify", "invite") and (parameters or segments):
        return True
    for place, segment in enumerate(segments):
        if _ACTION.fullmatch(segment.lower()):
            earlier, later = [s.lower() for s in segments[:place]], segments[place + 1 :]
            values = [value for _, value in parameters]
            is_repository = later[:1] in (["blob"], ["tree"], ["commit"], ["pull"], ["issues"], ["releases"])
            if is_repository or any(map(_EDITORIAL.fullmatch, [subdomain, *earlier])):
                return any(_looks_random(value) for value in values)
            is_account_page = all(_ACCOUNT.fullmatch(s) or _ACTION.fullmatch(s) for s in earlier)
            has_code = any(_looks_random(word) or "@" in word for word in (*later, *values))
            is_short_code = len(later) == 1 and later[0].isalnum() and host_of(url) != "github.com"
            if has_code or (is_account_page and (not later or is_short_code or bool(values or route_query))):
                return True
    return False


def _has_secret_parameter(url: str) -> bool:
    if is_listed(url, ["mp.weixin.qq.com/s"]):
        return False  # its signature is public, and the reader's own parameters are dropped
    values = dict(_parameters(without_tracking(url)) + _parameters(url.partition("#")[2], is_query=True))
    if "code" in values and ("state" in values or len(values["code"]) >= 20):
        return True
    return any(
        _SECRET_NAMES.fullmatch(name) and name not in _HARMLESS_NAMES and _could_be_secret(name, value)
        for name, value in values.items()
    )


def _parameters(text: str, *, is_query: bool = False) -> list[tuple[str, str]]:
    query = (
        text.rpartition("?")[2]
        if is_query
        else f"{urlsplit(text).query}&{urlsplit(text).fragment.partition('?')[2]}"
    )
    return [(name.lower(), value) for name, value in parse_qsl(query)]


def _could_be_secret(name: str, value: str) -> bool:
    # `?sign=leo` and `?auth=none` choose content; `?token=` never does.
    return name not in ("sign", "sig", "auth", "ticket", "login", "reset") or _looks_random(value)


def _looks_random(word: str) -> bool:
    return any(
        len(run) >= 6 and (len(run) >= 20 or re.search(r"\d\D*\d|[a-z][A-Z]\w*[a-z][A-Z]", run))
        for run in re.findall("[A-Za-z0-9]+", word)
    )
