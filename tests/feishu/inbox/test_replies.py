"""With replies on, the bot says what it has saved, and answers the user's questions."""

import json
import shutil
import time

import pytest

from kbtray.capture.job_kinds import ATTACHED_TEXT, FEISHU_DOCUMENT, PAGE
from kbtray.feishu.inbox import job_kinds
from kbtray.feishu.inbox.arrivals import accept
from kbtray.feishu.inbox.history import forget
from kbtray.feishu.inbox.message import from_event
from tests.feishu.inbox.test_inbox import lose_ledger
from tests.support.fake_feishu import ME, WRITE_SCOPES, ApiError, File, Image, User
from tests.support.fake_feishu.blocks import text
from tests.support.feishu_inbox import INBOX_JOBS, replies_to, saved_ids, wanted_ids
from tests.support.site import article

ALL_JOBS = (*INBOX_JOBS, PAGE, ATTACHED_TEXT)
SECRET = "http://app.example/reset?token=Zx81kq0Pw7"


@pytest.fixture(autouse=True)
def direct(inbox, kb, web, fake):
    fake.scopes |= WRITE_SCOPES
    direct = fake.direct()
    kb.set(feishu__replies=True, feishu__user_id=ME.open_id, feishu__direct_chats=[direct.id])
    inbox.poll()
    return direct


def reply_to(inbox, message):
    inbox.poll(jobs=ALL_JOBS)
    inbox.work_ahead([job_kinds.CONFIRMATION])
    (reply,) = replies_to(message)
    return reply


def read_again(inbox, *chats):
    for chat in chats:
        forget(inbox.app, chat.id)
    return inbox.poll()


def test_a_new_message_gets_one_reply_and_that_is_no_note(inbox, kb, fake, chat):
    inbox.hear(message := chat.text("一个想法"))
    message.edit("改过的想法")
    inbox.poll()
    read_again(inbox, chat)
    assert (replies_to(message), len(fake.calls_to("reply"))) == (["Saved: 一个想法"], 1)
    assert saved_ids(kb) == [message.id]


def test_nothing_is_said_of_backlog_or_old_messages_or_with_replies_off(inbox, kb, fake, chat):
    chat.text("backlog")
    read_again(inbox, chat)
    chat.text("read too late")
    fake.clock.advance(3000)
    inbox.poll()
    kb.set(feishu__replies=False)
    inbox.hear(chat.text("replies are off"))
    assert (fake.calls_to("reply"), saved_ids(kb)) == ([], wanted_ids(chat))


def test_one_reply_gives_each_links_title_or_failure(inbox, web, chat):
    good = web.serve("http://news.example/a", article("混合检索"))
    busy, gone = web.serve("http://busy.example/b", "", status=503), "http://news.example/gone"
    title, later, never = reply_to(inbox, chat.text(f"{good} {busy} {gone}")).splitlines()
    assert title == "Saved: 混合检索"
    assert later.startswith(f"{busy} is kept") and "503" in later and later.endswith("kbtray will try again.")
    assert never.startswith(f"{gone} is kept") and "404" in never and "will try again" not in never


def test_a_slow_link_is_waited_for_only_so_long(inbox, fake, chat):
    inbox.hear(message := chat.text(url := "http://news.example/slow"))
    fake.clock.advance(20)
    inbox.work_ahead()
    assert replies_to(message) == []
    fake.clock.advance(20)
    inbox.work_ahead()
    assert replies_to(message) == [f"Saved.\n{url} is still being fetched."]


def test_the_poll_command_sends_its_replies_before_it_ends(kb, web, fake, chat, direct):
    kb.run("add", "鸭嘴兽会下蛋")
    now = time.time()
    message = chat.text(web.serve("http://news.example/a", article("混合检索")), at=now)
    question = direct.text("?鸭嘴兽", at=now)
    kb.run("feishu", "poll")
    assert replies_to(message) == ["Saved: 混合检索"] and "鸭嘴兽会下蛋" in replies_to(question)[0]


def test_the_reply_says_what_was_held_back_or_not_downloaded(inbox, fake, chat):
    assert "one-time link" in reply_to(inbox, chat.text(SECRET))
    assert "private network" in reply_to(inbox, chat.text("http://wiki.lan/a"))
    large = chat.file(File("big_1.zip", too_large=True))
    assert "big_1.zip was not downloaded. This file is too large" in reply_to(inbox, large)
    fake.faults.add("server_error", "download", times=5)
    assert reply_to(inbox, chat.image()).endswith("downloaded. Feishu is busy. kbtray will try again.")
    assert "only part" in reply_to(
        inbox, chat.new_card("words", unsupported_in=("list_messages", "get_message"))
    )


