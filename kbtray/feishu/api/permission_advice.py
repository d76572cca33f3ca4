"""This module says which permission a refused call lacks, and gives the link that grants it."""

import re
from collections.abc import Sequence

from kbtray.core.i18n import tr
from kbtray.feishu.api.access import Token
from kbtray.feishu.api.addresses import grant_link
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import NotSharedError, RefusalError, SetupError

GROUP_MESSAGES = "im:message.group_msg"
_SCOPE_CODES = (99991672, 99991679)  # The first is for the app, and the second for a user.
_GROUP_CODES = (230027, 234009)
_SCOPE = re.compile(r"\b[a-z_]+(?::[a-z_]+(?:\.[a-z_0-9]+)*)+")


class MissingScopeError(SetupError):
    """The app, or the user's authorisation, lacks the permission `scope`."""

    def __init__(self, message: str, number: int, status: int, scope: str) -> None:
        super().__init__(message, number, status)
        self.scope = scope


def lacking(scopes: Sequence[str], link: str, *, for_user: bool = False) -> str:
    """Return the sentence about missing scopes. It ends with the link, so that no full stop clings to that."""
    if for_user:
        return tr(
            "Your authorisation lacks a permission: {scopes}. Add it to the app here, and then authorise again: {link}",
            scopes=", ".join(scopes),
            link=link,
        )
    return tr(
        "The Feishu app lacks a permission: {scopes}. Add it here, and publish if Feishu asks you to: {link}",
        scopes=", ".join(scopes),
        link=link,
    )


def reading_as_user_instead() -> str:
    return tr(
        "To read your own documents, scan once more on the settings page “Feishu documents”, "
        "or run “kbtray feishu authorize”."
    )


def refined(
    refusal: RefusalError, message: str, endpoint: Endpoint, token: Token, *, is_for_documents: bool
) -> RefusalError:
    """Return a refusal with the advice that depends on what was called, and as whom. `message` is Feishu's own."""
    number, status = refusal.number, refusal.status
    if number in _SCOPE_CODES:
        scope = _narrowest(_SCOPE.findall(message.partition("http")[0]), endpoint)
        link = grant_link(token, [scope], for_user=token.is_users)
        advice = lacking([scope], link, for_user=token.is_users)
        if is_for_documents and not token.is_users:
            advice = f"{reading_as_user_instead()} {advice}"
        return MissingScopeError(advice, number, status, scope)
    if number in _GROUP_CODES:
        advice = tr(
            "The Feishu app may not read this group. An external group cannot be read. For an internal one, add the "
            "permission im:message.group_msg here, and publish if Feishu asks you to: {link}",
            link=grant_link(token, [GROUP_MESSAGES]),
        )
        return SetupError(advice, number, status)
    if isinstance(refusal, NotSharedError) and endpoint.is_file and not number:
        advice = tr(
            "Feishu does not allow this download. See who may copy and download in the document or its wiki."
        )
        return NotSharedError(advice, number, status)
    if isinstance(refusal, NotSharedError) and token.is_users:
        return NotSharedError(
            tr("Your Feishu account may not read this. Ask its owner for access."), number, status
        )
    return refusal


def _narrowest(named: Sequence[str], endpoint: Endpoint) -> str:
    """Return the scope to ask for. Any of those that Feishu names will do, but most allow far more than is needed."""
    if endpoint.scope in named or not named:
        return endpoint.scope
    return next((scope for scope in named if scope.endswith((":read", ":readonly"))), named[0])
