"""This module stores the Feishu app that the user has made, by a scan or by hand."""

import os
from collections.abc import Mapping
from dataclasses import replace

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.access import Access, Login
from kbtray.feishu.api.addresses import address_at
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.refusals import OTHER_BRAND_CODE, RefusalError
from kbtray.feishu.inbox.arrivals import SENDER_NAMES
from kbtray.feishu.inbox.feature import INBOX
from kbtray.feishu.setup import scopes
from kbtray.jobs.state import StateKey
from kbtray.processes import ipc
from kbtray.settings.credentials import FEISHU_APP_SECRET, variable_name
from kbtray.settings.feishu import BRANDS, brand_at
from kbtray.settings.service_secrets import ServiceSecret

# This is the accounts host that has seen the App Secret. A later change of the setting must not send it to another.
ACCOUNTS_SERVICE = StateKey("feishu.accounts_service", str, "")


def console_url(base_url: str) -> str:
    return address_at(base_url, "/app")


def steps_by_hand(base_url: str) -> list[str]:
    return [
        tr("At {url}, create a custom app and add the Bot capability.", url=console_url(base_url)),
        tr("Under Permissions & Scopes, add the permissions below."),
        tr("Publish a version. In a company, an administrator must approve it."),
        tr("Copy the App ID and App Secret from Credentials & Basic Info."),
    ]


def scopes_by_hand(context: Context) -> list[str]:
    """Return the scopes to add in the console. Each change there may need an approval, so groups and links count."""
    wanted = [*scopes.of_app(context.settings, with_groups=True), *scopes.of_endpoints(scopes.FOR_LINKS)]
    return list(dict.fromkeys(wanted))


def last_step_by_hand() -> str:
    return tr(
        "For instant delivery: while kbtray is running, open Events & Callbacks in the console, choose the long "
        "connection, add im.message.receive_v1 and publish again. Direct messages need this too."
    )


def log_in(context: Context, base_url: str, app_id: str, secret: str) -> None:
    """Check credentials that the user has typed with Feishu, and then store them.

    An empty `secret` stands for the one that is already stored for this address.
    """
    stored = ServiceSecret(context.credentials, FEISHU_APP_SECRET, base_url)
    # It is not tied to the address yet, since a secret that Feishu refuses may be Lark's.
    if not (app_id and (given := secret or stored.get(claim=False))):
        raise KbtrayError(tr("Enter the App ID and the App Secret."))
    access = client_of(context).access
    access.new_token(login := Login(base_url, app_id, given))
    store_app(context, at_own_brand(access, login))
    context.state.reset(ACCOUNTS_SERVICE)


def store_app(context: Context, login: Login, choices: Mapping[str, object] | None = None) -> None:
    """Put the secret into the keychain, and the rest into the settings beside `choices`. Switch the inbox on."""
    stored = ServiceSecret(context.credentials, FEISHU_APP_SECRET, login.base_url)
    if login.secret == secret_in_environment():
        stored.get()  # This ties it to the address.
    else:
        stored.set(login.secret)
    changes: dict[str, object] = {}
    if context.settings.feishu.app_id not in ("", login.app_id):  # Each app has its own ids for people.
        changes = {"feishu.user_id": "", "feishu.direct_chats": []}
        context.state.reset(SENDER_NAMES)
    app = {"feishu.base_url": login.base_url, "feishu.app_id": login.app_id, INBOX.switch: True}
    context.settings_file.set({**changes, **(choices or {}), **app})
    ipc.notify(context.folders.data, ipc.ENGINE, "check")  # A new secret changes no setting that it watches.


def secret_in_environment() -> str:
    return os.environ.get(variable_name(FEISHU_APP_SECRET), "")


def at_own_brand(access: Access, login: Login) -> Login:
    """Return the login with the host of the app's own brand. Only the long connection refuses the other's."""
    try:
        if brand := brand_at(login.base_url):
            access.socket_ticket(login)
    except RefusalError as error:  # Any other refusal is reported by the check that follows a login.
        if error.number == OTHER_BRAND_CODE:
            (other,) = set(BRANDS.values()) - {brand}
            access.new_token(login := replace(login, base_url=other.base_url))
    return login
