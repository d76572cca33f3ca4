"""Making the app by a scan, and a user's consent. `fake.accounts` plays Feishu's side of both, and the phone.

    fake.accounts.scan(link)          # the user scans the code that the client shows, and agrees
    fake.accounts.refuse(link)

The accounts host is the fake's own address. For a user of Lark, give `fake.accounts.lark` a second fake: the
first then only names the brand, and the second hands over its own app.
"""

import base64
import gzip
import json
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from .messages import ME, User
from .routing import ApiError, Reply, Route

DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
# An app that is made without `preset: false` gets these, and more. Reading a whole group is not among them.
TEMPLATE_SCOPES = frozenset({"im:message.p2p_msg:readonly", "im:message.group_at_msg:readonly"})
ACCESS_LIFE, REFRESH_LIFE, CONSENT_LIFE = 7200, 7 * 86400, 365 * 86400
_ADDONS = {"preset": bool, "scopes": dict, "events": dict, "callbacks": dict}


@dataclass
class Request:
    """A code that has been handed out, and what the user did with it."""

    device_code: str
    user_code: str
    expires_at: float
    scopes: frozenset | None  # those that a user is asked for, or None if an app is to be made
    query: dict = field(default_factory=dict)  # of the link that was scanned
    user: User | None = None
    error: str = "authorization_pending"


@dataclass
class Consent:
    user: User
    scopes: frozenset
    given_at: float
    is_revoked: bool = False


class Accounts:
    def __init__(self, fake):
        self.fake = fake
        self.requests = []
        self.interval, self.life = 1, 600
        self.life_field = "expires_in"  # One project has seen "expire_in".
        self.slow_downs = 0  # so many of the next polls are told to slow down
        self.honours_addons = self.honours_client_id = self.names_user = True
        self.lark = None
        self.app_scopes = set()  # those that the app may ask a user for
        self.withheld = set()  # those that the user does not grant
        self.gives_refresh_tokens = self.allows_refreshing = True
        self.access_life, self.token_length = ACCESS_LIFE, 2000
        self.consents = []
        self.access_tokens, self.refresh_tokens = {}, {}  # each with its consent and its expiry
        self.refreshes = Counter()  # how often each refresh token was presented

    def scan(self, link, user=ME):
        """Agree to what the link asks. Return Feishu's code if its page shows an error instead."""
        with self.fake.lock:
            request = self._request_of(link)
            if request.scopes is None:
                self._make_app(request.query)
            elif not request.scopes <= self.app_scopes:
                return 20027
            request.user, request.error = user, ""
            return None

    def refuse(self, link, error="access_denied"):
        with self.fake.lock:
            self._request_of(link).error = error

    def follow(self, link):
        """Add the scopes of a link that grants some, as the app's owner would."""
        parts = urlsplit(link)
        query = dict(parse_qsl(parts.query))
        assert link.startswith(f"{self.fake.base_url}/app/{self.fake.app_id}/auth?"), link
        scopes = {"tenant": self.fake.scopes, "user": self.app_scopes}[query["token_type"]]
        scopes.update(query["q"].split(","))

    def revoke(self):
        for consent in self.consents:
            consent.is_revoked = True

    def expire_access_tokens(self):
        self.access_tokens = {token: (consent, 0) for token, (consent, _) in self.access_tokens.items()}

    def hand_out(self, page, scopes=None):
        fake = self.fake
        request = Request(fake.new_id("dc-"), fake.new_id("")[:8].upper(), fake.clock() + self.life, scopes)
        self.requests.append(request)
        return Reply(
            {
                "device_code": request.device_code,
                "user_code": request.user_code,
                "verification_uri": f"{fake.base_url}{page}",
                "verification_uri_complete": f"{fake.base_url}{page}?user_code={request.user_code}",
                "interval": self.interval,
                self.life_field: self.life,
            }
        )

    def approved(self, device_code):
        """The request once the user has agreed. Until then, raise what a poll is told."""
        request = next((each for each in self.requests if each.device_code == device_code), None)
        if not request:
            raise oauth_error("invalid_grant")
        if request.expires_at <= self.fake.clock():
            raise oauth_error("expired_token")
        if self.slow_downs:
            self.slow_downs -= 1
            raise oauth_error("slow_down")
        if request.error:
            raise oauth_error(request.error)
        return request

    def tokens(self, consent):
        now = self.fake.clock()
        access, refresh = (self.fake.new_id("eyJ").ljust(self.token_length, "x") for _ in range(2))
        self.access_tokens[access] = consent, now + self.access_life
        body = {"code": 0, "access_token": access, "expires_in": self.access_life, "token_type": "Bearer"}
        if "offline_access" in consent.scopes and self.gives_refresh_tokens:
            self.refresh_tokens[refresh] = consent, min(now + REFRESH_LIFE, consent.given_at + CONSENT_LIFE)
            body |= {"refresh_token": refresh, "refresh_token_expires_in": REFRESH_LIFE}
        return Reply({**body, "scope": " ".join(sorted(consent.scopes))})

    def _request_of(self, link):
        query = dict(parse_qsl(urlsplit(link).query))
        (request,) = [each for each in self.requests if each.user_code == query["user_code"]]
        request.query = query
        return request

    def _make_app(self, query):
        app = self.lark or self.fake
        addons = addons_in(query) if self.honours_addons else {}
        is_kept = self.honours_client_id and query.get("clientID") == app.app_id and "createOnly" not in query
        if not is_kept:
            app.app_id, app.app_secret = app.new_id("cli_")[:20], app.new_id("secret-")
            app.tokens, app.accounts.app_scopes = {}, set()
            app.scopes = set(TEMPLATE_SCOPES if addons.get("preset", True) else ())
            app.events.subscribed = addons.get("preset", True)
        app.scopes |= set(addons.get("scopes", {}).get("tenant", ()))
        app.accounts.app_scopes |= set(addons.get("scopes", {}).get("user", ()))
        if "im.message.receive_v1" in addons.get("events", {}).get("items", {}).get("tenant", ()):
            app.events.subscribed = True


