from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from kbtray.core.errors import PassingError, WaitError
from kbtray.feishu.api.budget import BudgetError, ReserveError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import FILE, FOLDER, GET_RESOURCE, LIST_CHATS, LIST_MESSAGES, MEDIUM, USER
from kbtray.feishu.api.permission_advice import MissingScopeError
from kbtray.feishu.api.refusals import GoneError, NotSharedError, RefusalError, SetupError
from tests.support.fake_feishu import ApiError, File
from tests.support.feishu_inbox import OTHER_QUIRKS

both_quirks = pytest.mark.parametrize("fake", [{}, OTHER_QUIRKS], indirect=True, ids=["usual", "other"])


@pytest.fixture
def client(inbox):
    return inbox.client


def test_a_job_that_follows_its_note_to_a_vault_shares_the_client(client, inbox):
    assert client_of(inbox.app.in_vault_of("any note")) is client


def test_threads_share_one_token_which_is_renewed_early(client, fake):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: client.call(LIST_CHATS), range(16)))
    assert len(fake.calls_to("token")) == 1
    fake.clock.advance(7200 - 200)
    client.call(LIST_CHATS)
    assert len(fake.calls_to("token")) == 2
    assert all(call.code == 0 for call in fake.calls)


@both_quirks
def test_a_listing_is_whole_and_exactly_counted_whatever_goes_wrong(client, fake, chat):
    ids = [chat.text(str(number)).id for number in range(1500)]
    fake.faults.random(seed=3, rate=0.25)
    items = client.items(LIST_MESSAGES, {"container_id_type": "chat", "container_id": chat.id})
    assert [item["message_id"] for item in items] == ids
    assert len(set(fake.faults.injected)) >= 5
    dropped = sum(call.fault == "drop" for call in fake.calls_to("list_messages"))
    assert client.budget.used == fake.quota.used + dropped


def test_it_stays_under_four_fifths_of_each_rate_limit(client, fake):
    endpoint = replace(LIST_CHATS, limits=((5, 1), (20, 60)))
    for _ in range(40):
        client.call(endpoint)
    times = [call.time for call in fake.calls_to("list_chats")]
    assert max(sum(start <= time < start + 1 for time in times) for start in times) == 4
    assert max(sum(start <= time < start + 60 for time in times) for start in times) == 16


def test_the_reset_header_is_honoured_and_a_long_one_frees_the_thread(client, fake):
    fake.faults.throttle_seconds = 20
    fake.faults.add("throttle", "list_chats")
    client.call(LIST_CHATS)
    refused, served = fake.calls_to("list_chats")
    assert 20 <= served.time - refused.time < 21
    fake.faults.throttle_seconds = 600
    fake.faults.add("throttle", "list_chats")
    with pytest.raises(WaitError) as raised:
        client.call(LIST_CHATS)
    assert raised.value.seconds >= 600


def test_a_call_that_must_not_be_repeated_is_sent_once(client, fake):
    fake.faults.add("drop_reply", "list_chats")
    with pytest.raises(PassingError):
        client.call(replace(LIST_CHATS, repeatable=False))
    assert len(fake.calls_to("list_chats")) == 1


@pytest.mark.parametrize(
    ("codes", "kind", "advice"),
    [
        ([10014, 10015, 10003], SetupError, "App Secret"),
        ([99991662, 99991673, 232034], SetupError, "administrator"),
        ([99991401], SetupError, "allow-list"),
        ([230006, 232025], SetupError, "Bot capability"),
        ([230002, 234004], SetupError, "not in this group"),
        ([230027, 234009], SetupError, "im:message.group_msg"),
        ([231203, 234038], SetupError, "restricted mode"),
        ([230013], SetupError, "availability"),
        ([230073, 234040], SetupError, "history"),
        ([234037, 234043, 234003], GoneError, "by hand"),
        ([230110, 1254043, 1770002, 1770003, 131005, 1061003, 1061007], GoneError, "deleted"),
        ([91402, 90214, 1310214, 1310249], GoneError, "deleted"),
        ([1770032, 131006, 1061004, 1310213, 90213, 2890005], NotSharedError, "not shared"),
        ([91403], NotSharedError, "right to edit"),
        ([1254306], RefusalError, "plan"),
        ([1063001], RefusalError, "does not know the person"),
        ([1063003], RefusalError, "owner"),
        ([1254003, 1254040, 1254041], GoneError, "Choose it again"),
        ([1254045, 1254060, 1254069], RefusalError, "Restore"),
        ([1254302, 1254304], NotSharedError, "advanced permissions"),
        ([1254103, 1254130], RefusalError, "table"),
        ([424242], RefusalError, "424242"),
    ],
)
def test_a_refusal_says_what_to_do_and_is_not_retried(client, fake, codes, kind, advice):
    for code in codes:
        fake.faults.add(ApiError(code, status=200), "list_chats")
        with pytest.raises(kind, match=advice):
            client.call(LIST_CHATS)
    assert len(fake.calls_to("list_chats")) == len(codes)


