import re
import shutil

import pytest
import yaml

from kbtray.capture.extraction import extract
from kbtray.capture.job_kinds import ATTACHED_TEXT, PAGE
from kbtray.capture.pages import articles, stored_pages
from kbtray.core.errors import PassingError
from kbtray.feishu.inbox import job_kinds
from kbtray.feishu.inbox.history import Depth
from kbtray.feishu.inbox.rounds import resume_jobs
from kbtray.feishu.inbox.writer import UNFINISHED
from kbtray.vault.identity import link_id
from kbtray.vault.note import Edit
from tests.support.fake_feishu import ME, SAMPLES, WRITE_SCOPES, ApiError, File, Image, User
from tests.support.feishu_inbox import INBOX_JOBS, OTHER_QUIRKS, saved_ids, wanted_ids
from tests.support.site import article

both_quirks = pytest.mark.parametrize("fake", [{}, OTHER_QUIRKS], indirect=True, ids=["usual", "other"])
WITH_PAGES = (*INBOX_JOBS, PAGE)


def linked_files(kb, note):
    targets = re.findall(r"\]\(((?!http)[^)]+)\)", note.body)
    return [((kb.vault / note.path).parent / target).resolve() for target in targets]


def lose_ledger(kb):
    for file in kb.folders.data.glob("ledger.sqlite*"):
        file.unlink()


@both_quirks
def test_every_kind_gives_one_note_with_its_words(inbox, kb, chat):
    messages = {kind: sample(chat, f"词语{kind.replace('_', '')}") for kind, sample in SAMPLES.items()}
    for _ in range(2):
        assert inbox.poll().problems == []
        assert saved_ids(kb) == wanted_ids(chat)
    wordless = {"image", "audio", "media", "sticker", "share_user", "share_chat", "hongbao", "system", "bot"}
    for kind in messages.keys() - wordless:
        assert inbox.note(messages[kind]).body.count(f"词语{kind.replace('_', '')}") == 1, kind
    assert not [note.path for note in kb.notes() if UNFINISHED in note.body]
    assert all(file.exists() for note in kb.notes() for file in linked_files(kb, note))
    assert inbox.app.ledger.problems() == []
    note = inbox.note(messages["text"])
    assert (note.get("sender"), note.collected_at.timestamp()) == (ME.name, messages["text"].create_ms / 1000)


@both_quirks
def test_same_second_and_late_messages_are_found(inbox, kb, fake, chat):
    for number in range(40):
        chat.text(f"burst {number}")
    late = chat.text("late", lag=100)
    fake.clock.advance(60)
    for number in range(40):
        chat.text(f"next {number}")
    inbox.poll()
    assert not inbox.note(late)
    chat.text("the same second")
    fake.clock.advance(60)
    inbox.poll()
    assert saved_ids(kb) == wanted_ids(chat)


def test_a_listing_that_breaks_off_does_not_move_the_cursor(inbox, kb, fake, chat):
    for number in range(60):
        chat.text(str(number))
        fake.clock.advance(600)
    fake.faults.add("server_error", "list_messages", after=1, times=10)
    assert inbox.poll().problems
    assert len(saved_ids(kb)) == 50
    inbox.poll()
    assert saved_ids(kb) == wanted_ids(chat)
    assert "start_time" not in fake.calls_to("list_messages")[-1].query


def test_a_quiet_poll_costs_one_call_even_after_a_burst(inbox, fake, chat):
    for number in range(120):
        chat.text(str(number))
        fake.clock.advance(0.5)
    for _ in range(3):
        used = fake.quota.used
        inbox.poll(Depth.ROUTINE, jobs=())
        fake.clock.advance(1000)
    assert fake.quota.used == used + 1


def test_the_starting_date_holds_until_it_is_moved_back(inbox, kb, fake, chat):
    old, new = chat.text("old", at=fake.clock() - 40 * 86400), chat.text("new")
    kb.set(feishu__since="2025-12-20")
    inbox.poll()
    assert saved_ids(kb) == [new.id]
    kb.set(feishu__since="")
    assert inbox.saved(old)


