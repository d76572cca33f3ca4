"""Endpoints about the app itself: its token, its bot and its long connection."""

from .accounts import consent_of
from .routing import ApiError, Reply, Route

TOKEN_LIFE = 7200
TOKEN_OVERLAP = 1800


def issue_token(fake, request):
    body = request.json
    if body.get("app_id") != fake.app_id or not body.get("app_secret"):
        raise ApiError(10003, "invalid param", 200)
    if body["app_secret"] != fake.app_secret or not fake.app_enabled:
        raise ApiError(10014, "app secret invalid", 200)
    now = fake.clock()
    token = max(fake.tokens, key=fake.tokens.get, default=None)
    if token is None or fake.tokens[token] - now < TOKEN_OVERLAP:
        token = fake.new_id("t-")
        fake.tokens[token] = now + TOKEN_LIFE
    left = int(fake.tokens[token] - now)
    return Reply({"code": 0, "msg": "ok", "tenant_access_token": token, "expire": left})


def check_token(fake, request):
    header, status = request.headers.get("Authorization"), fake.quirks.token_error_status
    if not header:
        raise ApiError(99991661, "Missing access token for authorization", status)
    if header.startswith("Bearer eyJ"):
        request.consent = consent_of(fake, header.removeprefix("Bearer "))
        return
    if not header.startswith("Bearer t-"):
        raise ApiError(99991671, "Invalid token: must start with t-", status)
    expiry = fake.tokens.get(header.removeprefix("Bearer "))
    if expiry is None:
        raise ApiError(99991665, "Invalid tenant access token", status)
    if expiry <= fake.clock():
        raise ApiError(99991663, "Invalid access token for authorization", status)
    if not fake.app_enabled:
        raise ApiError(99991662, "The app is disabled")


def check_scopes(fake, request, scopes):
    """Any one of the scopes will do."""
    if not scopes or set(scopes) & (request.consent.scopes if request.consent else fake.scopes):
        return
    if request.consent:
        raise ApiError(99991679, f"Unauthorized. Required one of these privileges: [{', '.join(scopes)}]")
    raise ApiError(
        99991672, f"Access denied. One of the following scopes is required: [{', '.join(scopes)}]."
    )


def check_bot(fake, code=230006):
    if not fake.bot_enabled:
        raise ApiError(code, "Bot ability is not activated")


def bot_info(fake, request):
    check_bot(fake, 11205)
    bot = {"activate_status": 2, "app_name": fake.bot.name, "avatar_url": "", "open_id": fake.bot.open_id}
    return Reply({"code": 0, "msg": "ok", "bot": bot})


def socket_endpoint(fake, request):
    body = request.json
    if (body.get("AppID"), body.get("AppSecret")) != (fake.app_id, fake.app_secret) or not fake.app_enabled:
        raise ApiError(1000040345, "app_id or app_secret is invalid", 200)
    if fake.is_other_brands_host:
        raise ApiError(1000040351, "Incorrect domain name", 200)
    return {"URL": fake.events.fresh_url(), "ClientConfig": dict(fake.events.client_config)}


EXEMPT = {"limits": (), "needs_token": False, "counted": False}
ROUTES = [
    Route("token", "POST", "/open-apis/auth/v3/tenant_access_token/internal", issue_token, **EXEMPT),
    Route("socket_endpoint", "POST", "/callback/ws/endpoint", socket_endpoint, **EXEMPT),
    Route("bot_info", "GET", "/open-apis/bot/v3/info", bot_info),
]
