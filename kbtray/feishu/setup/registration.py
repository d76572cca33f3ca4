"""This module makes the Feishu app by a scan, so that the user need not visit the developer console."""

import base64
import gzip
import json
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.addresses import service_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.access import Login
from kbtray.feishu.api.addresses import address_at
from kbtray.feishu.api.device_flow import DeviceFlow, ScanResult, ShowLink
from kbtray.feishu.api.shapes import Json, listed, part
from kbtray.feishu.api.transport import Reply
from kbtray.feishu.inbox import first_message
from kbtray.feishu.inbox.poller import MESSAGE_EVENT
from kbtray.feishu.setup import checking, login, scopes
from kbtray.feishu.setup.new_app import what_must_add_it
from kbtray.settings.credentials import FEISHU_APP_SECRET, variable_name
from kbtray.settings.feishu import BRANDS, brand_at

REGISTRATION_PATH = "/oauth/v1/app/registration"
BOT_NAME = "kbtray"


class Registration(DeviceFlow):
    """A Registration is one attempt to get an app by a scan. An app that is set up already is offered again.

    `choices` are new values for the settings' `feishu` table, which take effect only if the scan succeeds.
    `with_groups` and `with_documents` ask for the scopes of features that the user means to switch on next.
    """

    usual_seconds = 600

    def __init__(
        self,
        context: Context,
        choices: Json | None = None,
        *,
        with_groups: bool = False,
        with_documents: bool = False,
    ) -> None:
        self._choices = choices or {}
        feishu = replace(context.settings.feishu, **self._choices)
        # Feishu's host starts it for the users of Lark too.
        usual_host = BRANDS["feishu"].accounts_url if brand_at(feishu.base_url) else feishu.accounts
        super().__init__(context, feishu.accounts_url or usual_host)
        self._feishu = feishu
        self._with_groups, self._with_documents = with_groups, with_documents
        self._brand = ""

    def run(self, show: ShowLink) -> ScanResult:
        """Wait for the scan, store the app, and then check it. A check that fails must not lose the secret."""
        context, earlier = self._context, self._context.settings.feishu
        context.credentials.require_keychain()
        answer = self.wait(show)
        app = self._at_own_host(
            Login(self._feishu.base_url, str(answer["client_id"]), str(answer["client_secret"]))
        )
        choices = {f"feishu.{key}": value for key, value in self._choices.items()}
        if user_id := part(answer, "user_info").get("open_id"):
            choices["feishu.user_id"] = str(user_id)
        first_message.await_it(context)
        login.store_app(context, app, choices)
        context.state.set(login.ACCOUNTS_SERVICE, service_of(self.accounts_url))
        advice = what_must_add_it(context) if earlier.app_id not in ("", app.app_id) else []
        if not context.settings.feishu.user_id:
            advice.append(tr("Feishu did not say who you are. After your first message, kbtray will ask."))
        return ScanResult(tr("Feishu is connected."), advice, self._check(app))

    def begin(self) -> Reply:
        form = {"archetype": "PersonalAgent", "auth_method": "client_secret"}
        return self._post(action="begin", request_user_info="open_id tenant_brand", **form)

    def poll(self, device_code: str) -> Reply:
        reply = self._post(action="poll", device_code=device_code)
        self._brand = str(part(reply.fields, "user_info").get("tenant_brand") or self._brand)
        # Only Lark's own host hands over the secret of a Lark app. A host that the user has named is never left.
        if self._brand == "lark" and self._is_at_feishu() and not self.is_granted(reply.fields):
            self.accounts_url = BRANDS["lark"].accounts_url
            return self.poll(device_code)
        return reply

    def is_granted(self, answer: Json) -> bool:
        return bool(answer.get("client_id") and answer.get("client_secret"))

    def link_for(self, url: str) -> str:
        # The official SDKs always send the first three, and the page may depend on them.
        query = {"from": "sdk", "tp": "sdk", "source": "kbtray", "addons": self._addons()}
        query |= {"clientID": self._feishu.app_id} if self._feishu.app_id else {"name": BOT_NAME}
        parts = urlsplit(url)
        return parts._replace(query=urlencode([*parse_qsl(parts.query), *query.items()])).geturl()

    def is_offered(self) -> bool:
        """Ask the accounts host whether it makes apps in this way. Nothing is begun."""
        reply = self._client.transport.retry(lambda _: self._post(action="init"))
        return "client_secret" in listed(reply.fields.get("supported_auth_methods"))

    def _is_at_feishu(self) -> bool:
        return service_of(self.accounts_url) == service_of(BRANDS["feishu"].accounts_url)

    def _at_own_host(self, app: Login) -> Login:
        """Return the app with the host of its brand. A private deployment's address stays."""
        if self._brand in BRANDS and brand_at(app.base_url):
            return Login(BRANDS[self._brand].base_url, app.app_id, app.secret)
        with suppress(KbtrayError):  # The secret must be stored even if Feishu cannot be asked now.
            return login.at_own_brand(self._client.access, app)
        return app

    def _addons(self) -> str:
        """Return what the app is to have, packed as Feishu's page reads it. Without a preset it gets nothing more."""
        settings = replace(self._context.settings, feishu=self._feishu)
        wanted = {"tenant": scopes.of_app(settings, with_groups=self._with_groups)}
        if self._with_documents or settings.feishu.as_user or scopes.has_mirror(settings):
            wanted["user"] = scopes.of_user()
        addons = {"preset": False, "scopes": wanted, "events": {"items": {"tenant": [MESSAGE_EVENT]}}}
        packed = gzip.compress(json.dumps(addons, separators=(",", ":")).encode(), mtime=0)
        return base64.urlsafe_b64encode(packed).decode().rstrip("=")

    def _post(self, **form: str) -> Reply:
        return self.send(address_at(self.accounts_url, REGISTRATION_PATH), form)

    def _check(self, app: Login) -> list[str]:
        if login.secret_in_environment() not in ("", app.secret):
            message = tr(
                "The new App Secret is in the keychain, but {variable} holds another, which comes first. Unset it.",
                variable=variable_name(FEISHU_APP_SECRET),
            )
            return [message]
        try:
            return checking.find_problems(self._context)
        except KbtrayError as error:
            return [tr("The app is stored, but could not be checked. {cause}", cause=error)]