BUSY = [(230020, 400), (1254290, 200), (1254291, 200)]
FAULTS = [(code, 200) for code in (90203, 90217, 90235, 90242, 1254002, 1255001, 1255002)]
FAULTS += [(131001, 400), (1254036, 400), (1254607, 400), (1255040, 504)]


def test_passing_codes_are_retried(client, fake):
    for code, status in BUSY + FAULTS:
        fake.faults.add(ApiError(code, status=status), "list_chats")
        assert client.call(LIST_CHATS)["items"]


def test_a_write_whose_outcome_is_unknown_is_not_sent_again(client, fake):
    for code, status in FAULTS:
        fake.faults.add(ApiError(code, status=status), "list_chats")
        with pytest.raises(PassingError):
            client.call(replace(LIST_CHATS, repeatable=False))
    assert len(fake.calls_to("list_chats")) == len(FAULTS)


def test_a_call_that_feishu_does_not_count_is_not_counted(client, fake, cloud):
    cloud.users["ou_1"] = "小明"
    fake.scopes.add(USER.scope)
    assert client.call(USER, user="ou_1")["user"]["name"] == "小明"
    assert client.budget.used == fake.quota.used == 0


@pytest.mark.parametrize(
    ("endpoint", "named", "advised"),
    [
        (
            MEDIUM,
            "bitable:app, docs:doc:readonly, docs:document.media:download, drive:drive:readonly, sheets:spreadsheet",
            "docs:document.media:download",
        ),
        (FOLDER, "drive:drive, drive:drive:readonly, space:document:retrieve", "space:document:retrieve"),
        (
            FILE,
            "drive:drive, drive:drive:readonly, drive:file:download, drive:file:readonly",
            "drive:file:download",
        ),
        (FILE, "", "drive:file:download"),
        (FILE, "sheets:spreadsheet, new:scope:readonly", "new:scope:readonly"),
    ],
)
def test_a_missing_scope_is_the_narrowest_and_comes_with_its_link(
    client, fake, cloud, endpoint, named, advised
):
    fake.faults.add(ApiError(99991672, f"One of the following scopes is required: [{named}]."), after=1)
    with pytest.raises(MissingScopeError) as raised:
        client.call(endpoint, token="0")
    assert f"permission: {advised}. " in str(raised.value)
    assert str(raised.value).endswith(f"{fake.base_url}/app/{fake.app_id}/auth?q={advised}&token_type=tenant")


def test_a_bare_403_on_a_download_points_to_the_documents_own_rule(client, fake, cloud):
    fake.faults.add(ApiError(0, status=403), "download_medium")
    with pytest.raises(NotSharedError, match="who may copy and download"):
        client.download(MEDIUM, token="0")


def test_a_refusal_that_quotes_the_token_does_not_pass_it_on(client, fake):
    token = client.access.token().text
    fake.faults.add(ApiError(424242, f"bad token {token}"), "list_chats")
    with pytest.raises(RefusalError, match=r"424242: bad token …$"):
        client.call(LIST_CHATS)


def test_a_json_file_is_not_taken_for_an_error(client, chat):
    file = File("reply.json", b'{"code":404,"msg":"not found"}', "application/json")
    message = chat.file(file)
    assert (
        client.download(GET_RESOURCE, {"type": "file"}, message_id=message.id, key=file.key).body == file.data
    )


def test_bulk_work_leaves_a_reserve_and_nothing_passes_the_budget(inbox, client, fake):
    inbox.kb.set(feishu__monthly_calls=20)
    for bulk, error, used in [(True, ReserveError, 14), (False, BudgetError, 20)]:
        with pytest.raises(error):
            while True:
                client.call(LIST_CHATS, bulk=bulk)
        assert fake.quota.used == used
    fake.clock.advance(31 * 86400)
    assert client.call(LIST_CHATS, bulk=True)["items"]


def test_a_server_that_is_not_feishu_is_named(inbox, client, site):
    inbox.kb.set(feishu__base_url=site.base)
    with pytest.raises(SetupError, match=r"feishu\.base_url"):
        client.call(LIST_CHATS)