def test_of_a_withheld_message_only_fixed_sentences_are_said(inbox, chat):
    files = [File(f"salary{number}.zip", too_large=True) for number in range(2)]
    reply = reply_to(inbox, chat.post(f"salary {SECRET} http://news.example/salary", files=files))
    assert reply.splitlines() == [
        "Saved.",
        "A link is kept, but could not be fetched. kbtray shows why on your computer.",
        "A sign-in or one-time link is kept in a private note, and was not opened.",
        "Feishu did not let kbtray download a file. Save it by hand.",
    ]


def test_privacy_is_judged_when_the_reply_is_sent(inbox, kb, chat):
    note = inbox.hear(message := chat.text("salary"), jobs=job_kinds.SAVING)
    kb.run("edit", note.id, "--private")
    inbox.work()
    assert replies_to(message) == ["Saved."]


def test_a_missing_vault_is_reported_without_its_path(inbox, kb, chat):
    inbox.saved(chat.text("before"))
    kb.vault.rename(away := kb.vault.with_name("unplugged"))
    message = chat.text("meanwhile")
    accept(inbox.app, [from_event(message.as_event())], is_event=True)
    inbox.poll()
    away.rename(kb.vault)
    assert replies_to(message)[0].startswith("This is kept") and kb.vault.name not in replies_to(message)[0]
    assert len(chat.messages) == 4


@pytest.mark.parametrize(("later", "calls"), [(600, 6), (3700, 5)])
def test_a_reply_whose_outcome_was_lost_is_not_sent_twice(inbox, fake, chat, later, calls):
    fake.faults.add("drop_reply", "reply", times=5)
    note = inbox.hear(message := chat.text("一个想法"))
    fake.clock.advance(later)
    inbox.work_ahead()
    assert (len(replies_to(message)), len(fake.calls_to("reply"))) == (1, calls)
    assert inbox.note(message).text == note.text and inbox.app.ledger.problems() == []


@pytest.mark.parametrize("words", ["一个想法", "?想法"])
@pytest.mark.parametrize("by_event", [True, False])
def test_a_second_computer_sends_no_second_reply(inbox, kb, fake, direct, words, by_event):
    inbox.hear(message := direct.text(words))
    saved = saved_ids(kb)
    for note in kb.notes():
        (kb.vault / note.path).unlink()
    shutil.rmtree(kb.vault / ".kbtray" / "saved")
    inbox.app.vault.scan()
    inbox.hear(message) if by_event else inbox.poll()
    assert (len(replies_to(message)), len(fake.calls_to("reply")), saved_ids(kb)) == (1, 1 + by_event, saved)


def test_a_missing_scope_is_shown_and_loses_nothing(inbox, kb, fake, direct):
    fake.scopes -= WRITE_SCOPES
    direct.text("一个想法")
    direct.text("?想法")
    inbox.poll()
    assert saved_ids(kb) == wanted_ids(direct)
    assert ["send_as_bot" in job.error for job in inbox.app.ledger.problems()] == [True, True]


def test_only_answers_use_the_reserve_and_nothing_exceeds_the_budget(inbox, kb, fake, direct):
    while inbox.client.budget.used < 9:
        inbox.client.budget.take(bulk=False)
    kb.set(feishu__monthly_calls=10)
    messages = [direct.text(words) for words in ("一个想法", "?想法", "?又一个")]
    for message in messages:
        inbox.hear(message)
    assert [len(replies_to(each)) for each in messages] == [0, 1, 0]
    assert saved_ids(kb) == sorted([messages[0].id, messages[2].id])
    assert (inbox.client.budget.used, inbox.app.ledger.problems()) == (10, [])


@pytest.mark.parametrize("words", ["?鸭嘴兽", " ？ 鸭嘴兽", "<p>?鸭嘴兽</p>"])
def test_a_question_is_answered_once_and_never_saved(inbox, kb, web, fake, direct, words):
    kb.run("add", url := web.serve("http://news.example/a", article("澳洲动物", "鸭嘴兽会下蛋。")))
    title, snippet, source = reply_to(inbox, question := direct.text(words)).splitlines()
    assert (title, "鸭嘴兽会下蛋" in snippet, source) == ("1. 澳洲动物", True, url)
    fake.clock.advance(7200)
    lose_ledger(kb)
    for replies in (True, False):
        kb.set(feishu__replies=replies)
        assert read_again(inbox, direct).news == []
    assert (saved_ids(kb), len(fake.calls_to("reply"))) == ([], 1)
    question.edit("鸭嘴兽其实有毒")
    assert inbox.saved(question).body == "鸭嘴兽其实有毒"