def test_what_a_later_starting_date_skipped_is_read_when_it_is_moved_back(inbox, kb, fake, chat):
    inbox.saved(chat.text("first"))
    skipped = chat.text("skipped")
    fake.clock.advance(20 * 86400)
    kb.set(feishu__since="2026-01-10")
    inbox.saved(chat.text("last"))
    assert not inbox.note(skipped)
    kb.set(feishu__since="")
    assert inbox.saved(skipped)


def test_one_broken_chat_does_not_block_another(inbox, kb, fake, chat):
    kb.set(feishu__chats=[fake.elsewhere.id, chat.id])
    message = chat.text("hello")
    (problem,) = inbox.poll().problems
    assert problem.startswith(f"{fake.elsewhere.id}: The bot is not in this group")
    assert inbox.note(message)


@both_quirks
@pytest.mark.parametrize("topics", [False, True])
def test_later_replies_in_a_thread_are_found(inbox, kb, fake, topics):
    chat = fake.group(topics=topics)
    kb.set(feishu__chats=[chat.id])
    root = chat.text("话题")
    for words in ("first", "second", "third"):
        inbox.poll(Depth.ROUTINE)
        fake.clock.advance(3600)
        reply = chat.text(words, thread=root)
    inbox.poll(Depth.ROUTINE)
    assert saved_ids(kb) == wanted_ids(chat)
    assert linked_files(kb, inbox.note(reply)) == [kb.vault / inbox.note(root).path]


def test_an_edit_updates_the_note_and_a_recall_leaves_it(inbox, kb, fake, chat):
    message, never_seen = chat.text("初稿"), chat.text("oops")
    never_seen.recall()
    inbox.poll()
    fake.clock.advance(3600)
    message.edit("定稿 #好")
    note = inbox.saved(message)
    assert (note.title, note.body, note.tags) == ("定稿 #好", "定稿 #好", ["好"])
    assert inbox.poll().news == []
    message.recall()
    inbox.poll()
    assert [each.text for each in kb.notes()] == [note.text]


def test_an_edit_never_overwrites_the_users_words(inbox, kb, chat):
    message = chat.post("初稿")
    note = inbox.saved(message)
    kb.write(note.path, note.text + "\n我的想法\n")
    message.edit({"content": [[{"tag": "text", "text": "定稿"}, {"tag": "img", "image_key": Image()}]]})
    assert inbox.saved(message).body == "初稿\n\n我的想法"
    (sibling,) = [each for each in kb.notes() if not each.id]
    assert sibling.body.startswith("定稿\n\n![](../attachments/")
    assert inbox.poll().news == []


def test_an_edit_that_adds_a_one_time_link_makes_both_versions_private(inbox, kb, chat, site):
    note = inbox.saved(message := chat.text("初稿"))
    kb.write(note.path, note.text + "\n我的想法\n")
    message.edit(f"{site.base}/reset?token=Zx81kq0Pw7")
    inbox.poll()
    assert [each.is_private for each in kb.notes()] == [True, True]


def test_a_download_that_may_pass_is_retried_though_another_was_refused(inbox, fake, chat):
    chat.post("两张", Image(), Image())
    fake.faults.add("server_error", "download", times=5)
    fake.faults.add(ApiError(424242), "download")
    inbox.poll()
    assert len(fake.calls_to("download")) == 6
    assert [job.state for job in inbox.app.ledger.problems()] == ["queued"]


def test_a_bundle_is_read_even_if_the_full_form_is_refused(inbox, fake, chat):
    bundle = chat.forward(fake.elsewhere.text("内层"))
    fake.faults.add(ApiError(99992402), "get_message")
    assert "内层" in inbox.saved(bundle).body
    assert fake.calls_to("get_message")[-1].query == {"with_sender_name": "true"}


def test_the_note_comes_first_and_a_failed_download_is_retried(inbox, kb, fake, chat):
    image, file = Image(), File("报告 [终].bin", b"\0bytes")
    message = chat.post("看图", image, Image(too_large=True), files=[file])
    fake.faults.add("server_error", "download", times=5)
    note = inbox.saved(message)
    assert note.body.count(UNFINISHED) == 1 and "too large" in note.body
    (job,) = inbox.app.ledger.problems()
    assert (job.kind, job.state) == (job_kinds.DOWNLOAD.name, "queued")
    resume_jobs(inbox.app, on_request=True)
    note = inbox.saved(message)
    assert [each.read_bytes() for each in linked_files(kb, note)] == [image.data, file.data]
    assert note.is_untouched
    assert sum(call.counted for call in fake.calls_to("download")) == 2


