"""A message that could be read only in part stays unfinished until a fetch or the history completes it."""

import json
from datetime import datetime

import pytest

from kbtray.feishu.inbox.history import Depth
from kbtray.feishu.inbox.job_kinds import SAVING
from kbtray.feishu.inbox.message import note_id_of
from kbtray.feishu.inbox.rounds import resume_jobs
from kbtray.feishu.inbox.writer import UNFINISHED
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft
from tests.support.fake_feishu import ApiError, User
from tests.support.fake_feishu.chats import UPGRADE
from tests.support.feishu_inbox import saved_ids, wanted_ids

URL = "http://news.example/x"
WORDS = f"real words [guide]({URL})"
EVERYWHERE = ("event", "list_messages", "get_message")
PARTIAL = {
    "upgrade": lambda chat: chat.new_card(WORDS),
    "nonsupport": lambda chat: chat.new_card(WORDS, unsupported_in=("event",)),
    "flattened": lambda chat: chat.card(
        "real", original={"elements": [{"tag": "markdown", "content": WORDS}]}
    ),
}
FAULTS = {
    "server": lambda fake: fake.faults.add("server_error", "get_message", times=1000),
    "refusal": lambda fake: fake.faults.add(ApiError(424242), "get_message", times=1000),
    "offline": lambda fake: fake.faults.add("drop", "get_message", times=1000),
    "quota": lambda fake: fake.faults.add(ApiError(99991403, status=429), "get_message"),
}


@pytest.fixture(autouse=True)
def chat_is_read(inbox):
    inbox.poll()


def assert_complete(inbox, message):
    note = inbox.note(message)
    assert WORDS in note.body and UNFINISHED not in note.body and UPGRADE not in note.text
    assert inbox.app.vault.find(link_id(URL)) and inbox.app.ledger.problems() == []


def fetches(fake):
    return len(fake.calls_to("get_message"))


@pytest.mark.parametrize("shape", PARTIAL)
def test_a_partial_event_is_fetched_by_its_id(inbox, fake, chat, shape):
    inbox.hear(message := PARTIAL[shape](chat))
    assert_complete(inbox, message)
    assert (inbox.poll().news, fetches(fake)) == ([], 1)


def test_a_card_that_comes_with_its_original_costs_no_call(inbox, fake, chat):
    inbox.hear(message := chat.new_card(WORDS, has_dsl=True, banner=True))
    assert_complete(inbox, message)
    assert fetches(fake) == len(fake.calls_to("download")) == 0


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("shape", PARTIAL)
def test_history_completes_what_could_not_be_fetched(inbox, fake, chat, shape, fault):
    FAULTS[fault](fake)
    note = inbox.hear(message := PARTIAL[shape](chat))
    assert UNFINISHED in note.body and UPGRADE not in note.text and inbox.app.ledger.problems()
    fake.clock.advance(3700)
    before = fetches(fake)
    inbox.poll(Depth.ROUTINE)
    assert_complete(inbox, message)
    assert (inbox.note(message).title, inbox.poll().news, fetches(fake)) == ("real words guide", [], before)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_retry_completes_it_too(inbox, fake, chat, fault):
    FAULTS[fault](fake)
    inbox.hear(message := chat.new_card(WORDS))
    fake.faults.clear()
    fake.clock.advance(3700)
    inbox.work_ahead()
    assert_complete(inbox, message)


@pytest.mark.parametrize(
    "wording",
    [
        {"sentence": UPGRADE},
        {"sentence": "请升级至最新版客户端,以查看内容"},
        {"sentence": "請升級至最新版本用戶端，以檢視內容"},
        {"sentence": "Upgrade to the latest app version to view the content"},
        {"sentence": "内容を表示するには、最新バージョンにアップグレードしてください"},
        {"sentence": "Aktualisieren Sie die App", "banner": True},
    ],
)
def test_the_request_to_upgrade_is_not_taken_for_content(inbox, fake, chat, wording):
    FAULTS["server"](fake)
    note = inbox.saved(chat.card(*stub_lines(fake, wording), title="日报"))
    assert (note.title, UNFINISHED in note.body, wording["sentence"] in note.text) == ("日报", True, False)
    assert fake.calls_to("download") == []


def stub_lines(fake, wording):
    """The flattened form alone, as if Feishu had no other to give."""
    return json.loads(fake.elsewhere.new_card(**wording).content)["elements"]


def test_words_about_upgrading_are_content(inbox, fake, chat):
    messages = [chat.text(UPGRADE), chat.card("Please upgrade your client by Friday")]
    assert [inbox.saved(each).body for each in messages] == [UPGRADE, "Please upgrade your client by Friday"]
    assert fetches(fake) == 0


@pytest.mark.parametrize("keeps_placeholder", [True, False])
def test_completing_never_overwrites_the_users_words(inbox, kb, fake, chat, keeps_placeholder):
    FAULTS["server"](fake)
    note = inbox.hear(message := chat.new_card(WORDS))
    kb.write(note.path, note.text.replace(note.body, f"{note.body * keeps_placeholder}\n\n我的想法"))
    note = inbox.saved(message)
    (sibling,) = [each for each in kb.notes() if not each.id]
    assert "我的想法" in note.body and UNFINISHED not in note.body and WORDS in sibling.body
    assert ("new-version.md" in note.body) == keeps_placeholder
    assert inbox.app.vault.find(link_id(URL)) and inbox.poll().news == []