def test_an_answer_has_the_best_five_that_may_be_sent(inbox, kb, direct):
    for number in range(30):
        kb.write(f"mine{number}.md", "# platypus\nplatypus platypus")
    for number in range(7):
        kb.run("add", f"note {number} is about the platypus")
    titles = [line for line in reply_to(inbox, direct.text("?platypus")).splitlines() if line[1:3] == ". "]
    assert [title[:7] for title in titles] == [f"{number}. note" for number in range(1, 6)]


def test_a_withheld_match_looks_like_no_match(inbox, kb, direct):
    kb.run("add", "--private", "the platypus budget")
    replies = {reply_to(inbox, direct.text(words)) for words in ("?platypus", "?platypsu", "?absentword")}
    assert len(replies) == 1 and replies.pop().startswith("Nothing found.")
    kb.set(reviews__send_private=True)
    assert "budget" in reply_to(inbox, direct.text("?platypus"))


def test_a_notes_words_mention_nobody_and_disguise_no_link(inbox, kb, direct):
    kb.run(
        "add", 'platypus <at user_id="all"></at> [bank](http://evil.example) and http://evil.example/b too'
    )
    reply_to(inbox, direct.text("?platypus"))
    sent = direct.messages[-1]
    assert sent.msg_type == "post"
    assert {each["tag"] for line in json.loads(sent.content)["content"] for each in line} == {"text"}


def test_a_bare_mark_gets_a_hint_and_an_overlong_query_is_refused_and_saved(inbox, kb, direct):
    assert "after the question mark" in reply_to(inbox, direct.text("?"))
    assert "at most 1000 characters" in reply_to(inbox, long := direct.text("?" + "长" * 1001))
    assert saved_ids(kb) == [long.id]


def test_what_is_not_the_users_direct_question_is_saved(inbox, kb, fake, chat, direct):
    kb.run("add", "the platypus lays eggs")
    stranger = User("路人")
    kb.set(feishu__direct_chats=[direct.id, fake.direct(stranger).id])
    inbox.poll()
    chat.text("?platypus")
    fake.direct(stranger).text("?platypus", sender=stranger)
    direct.text("?platypus http://news.example/a")
    direct.post("?platypus", Image())
    direct.text("platypus?")
    inbox.poll(jobs=ALL_JOBS)
    inbox.work_ahead()
    assert saved_ids(kb) == wanted_ids(chat, direct, fake.direct(stranger))
    assert len(fake.calls_to("reply")) == 5 and "eggs" not in str(
        [call.json for call in fake.calls_to("reply")]
    )


@pytest.mark.parametrize("mishap", ["off", "old", "refused", "outage"])
def test_a_question_that_gets_no_answer_becomes_a_note(inbox, kb, fake, direct, mishap):
    question = direct.text("?鸭嘴兽")
    kb.set(feishu__replies=mishap != "off")
    fake.clock.advance(3000 * (mishap == "old"))
    fake.faults.add(ApiError(424242) if mishap == "refused" else "server_error", "reply", times=100)
    assert bool(inbox.saved(question)) == (mishap != "outage")
    fake.clock.advance(3000)
    inbox.work_ahead()
    assert (inbox.note(question).body, replies_to(question)) == ("?鸭嘴兽", [])
    assert inbox.app.ledger.problems() == []


def test_only_the_users_own_links_are_read_as_the_user_and_no_group_learns_a_title(
    inbox, phone, kb, cloud, chat, direct
):
    def post(where, **sender):
        message = where.text(document.url, **sender)
        inbox.poll(jobs=(*job_kinds.SAVING, FEISHU_DOCUMENT))
        return reply_to(inbox, message)

    kb.set(reviews__send_private=True)
    phone.authorise()
    document = cloud.document("裁员名单", text("秘密"), is_for_user=True)
    assert "裁员" not in post(chat, sender=User("路人"))
    assert not any(call.consent for call in cloud.fake.calls if call.route != "user_info")
    assert "did not come from you" in kb.app.ledger.problems()[0].error
    assert "Saved: 裁员名单" in post(direct)
    assert "裁员" not in post(chat, sender=User("路人")) + post(chat)
    (note,) = [note for note in kb.notes() if note.kind == "feishu_doc"]
    assert (note.body, note.get("feishu_state"), kb.app.ledger.problems()) == ("秘密", "", [])


@pytest.mark.parametrize("words", ["？？？老板说周一之前要交预算", "?! no way", "？要问的事\n第一项：服务器"])
def test_a_remark_that_merely_begins_with_a_question_mark_is_saved(inbox, kb, direct, words):
    message = direct.text(words)
    assert reply_to(inbox, message).startswith("Saved") and saved_ids(kb) == [message.id]