def test_an_attached_files_text_joins_the_note(inbox, chat):
    message = chat.file(File("纪要.txt", "会议决定采用混合检索".encode()))
    inbox.poll(jobs=(*INBOX_JOBS, ATTACHED_TEXT))
    assert "会议决定采用混合检索" in inbox.note(message).body


def test_keywords_come_from_a_files_text_and_not_from_its_placeholder(inbox, chat):
    picture = chat.image()
    plain, edited = (chat.file(File("a.txt", b"The platypus lays eggs.")) for _ in range(2))
    inbox.poll()
    assert [inbox.note(each).items("keywords") for each in (picture, plain)] == [[], []]
    inbox.app.vault.edit(inbox.note(edited).path, lambda _: Edit({"keywords": ["mine"]}))
    inbox.work([ATTACHED_TEXT])
    assert "platypus" in inbox.note(plain).items("keywords")
    assert inbox.note(edited).items("keywords") == ["mine"]


@pytest.mark.parametrize("is_private", [False, True])
def test_a_public_articles_title_replaces_its_address_in_unedited_messages(inbox, kb, chat, is_private):
    plain, edited = chat.text(url := "http://news.example/_a"), chat.text(f"读一读 {url}")
    inbox.poll()
    kb.write(inbox.note(edited).path, inbox.note(edited).text + "\n我的想法\n")
    page = stored_pages.StoredPage(
        url, "text/html; charset=utf-8", article("文章[甲]").encode(), is_private, False
    )
    pending = inbox.app.vault.find(link_id(url))
    articles.write_article(inbox.app, pending, page, extract(page.body, url, page.content_type), {})
    assert ("[Saved: news.example" if is_private else r"[Saved: 文章\[甲\]](") in inbox.note(plain).body
    assert inbox.note(plain).is_untouched and "[Saved: news.example" in inbox.note(edited).body


def test_a_bundle_that_cannot_be_read_yet_has_a_note_and_is_filled_in(inbox, kb, fake, chat):
    source, image = fake.elsewhere, Image()
    inner = source.forward(source.text("内层"))
    bundle = chat.forward(source.text("外层", sender=User("小红")), inner, source.image(image))
    fake.faults.add("bad_gateway", "get_message", times=10)
    assert "not read yet" in inbox.saved(bundle).body
    resume_jobs(inbox.app, on_request=True)
    note = inbox.saved(bundle)
    assert re.search(r"\*\*小红 · .*\n> 外层\n.*\n> > 内层\n.*\n> !\[\]", note.body, re.DOTALL)
    assert [each.read_bytes() for each in linked_files(kb, note)] == [image.data]


def test_a_link_becomes_an_article_and_the_two_link_to_each_other(inbox, kb, chat, site):
    kb.set(capture__trusted_hosts=["127.0.0.1"], feishu__user_id=ME.open_id)
    url = site.serve("/a", article("混合检索"))
    first, second = chat.text(f"值得一读 {url} #检索"), chat.text(f"同意 {url}", sender=User("小红"))
    inbox.poll(jobs=WITH_PAGES)
    page, notes = inbox.app.vault.find(link_id(url)), [inbox.note(first), inbox.note(second)]
    assert (page.title, page.status, page.tags) == ("混合检索", "", ["检索"])
    assert page.get("remark") == "值得一读\n同意"
    assert [note.get("via") for note in (page, *notes)] == ["feishu-self", "feishu-self", "feishu"]
    assert page.items("links") == [note.id for note in notes]
    # As Obsidian reads it: unquoted, the brackets would be nested lists and no link.
    assert yaml.safe_load(page.front.text)["shared_in"] == [
        f"[[{(kb.vault / note.path).stem}]]" for note in notes
    ]
    assert [linked_files(kb, note) for note in notes] == [[kb.vault / page.path]] * 2


