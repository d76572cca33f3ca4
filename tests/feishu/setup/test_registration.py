"""Making the app by a scan."""

from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.feishu.api.addresses import grant_link_in
from kbtray.feishu.api.device_flow import CancelledError
from kbtray.feishu.inbox.rounds import CHAT_NAMES
from kbtray.feishu.setup import checking
from kbtray.feishu.setup.login import log_in
from kbtray.feishu.setup.registration import Registration
from kbtray.settings.feishu import BRANDS, Brand, FeishuSettings
from tests.support.fake_feishu import ME, ApiError, FakeFeishu
from tests.support.fake_feishu.accounts import addons_in
from tests.support.fake_feishu.blocks import text
from tests.support.feishu_phone import secrets_of

DIRECT = {"im:message.p2p_msg:readonly", "im:message:readonly"}


def query_of(link):
    return dict(parse_qsl(urlsplit(link).query))


def scan_later(fake, polls):
    return lambda link: fake.faults.add(lambda: fake.accounts.scan(link), "register", after=polls)


@pytest.fixture
def lark(fake, monkeypatch):
    """The fake stands for Feishu's own hosts, and a second one for Lark's."""
    with FakeFeishu(clock=fake.clock, seed=1) as lark:
        lark.brand = "lark"
        for name, server in {"feishu": fake, "lark": lark}.items():
            monkeypatch.setitem(BRANDS, name, Brand(server.base_url, server.base_url, ""))
        yield lark


def test_one_scan_gives_an_inbox_of_direct_messages_and_nothing_more(phone, kb, fake):
    result = phone.register(scan_later(fake, 3))
    settings = kb.app.settings
    assert (result.advice, result.problems, len(phone.links)) == ([], [], 1)
    assert (settings.feishu.app_id, settings.feishu.user_id) == (fake.app_id, ME.open_id)
    assert settings.sources.feishu and settings.feishu.base_url == fake.base_url
    assert (fake.scopes, fake.accounts.app_scopes, fake.events.subscribed) == (DIRECT, set(), True)
    assert [file for secret in secrets_of(fake) for file in kb.files_holding(secret)] == []


@pytest.mark.parametrize(
    ("settings", "more"),
    [
        ({"feishu__replies": True}, {"im:message:send_as_bot"}),
        ({"reviews__send_to_feishu": True}, {"im:message:send_as_bot"}),
        ({"feishu__reaction": "DONE"}, {"im:message.reactions:write_only"}),
        ({"feishu__chats": ["oc_1"]}, {"im:chat:read", "im:message.group_msg"}),
        ({"mirror__copied_links": "save"}, {"docx:document:readonly", "wiki:wiki:readonly"}),
        ({"bitable__url": "https://a.feishu.cn/base/b1?table=tbl1"}, {"bitable:app"}),
    ],
)
def test_each_feature_that_is_on_adds_its_own_scopes(phone, kb, fake, settings, more):
    kb.set(**settings)
    phone.register()
    assert fake.scopes == DIRECT | more


def test_documents_are_asked_for_the_user_and_only_for_reading(phone, fake):
    phone.register(with_documents=True)
    scopes = addons_in(query_of(phone.links[0]))["scopes"]
    assert set(scopes["tenant"]) == DIRECT
    assert {"offline_access", "contact:user.base:readonly", "contact:contact.base:readonly"} < set(
        scopes["user"]
    )
    reading = ("readonly", "read", "download", "retrieve", "offline_access")
    assert all(scope.endswith(reading) for scope in scopes["user"])


def test_it_polls_at_feishus_pace_and_slows_down_when_told(phone, fake):
    fake.accounts.interval, fake.accounts.slow_downs = 3, 2
    phone.register(scan_later(fake, 3))
    times = [call.time for call in fake.calls_to("register")]
    assert [later - earlier for earlier, later in pairwise(times)] == [3, 8, 13, 13]


