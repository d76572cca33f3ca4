"""This module finds out by trying what the Feishu app lacks. Feishu can ignore a request for scopes in silence."""

from collections.abc import Iterable, Sequence

from kbtray.context import Context
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.addresses import grant_link
from kbtray.feishu.api.client import Client, client_of
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.permission_advice import MissingScopeError, lacking, reading_as_user_instead
from kbtray.feishu.api.refusals import UNUSABLE_APP_CODES, RefusalError, SetupError
from kbtray.feishu.inbox.feature import INBOX
from kbtray.feishu.setup import groups, scopes


def find_problems(context: Context) -> list[str]:
    """Return a sentence with its cure for each fault of the features that are on. Raise if the app cannot log in."""
    settings = context.settings
    client_of(context).access.token()
    used, problems = scopes.other_endpoints(settings), []
    if INBOX.is_on(settings) or settings.feishu.inbox_chats:
        used = [endpoints.BOT_INFO, *scopes.inbox_endpoints(settings.feishu), *used]
        problems = connection_problems(context)
    missing = missing_scopes(client_of(context), used)
    if endpoints.LIST_MESSAGES.scope not in missing:  # Otherwise each chat would only repeat that.
        problems += groups.try_chats(context, groups.chosen(context)).problems
    return [*scope_problems(context, missing), *problems]


def document_problems(context: Context) -> list[str]:
    """Return why documents cannot be read: as the user if they have authorised that, or else by their links."""
    feishu, reader = context.settings.feishu, client_of(context).for_documents()
    if not (missing := missing_scopes(reader, scopes.FOR_DOCUMENTS if feishu.as_user else scopes.FOR_LINKS)):
        return []
    if feishu.as_user:
        return [lacking(missing, grant_link(feishu, scopes.of_user(), for_user=True), for_user=True)]
    return [f"{reading_as_user_instead()} {lacking(missing, grant_link(feishu, missing))}"]


def inbox_problems(context: Context) -> list[str]:
    """Return what stands in the way of the inbox as a whole, whichever chats it reads."""
    used = [endpoints.BOT_INFO, *scopes.inbox_endpoints(context.settings.feishu)]
    missing = missing_scopes(client_of(context), used)
    return [*scope_problems(context, missing), *connection_problems(context)]


def connection_problems(context: Context) -> list[str]:
    """Ask for a ticket to the long connection, without using it, and return Feishu's refusal if there is one."""
    access = client_of(context).access
    try:
        if context.settings.feishu.long_connection:
            access.socket_ticket(access.login())
    except SetupError as error:
        return [str(error)]
    return []


def scope_problems(context: Context, missing: Sequence[str]) -> list[str]:
    """Return one sentence for all the missing scopes, or none.

    Its link asks for everything that is wanted, because some scopes cannot be tested, and may be missing too.
    """
    wanted = list(dict.fromkeys([*missing, *scopes.of_app(context.settings)]))
    return [lacking(missing, grant_link(context.settings.feishu, wanted))] if missing else []


def missing_scopes(client: Client, used: Iterable[Endpoint]) -> list[str]:
    """Call each endpoint, and return the scopes for which it was refused.

    A call names nothing that exists, so nothing is written, and other refusals are expected. Only one
    that is about the app as a whole is raised.
    """
    missing = []
    for endpoint in {endpoint.scope: endpoint for endpoint in used}.values():
        query = {"folder_token": "0"} if endpoint is endpoints.FOLDER else None
        body: dict[str, object] | None = {} if endpoint.method == "POST" else None
        try:
            client.call(endpoint, query, body, token="0", table="0", user="0", message_id="om_0")
        except MissingScopeError as error:
            missing.append(error.scope)
        except RefusalError as error:
            if error.number in UNUSABLE_APP_CODES:
                raise
    return missing