def test_the_links_hold_if_the_article_is_renamed_after_a_crash(inbox, kb, chat, site, monkeypatch):
    def create_and_die(note_id, kind, *rest):
        note = create(note_id, kind, *rest)
        if kind == "feishu_message":
            raise PassingError("killed")
        return note

    kb.set(capture__trusted_hosts=["127.0.0.1"])
    message, create = chat.text(url := site.serve("/a", article("混合检索"))), inbox.app.vault.create
    monkeypatch.setattr(inbox.app.vault, "create", create_and_die)
    inbox.poll(jobs=WITH_PAGES)
    page, note = inbox.app.vault.find(link_id(url)), inbox.note(message)
    assert "混合检索" in page.path and linked_files(kb, note) == [kb.vault / page.path]
    assert page.items("shared_in") == [f"[[{(kb.vault / note.path).stem}]]"]


def test_private_and_one_time_links_are_kept_but_not_fetched(inbox, kb, chat, site):
    private, secret = site.serve("/a", article("内网")), f"{site.base}/reset?token=Zx81kq0Pw7"
    first = chat.text(private)
    inbox.poll(jobs=WITH_PAGES)
    assert [(job.key, job.code) for job in inbox.app.ledger.problems()] == [(link_id(private), "private")]
    kb.set(capture__trusted_hosts=["127.0.0.1"])
    second = chat.text(secret)
    inbox.poll(jobs=WITH_PAGES)
    assert site.requests == [] and len(kb.notes()) == 3
    assert private in inbox.note(first).body and secret in inbox.note(second).body
    assert inbox.note(second).is_private


def test_losing_the_ledger_doubles_nothing_and_deleted_notes_stay_deleted(inbox, kb, fake, chat, site):
    url = site.serve("/a", article("混合检索"))
    kept, deleted, waiting = chat.text(url), chat.text("删掉"), chat.image()
    inbox.poll(jobs=job_kinds.SAVING)
    for note in (inbox.note(deleted), inbox.app.vault.find(link_id(url))):
        (kb.vault / note.path).unlink()
    kept.edit(f"改了 {url}")
    deleted.edit("还是删掉")
    lose_ledger(kb)
    inbox.poll()
    assert sorted(note.get("message_id") for note in kb.notes()) == sorted([kept.id, waiting.id])
    assert inbox.note(waiting).body.startswith("![](")
    chat.text(url)
    inbox.poll()
    assert inbox.app.vault.find(link_id(url))


def test_the_notes_alone_are_enough_to_know_what_was_seen(inbox, kb, chat):
    note = inbox.saved(chat.text("moved"))
    kb.write("mine/renamed.md", note.text)
    (kb.vault / note.path).unlink()
    lose_ledger(kb)
    shutil.rmtree(kb.vault / ".kbtray" / "saved")
    shutil.rmtree(inbox.app.vault.cache_folder)
    kb.run("feishu", "poll")
    assert [each.path for each in kb.notes()] == ["mine/renamed.md"]


def test_messages_wait_in_the_ledger_while_the_vault_is_away(inbox, kb, chat):
    inbox.saved(chat.text("before"))
    kb.vault.rename(away := kb.vault.with_name("unplugged"))
    chat.text("meanwhile")
    inbox.poll()
    away.rename(kb.vault)
    resume_jobs(inbox.app, on_request=True)
    inbox.work()
    assert saved_ids(kb) == wanted_ids(chat)


@both_quirks
def test_new_messages_get_one_reaction_and_history_none(inbox, kb, fake, chat):
    fake.scopes |= WRITE_SCOPES
    kb.set(feishu__reaction="DONE")
    old = chat.text("old")
    inbox.poll()
    new, recalled = chat.text("new"), chat.text("recalled")
    fake.faults.add(ApiError(230110), "react", after=1)
    inbox.poll()
    inbox.poll()
    assert (old.reactions, new.reactions, recalled.reactions) == ([], ["DONE"], [])
    assert inbox.app.ledger.problems() == []


def test_a_link_that_another_clipper_saved_is_neither_saved_again_nor_named(inbox, kb, chat):
    file = kb.write("Clippings/My secret.md", text := "---\nsource: https://example.com/a\n---\nbody")
    message = chat.text("https://example.com/a 值得一读")
    assert inbox.poll().problems == []
    note = inbox.note(message)
    assert "值得一读" in note.body and "secret" not in note.text and not note.items("links")
    assert (file.read_text(), len(kb.notes())) == (text, 2)