@pytest.mark.parametrize(
    "fault", ["drop", "bad_gateway", "server_error", "truncate", ApiError(99991400, status=429)]
)
def test_passing_faults_do_not_end_the_wait(phone, kb, fake, fault):
    def act(link):
        fake.faults.add(fault, "register", times=8)
        scan_later(fake, 0)(link)

    fake.faults.add("bad_gateway", "register", times=2)
    assert phone.register(act).problems == []
    assert (len(phone.links), kb.app.settings.feishu.app_id) == (1, fake.app_id)


@pytest.mark.parametrize("life_field", ["expires_in", "expire_in"])
def test_an_expired_code_is_replaced(phone, kb, fake, life_field):
    fake.accounts.life, fake.accounts.life_field = 20, life_field
    acts = iter([bool, lambda link: fake.accounts.refuse(link, "invalid_grant"), fake.accounts.scan])
    phone.register(lambda link: next(acts)(link))
    assert len(set(phone.links)) == 3 and kb.app.settings.feishu.app_id == fake.app_id
    assert len(fake.calls_to("register")) == 3 + 20 + 1 + 1


@pytest.mark.parametrize(
    ("error", "message"),
    [("access_denied", "declined"), ("expired_token", "expired before"), ("forbidden", "About forbidden")],
)
def test_a_scan_that_does_not_succeed_says_why_and_changes_nothing(phone, kb, fake, error, message):
    before = kb.app.settings
    with pytest.raises(KbtrayError, match=message):
        phone.register(lambda link: fake.accounts.refuse(link, error))
    assert kb.app.settings == before


def test_a_cancelled_wait_polls_no_more(phone, kb, fake):
    flow = Registration(kb.app)
    with pytest.raises(CancelledError):
        flow.run(lambda _: flow.cancel())
    assert len(fake.calls_to("register")) == 1


def test_a_host_that_is_not_feishus_is_named(phone, kb, site):
    kb.set(feishu__accounts_url=site.base)
    with pytest.raises(KbtrayError, match=r"Check feishu\.accounts_url"):
        phone.register()


def test_ignored_scopes_are_found_and_the_link_grants_them(phone, kb, fake):
    fake.accounts.honours_addons = False
    kb.set(feishu__replies=True)
    (problem,) = phone.register().problems
    assert "im:message:readonly, im:message:send_as_bot" in problem
    fake.accounts.follow(grant_link_in(problem, kb.app.settings.feishu))
    assert checking.find_problems(kb.app) == []


def test_an_ignored_scope_for_groups_is_found_too(phone, kb, fake, chat):
    kb.set(feishu__chats=[chat.id])
    phone.register()
    fake.scopes.remove("im:message.group_msg")
    (problem,) = checking.find_problems(kb.app)
    fake.accounts.follow(grant_link_in(problem, kb.app.settings.feishu))
    assert checking.find_problems(kb.app) == []


def test_the_secret_is_kept_although_the_check_fails(phone, kb, fake):
    fake.faults.add("drop", "token", times=5)
    (problem,) = phone.register().problems
    assert "stored, but could not be checked" in problem
    assert checking.find_problems(kb.app) == []


def test_a_variable_that_would_hide_the_new_secret_is_named(phone, kb, monkeypatch):
    monkeypatch.setenv("KBTRAY_FEISHU_APP_SECRET", "of an earlier app")
    (problem,) = phone.register().problems
    assert "KBTRAY_FEISHU_APP_SECRET holds another" in problem
    monkeypatch.delenv("KBTRAY_FEISHU_APP_SECRET")
    assert checking.find_problems(kb.app) == []


def test_a_user_of_lark_begins_at_feishu_and_ends_at_lark(phone, kb, fake, lark):
    fake.accounts.lark = lark
    assert phone.register().problems == []
    feishu = kb.app.settings.feishu
    assert (feishu.base_url, feishu.accounts, feishu.app_id) == (lark.base_url, lark.base_url, lark.app_id)
    assert {call.route for call in fake.calls} == {"register"}
    fake.accounts.lark = None
    assert phone.register().problems == []
    assert kb.app.settings.feishu.base_url == fake.base_url


