"""This module gets the user's consent for the mirror to read whatever they can read, and keeps that consent alive."""

from contextlib import suppress

from kbtray.context import Context
from kbtray.core.addresses import host_of, service_of
from kbtray.core.errors import KbtrayError
from kbtray.core.events import JobsChanged, SettingsChanged
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.access import Login
from kbtray.feishu.api.addresses import address_at, grant_link
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.device_flow import DeviceFlow, ScanResult, ShowLink
from kbtray.feishu.api.grant import TOKEN_PATH, has_tokens
from kbtray.feishu.api.permission_advice import lacking
from kbtray.feishu.api.refusals import SetupError
from kbtray.feishu.api.shapes import Json
from kbtray.feishu.api.transport import Reply
from kbtray.feishu.mirror.job_kinds import CALLING_FEISHU
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.feishu.setup import scopes
from kbtray.feishu.setup.login import ACCOUNTS_SERVICE
from kbtray.jobs.kinds import JobState, NoPayload
from kbtray.jobs.state import StateKey
from kbtray.processes import ipc
from kbtray.settings.feishu import FeishuSettings
from kbtray.text.folding import one_line

USER_NAME = StateKey("feishu.user_name", str, "")  # of the person who has authorised kbtray
_PREPARED_APP = StateKey(
    "feishu.prepared_app", str, ""
)  # It has been authorised before, so it has the scopes.
_HAS_SET_COPIED_LINKS = StateKey("feishu.has_set_copied_links", bool, False)
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


class Authorisation(DeviceFlow):
    """An Authorisation is one attempt to get the user's consent by a scan. It asks only for scopes that read."""

    usual_seconds = 240

    def __init__(self, context: Context) -> None:
        super().__init__(context, context.settings.feishu.accounts)
        self._login: Login
        # Feishu's page shows error 20027 until the app may ask for the scopes, and no poll tells of that.
        self._scopes_link = grant_link(context.settings.feishu, scopes.of_user(), for_user=True)
        self.preparation = tr(
            "Before the first scan, add the permissions for reading to the app, unless you asked for documents "
            "when you connected. Without them, Feishu shows error 20027. {link}",
            link=self._scopes_link,
        )

    def run(self, show: ShowLink) -> ScanResult:
        """Wait for the scan, store the tokens, and let the mirror go on with whatever was refused or had to wait."""
        context, client = self._context, self._client
        self._login = client.access.login()
        context.credentials.require_keychain()
        self._tie_secret_to_host()
        if context.state.get(_PREPARED_APP) == self._login.app_id:
            self.preparation = ""
        client.grant.store(self._login, answer := self.wait(show))
        context.state.set(_PREPARED_APP, self._login.app_id)
        _switch(context, as_user=True)
        self._learn_who()
        _resume_mirror(context)
        is_saving = context.settings.table(MirrorSettings).copied_links == "save"
        advice = [] if is_saving else [tr("Copied document links are ignored, as mirror.copied_links says.")]
        return ScanResult(tr("Feishu has confirmed your authorisation."), advice, self._shortfalls(answer))

    def begin(self) -> Reply:
        login, url = self._login, address_at(self.accounts_url, "/oauth/v1/device_authorization")
        form = {"client_id": login.app_id, "scope": " ".join(scopes.of_user())}
        return self.send(url, form, basic=(login.app_id, login.secret))

    def poll(self, device_code: str) -> Reply:
        form = {"grant_type": _DEVICE_GRANT, "device_code": device_code, **self._login.form}
        return self.send(address_at(self._login.base_url, TOKEN_PATH), form)

    def is_granted(self, answer: Json) -> bool:
        return has_tokens(answer)

    def describe(self, answer: Json) -> str:
        return super().describe(answer).replace(self._login.secret, "…")

    def _tie_secret_to_host(self) -> None:
        """Refuse an accounts host that was named after another had been given the App Secret."""
        state, service = self._context.state, service_of(self.accounts_url)
        if service == service_of(FeishuSettings(base_url=self._login.base_url).accounts):
            return
        if state.get(ACCOUNTS_SERVICE) not in ("", service):
            message = tr(
                "The App Secret was not given for {host}. Correct feishu.accounts_url, or run: kbtray feishu login",
                host=host_of(service),
            )
            raise SetupError(message)
        state.set(ACCOUNTS_SERVICE, service)

    def _learn_who(self) -> None:
        """Remember the user's name to show. Whoever scanned is the user, so a missing `feishu.user_id` is filled in."""
        context, person = self._context, {}
        with suppress(KbtrayError):  # Documents can be read without knowing.
            person = self._client.for_documents().call(endpoints.USER_INFO)
        context.state.set(USER_NAME, one_line(str(person.get("name") or "")))
        if person.get("open_id") and not context.settings.feishu.user_id:
            context.settings_file.set({"feishu.user_id": str(person["open_id"])})

    def _shortfalls(self, answer: Json) -> list[str]:
        """Return what is wrong with a grant that is narrower than the request."""
        wanted = scopes.of_user()
        granted = set(str(answer.get("scope") or "").split() or wanted) - {scopes.REFRESHING}
        if answer.get("refresh_token"):
            granted.add(scopes.REFRESHING)
        missing = [scope for scope in wanted if scope not in granted]
        return [lacking(missing, self._scopes_link, for_user=True)] if missing else []


def reading_as(context: Context) -> str:
    """Return a sentence that says what the mirror can read."""
    if not context.settings.feishu.as_user:
        return tr("kbtray reads only what is shared with the app.")
    if name := context.state.get(USER_NAME):
        return tr("kbtray reads documents as {name}, and cannot change them.", name=name)
    return tr("kbtray reads documents as you, and cannot change them.")


def withdraw(context: Context) -> None:
    """Forget the user's tokens, and read as the app again."""
    _switch(context, as_user=False)
    client_of(context).grant.forget()
    context.state.reset(USER_NAME)
    _resume_mirror(context)


def renew_grant(context: Context, _: str, __: NoPayload) -> None:
    """Renew the user's tokens, which lapse after a week without use. If they are lost, this job shows that."""
    if context.settings.feishu.as_user:
        client_of(context).grant.token()


def _switch(context: Context, *, as_user: bool) -> None:
    """Say as whom documents are read. The user can read most copied links and the app few, so that setting follows,
    unless the user has made their own choice.
    """
    changes: dict[str, object] = {"feishu.as_user": as_user}
    copied_links = context.settings.table(MirrorSettings).copied_links
    if as_user and not context.settings.feishu.as_user:
        context.state.set(_HAS_SET_COPIED_LINKS, copied_links == "ask")
        changes["mirror.copied_links"] = "save" if copied_links == "ask" else copied_links
    elif not as_user and copied_links == "save" and context.state.get(_HAS_SET_COPIED_LINKS):
        context.state.reset(_HAS_SET_COPIED_LINKS)
        changes["mirror.copied_links"] = "ask"
    context.settings_file.set(changes)


def _resume_mirror(context: Context) -> None:
    jobs = context.ledger.unfinished(*CALLING_FEISHU)
    context.ledger.add(*(job for job in jobs if job.error and job.state is not JobState.RUNNING))
    for event in (SettingsChanged(), JobsChanged()):
        ipc.publish(context.folders.data, ipc.ENGINE, event)