def test_an_unfinished_note_that_is_deleted_stays_deleted(inbox, kb, fake, chat):
    FAULTS["server"](fake)
    (kb.vault / inbox.hear(chat.new_card(WORDS)).path).unlink()
    inbox.poll()
    inbox.work_ahead()
    assert kb.notes() == inbox.app.ledger.problems() == []


def test_a_poorer_copy_never_replaces_a_fuller_one(inbox, fake, chat):
    note = inbox.saved(message := chat.new_card(WORDS))
    inbox.hear(message)
    message.unsupported_in, message.updated, message.update_ms = EVERYWHERE, True, fake.now_ms() + 1000
    calls = []
    for _ in range(10):
        inbox.poll()
        inbox.work_ahead()
        calls.append(fetches(fake))
    assert inbox.note(message).text == note.text and calls[-1] == calls[3]


def test_a_bundle_that_breaks_the_full_form_is_read_with_its_names_and_cards(inbox, fake, chat):
    source = fake.elsewhere
    words = source.text("内层", sender=User("小红"), breaks_full_form=True)
    bundle = chat.forward(words, source.forward(source.new_card(WORDS)))
    assert "**小红 · " in inbox.saved(bundle).body
    assert_complete(inbox, bundle)


def test_a_bundles_cards_are_completed_one_by_one(inbox, fake, chat):
    source = fake.elsewhere
    cards = [source.new_card(WORDS), source.new_card("second")]
    bundle = chat.forward(source.text("内层", breaks_full_form=True), *cards)
    first, second = bundle.children[1:]
    second.breaks_full_form = True
    body = inbox.saved(bundle).body
    assert "内层" in body and WORDS in body and body.count(UNFINISHED) == 1
    first.breaks_full_form, second.breaks_full_form = True, False
    inbox.work_ahead()
    assert inbox.note(bundle).body == body
    first.breaks_full_form = False
    inbox.work_ahead()
    assert "second" in inbox.note(bundle).body
    assert_complete(inbox, bundle)


def test_a_try_that_brings_nothing_new_leaves_the_note_alone(inbox, kb, fake, chat):
    source = fake.elsewhere
    note = inbox.saved(chat.forward(source.image(), source.new_card(WORDS, breaks_full_form=True)))
    kb.write(note.path, edited := f"{note.text}\n我的想法\n")
    inbox.work_ahead()
    assert ([each.text for each in kb.notes()], len(fake.calls_to("download"))) == ([edited], 1)


def test_another_tenants_card_is_asked_for_once(inbox, fake, chat):
    source = fake.elsewhere
    bundle = chat.forward(
        source.text("内层", breaks_full_form=True), source.new_card(WORDS, other_tenant=True)
    )
    body, before = inbox.saved(bundle).body, fetches(fake)
    assert "内层" in body and "Open it in Feishu" in body
    inbox.poll()
    assert (inbox.app.ledger.unfinished(*SAVING), fetches(fake)) == ([], before)


@pytest.mark.parametrize("fault", [None, "server", "refusal"])
def test_what_can_never_be_read_stops_costing_calls(inbox, fake, chat, fault):
    if fault:
        FAULTS[fault](fake)
    message, calls = chat.new_card(WORDS, unsupported_in=EVERYWHERE), []
    for _ in range(15):
        resume_jobs(inbox.app, on_request=True)
        inbox.poll()
        calls.append(fetches(fake))
    assert calls[-1] == calls[-3] and sum(call.counted for call in fake.calls_to("get_message")) <= 3
    assert "Open it in Feishu" in inbox.note(message).body and inbox.app.ledger.problems() == []
    message.unsupported_in = ()
    inbox.poll()
    assert_complete(inbox, message)


def test_a_listing_that_breaks_the_full_form_goes_on_without_it(inbox, kb, fake, chat):
    for number in range(120):
        chat.text(str(number), breaks_full_form=number == 110)
        fake.clock.advance(10)
    card, used = chat.new_card(WORDS), fake.quota.used
    assert inbox.poll().problems == []
    assert (saved_ids(kb), fake.quota.used - used) == (wanted_ids(chat), 4)
    assert_complete(inbox, card)


@pytest.mark.parametrize("body", [UPGRADE, f"**日报**\n\n{UPGRADE}", "```json\n{}\n```"])
def test_a_full_poll_repairs_the_stubs_of_an_earlier_kbtray_if_they_are_untouched(inbox, kb, web, chat, body):
    messages = [chat.new_card(WORDS) for _ in range(2)]
    for message in messages:
        draft = Draft("stub", body, {"message_id": message.id})
        note = inbox.app.vault.create(
            note_id_of(message.id), "feishu_message", draft, datetime.now().astimezone()
        )
    kb.write(note.path, edited := f"{note.text}\n我的想法\n")
    kb.run("feishu", "poll", "--full")
    assert WORDS in inbox.note(messages[0]).body and inbox.note(messages[1]).text == edited