def test_an_address_that_is_neither_brands_stays(phone, kb, fake):
    fake.brand = "lark"
    assert phone.register().problems == []
    assert kb.app.settings.feishu.base_url == fake.base_url


@pytest.mark.parametrize(
    ("base_url", "accounts_url", "expected"),
    [
        ("https://open.feishu.cn", "", "https://accounts.feishu.cn"),
        ("https://open.larksuite.com/open-apis/", "", "https://accounts.larksuite.com"),
        ("https://open.company.example", "", "https://open.company.example"),
        ("https://open.feishu.cn", "https://accounts.example", "https://accounts.example"),
    ],
)
def test_the_accounts_host_follows_the_brand(base_url, accounts_url, expected):
    assert FeishuSettings(base_url=base_url, accounts_url=accounts_url).accounts == expected


def test_a_login_by_hand_moves_to_the_brand_whose_connection_takes_it(phone, kb, fake, lark):
    fake.is_other_brands_host = True
    log_in(kb.app, fake.base_url, fake.app_id, fake.app_secret)
    assert kb.app.settings.feishu.base_url == lark.base_url
    assert checking.find_problems(kb.app) == []


def test_an_app_that_is_set_up_is_offered_again_and_keeps_its_chats(phone, kb, fake, chat):
    log_in(kb.app, fake.base_url, app_id := fake.app_id, fake.app_secret)
    kb.set(feishu__chats=[chat.id], feishu__user_id=ME.open_id, feishu__direct_chats=[fake.direct().id])
    before = kb.app.settings
    result = phone.register()
    assert query_of(phone.links[0])["clientID"] == app_id
    assert (result.advice, result.problems, kb.app.settings) == ([], [], before)


def test_another_app_names_what_must_add_it(phone, mirror, kb, fake, cloud, chat, monkeypatch):
    space, alone = cloud.space("手册"), cloud.document("周报", text("一"))
    cloud.document("入职", text("二"), parent=space)
    mirror.sync(space, "--subscribe")
    mirror.sync(alone)
    monkeypatch.delenv("KBTRAY_FEISHU_APP_SECRET")
    kb.set(feishu__chats=[chat.id], feishu__direct_chats=["oc_of_the_earlier_app"])
    kb.app.state.set(CHAT_NAMES, {chat.id: chat.name})
    fake.accounts.honours_client_id = False
    for_groups, for_documents = phone.register().advice
    assert for_groups.endswith("these groups: 收件箱")
    assert for_documents.endswith(f"手册 <{space.url}>, 周报 <{alone.url}>")
    feishu = kb.app.settings.feishu
    assert (feishu.app_id, feishu.chats, feishu.direct_chats) == (fake.app_id, (chat.id,), ())


def test_a_user_whom_feishu_does_not_name_is_not_guessed(phone, kb, fake):
    fake.accounts.names_user = False
    assert "will ask" in phone.register().advice[0]
    assert kb.app.settings.feishu.user_id == ""


@pytest.mark.parametrize(("state", "advice"), [("bot_enabled", "has no bot"), ("ip_allowed", "allow-list")])
def test_an_app_that_cannot_work_at_all_does_not_pass_the_check(phone, fake, state, advice):
    setattr(fake, state, False)
    (problem,) = phone.register().problems
    assert advice in problem


@pytest.mark.parametrize("start", ["feishu", "lark"])
def test_a_brand_that_feishu_does_not_name_is_found_by_trying(phone, kb, fake, lark, start):
    kb.set(feishu__base_url=BRANDS[start].base_url, feishu__app_id=fake.app_id)
    fake.brand, fake.is_other_brands_host = None, True
    assert phone.register().problems == []
    assert kb.app.settings.feishu.base_url == lark.base_url


def test_a_code_that_nobody_sees_is_not_replaced(phone, kb, fake):
    flow = Registration(kb.app)
    flow.is_watched = False
    with pytest.raises(KbtrayError, match="expired"):
        flow.run(bool)
    assert len(fake.accounts.requests) == 1