def addons_in(query):
    """What a link asks for. Feishu drops a value of the wrong shape whole, and in silence."""
    text = query.get("addons", "")
    try:
        addons = json.loads(gzip.decompress(base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))))
    except (ValueError, OSError, EOFError):
        return {}
    is_shaped = all(isinstance(value, _ADDONS.get(name, ())) for name, value in addons.items())
    is_shaped = is_shaped and set(addons.get("scopes", ())) <= {"tenant", "user"}
    return addons if is_shaped and not set(text) & set("=+/") else {}


def oauth_error(error, code=None, status=400):
    refusal = ApiError(code, status=status)
    refusal.reply.body = {"error": error, "error_description": f"About {error}."} | (
        {"code": code} if code else {}
    )
    return refusal


def register(fake, request):
    accounts, form = fake.accounts, request.form
    if form.get("action") == "init":
        return Reply({"supported_auth_methods": ["client_secret"]})
    if form.get("action") == "begin":
        if (form.get("archetype"), form.get("auth_method")) != ("PersonalAgent", "client_secret"):
            raise oauth_error("invalid_request")
        return accounts.hand_out("/page/launcher")
    if form.get("action") != "poll":
        raise oauth_error("invalid_request")
    approved = accounts.approved(form.get("device_code"))
    if accounts.lark:
        accounts.lark.accounts.requests.append(approved)
        return Reply({"user_info": {"tenant_brand": "lark"}})
    approved.error = "invalid_grant"  # A code hands the secret over once.
    info = {"tenant_brand": fake.brand} | ({"open_id": approved.user.open_id} if accounts.names_user else {})
    return Reply({"client_id": fake.app_id, "client_secret": fake.app_secret, "user_info": info})


def authorize_device(fake, request):
    basic = base64.b64encode(f"{fake.app_id}:{fake.app_secret}".encode()).decode()
    if (request.headers.get("Authorization"), request.form.get("client_id")) != (
        f"Basic {basic}",
        fake.app_id,
    ):
        raise oauth_error("invalid_client", status=401)
    scopes = frozenset(request.form.get("scope", "").split(" "))
    if len(scopes) > 50:
        raise oauth_error("invalid_scope")
    return fake.accounts.hand_out("/oauth/v1/device/verify", scopes)


def issue_user_token(fake, request):
    accounts, form = fake.accounts, request.form
    if "Authorization" in request.headers:
        raise oauth_error("invalid_request", 20070)
    if (form.get("client_id"), form.get("client_secret")) != (fake.app_id, fake.app_secret):
        raise oauth_error("invalid_client", 20002)
    if form.get("grant_type") == DEVICE_GRANT:
        approved = accounts.approved(form.get("device_code"))
        approved.error = "invalid_grant"
        accounts.consents.append(Consent(approved.user, approved.scopes - accounts.withheld, fake.clock()))
        return accounts.tokens(accounts.consents[-1])
    if form.get("grant_type") != "refresh_token":
        raise oauth_error("unsupported_grant_type", 20036)
    if not accounts.allows_refreshing:
        raise oauth_error("unauthorized_client", 20074)
    if (token := form.get("refresh_token")) not in accounts.refresh_tokens:
        raise oauth_error("invalid_grant", 20026)
    consent, expires_at = accounts.refresh_tokens[token]
    accounts.refreshes[token] += 1
    for code, applies in [
        (20073, accounts.refreshes[token] > 1),
        (20064, consent.is_revoked),
        (20037, expires_at <= fake.clock()),
    ]:
        if applies:
            raise oauth_error("invalid_grant", code)
    return accounts.tokens(consent)


def consent_of(fake, token):
    """The consent behind a user's token, which must still be good."""
    consent, expires_at = fake.accounts.access_tokens.get(token, (None, 0))
    if not consent or consent.is_revoked:
        raise ApiError(99991668, "Invalid access token for authorization")
    if expires_at <= fake.clock():
        raise ApiError(99991677, "Authentication token expired", 401)
    return consent


def user_info(fake, request):
    if not request.consent:
        raise ApiError(99991668, "A user's token is needed")
    return {"name": request.consent.user.name, "open_id": request.consent.user.open_id}


_OPEN = {"limits": (), "needs_token": False, "counted": False}
ROUTES = [
    Route("register", "POST", "/oauth/v1/app/registration", register, **_OPEN),
    Route("authorize_device", "POST", "/oauth/v1/device_authorization", authorize_device, **_OPEN),
    Route("user_token", "POST", "/open-apis/authen/v2/oauth/token", issue_user_token, **_OPEN),
    Route("user_info", "GET", "/open-apis/authen/v1/user_info", user_info, counted=False),
]
