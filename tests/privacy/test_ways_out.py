"""A marked word is planted by every way in, and looked for at every way out. An ordinary one must arrive."""

import json
import time
from contextlib import closing, suppress
from datetime import datetime

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.clips import save_clip
from kbtray.capture.files.drop_folder import folder_of
from kbtray.capture.intake import save_link
from kbtray.core.errors import KbtrayError, WaitError
from kbtray.engine.job_waiter import JobWaiter
from kbtray.jobs.kinds import NoPayload
from kbtray.mcp.tools import Tools
from kbtray.recall.answers import answering
from kbtray.recall.digests.writing import Digest
from kbtray.recall.summaries.summarising import summarise
from kbtray.vault.identity import random_id
from kbtray.vault.note import Draft
from tests.support.extension_host import Connection
from tests.support.fake_feishu import ME, Clock, FakeFeishu, File
from tests.support.fake_feishu.bitable import WRITE, Bitable
from tests.support.fake_model import FakeModel
from tests.support.feishu_bitable import SyncedVault
from tests.support.feishu_inbox import Inbox
from tests.support.instance import wait_for
from tests.support.site import PARAGRAPH, article

MARK, ORDINARY = "zanzibarq", "quinceword"
TOKEN = "Zk8fQ2mXw7Lp0aB4cD9eR1tY"
PAGE = article(f"{MARK} 混合检索", f"{MARK} 是混合检索的机密。")
TEXT = f"{MARK} 混合检索的机密。{PARAGRAPH * 3}"
DIARY = f"---\nprivate: true\n---\n{TEXT}"


class Home:
    """One kbtray with a remote model, an assistant, a Bitable and two chats, and every `send_*` setting off."""

    def __init__(self, kb, web, fake, model, folder):
        self.kb, self.app, self.web, self.fake, self.model, self.folder = kb, kb.app, web, fake, model, folder
        self.chat = fake.group()
        self.library, self.inbox = SyncedVault(kb, fake, Bitable(fake)), Inbox(kb, fake, self.chat)
        self.direct = fake.direct()
        kb.set(
            llm__base_url=model.base_url,
            llm__model="large-cloud",
            capture__trusted_hosts=["wiki.corp.example"],
        )

    def capture(self, url, via="tray", **details):
        return self.finished(save_link(self.app, Capture(via, url, **details)).id)

    def finished(self, note_id):
        JobWaiter(self.app).finish([note_id])
        return self.app.vault.find(note_id)

    def public(self, name, **details):
        return self.capture(
            self.web.serve(f"http://news.example/{name}", article(f"混合检索 {name}")), **details
        )

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def imported(self, url, *options):
        self.kb.run("import", self.file("a.csv", f"url,title,note\n{url},{MARK},{MARK}"), *options)

    def message(self, text):
        note = self.inbox.saved(self.chat.text(text))
        JobWaiter(self.app).finish(note.items("links"))
        return self.app.vault.find(note.id)

    def replies_on_the_phone(self):
        """Ask for every note, and then send each note's link again, for the bot to say what it has saved."""
        self.kb.set(feishu__replies=True, feishu__user_id=ME.open_id, feishu__direct_chats=[self.direct.id])
        links = {note.source for note in self.kb.notes() if note.source}
        queries = (MARK, ORDINARY, "混合检索", "混合检索的机密", "is:private", "type:note", "type:digest")
        queries += ("status:failed", "status:pending", "status:review", "has:highlights", "is:unread")
        for words in (*(f"?{query}" for query in queries), *sorted(links)):
            self.inbox.hear(self.direct.text(words))
        self.fake.clock.advance(60)
        self.inbox.work_ahead()
        replies = bot_messages(self.direct)
        assert len(replies) == len(queries) + len(links)
        return replies

    def everything_that_leaves(self):
        app, now = self.app, datetime.now().astimezone()
        self.kb.run("index")
        searcher, tools, to_assistant = app.indexer.searcher, Tools(app), []
        for note in self.kb.notes():
            with suppress(WaitError):
                summarise(app, note.id, NoPayload())
        for question in ("混合检索是什么", "混合检索的机密"):
            answering.ask(app, searcher, question)
        for kind, subject in (("weekly", ""), ("brief", "混合检索"), ("points", "混合检索")):
            (digest := Digest(app, searcher, kind, subject, now)).write()
            job = digest.sending(kind)
            assert not app.attempt(job).error
        for note in self.kb.notes():
            for tool in (tools.read, tools.related):
                with suppress(KbtrayError):
                    to_assistant.append(tool(note.path))
        queries = (MARK, "混合检索", "status:failed", "status:pending", "status:review")
        queries += ("", "is:private", "is:unread", "has:highlights", "type:note", "type:digest")
        to_assistant += [tools.recent(1, offset, after="2020") for offset in range(3)]
        to_assistant += [tools.recent(50), *(tools.search(query, 50) for query in queries)]
        self.library.make_table()
        ways = {"model": self.model.bodies, "assistant": to_assistant, "bitable": self.library.table.rows()}
        ways |= {"chat": bot_messages(self.chat), "replies": self.replies_on_the_phone()}
        return {way: json.dumps(sent, default=str).lower() for way, sent in ways.items()}


def bot_messages(chat):
    return [each.content for each in chat.messages if each.sender.sender_type == "app"]


@pytest.fixture
def home(kb, web, monkeypatch, tmp_path):
    with FakeFeishu(clock=Clock()) as fake, FakeModel() as model:
        fake.scopes |= {*WRITE, "im:message:send_as_bot"}
        monkeypatch.setenv("KBTRAY_FEISHU_APP_SECRET", fake.app_secret)
        home = Home(kb, web, fake, model, tmp_path)
        home.capture(web.serve("http://news.example/open", article(f"{ORDINARY} 混合检索", ORDINARY)))
        yield home


def plant_links(home):
    web = home.web
    home.capture(web.serve("http://wiki.corp.example/a", PAGE))
    home.capture(f"http://wiki.corp.example/{MARK}", title=MARK, remark=MARK)  # it answers 404
    home.capture(web.serve("http://nas.lan/a", PAGE), "cli")
    home.capture(f"http://10.1.2.3/{MARK}", "feishu")  # it is refused
    home.capture(web.serve("http://drive.example/file/a1", PAGE) + f"#{TOKEN}{TOKEN}")
    secret = web.serve(f"http://clinic.example/results?token={TOKEN}", PAGE)
    for via in ("cli", "feishu-self"):
        home.capture(web.redirect(f"http://click.mail.example/{via}/{MARK}", secret), via)
    home.capture(
        web.serve(f"http://safe.example/?url=http%3A%2F%2Fa.example%2F%3Flogin_token%3D{TOKEN}", PAGE)
    )
    home.kb.run("add", "--private", web.serve("http://news.example/asked", PAGE))
    home.kb.run("add", "--private", home.public("known").source, "--note", MARK)


def plant_browser_pages(home):
    home.kb.set(sources__extension=True)
    with closing(Connection(home.kb)) as host:
        host.save("http://members.example/a", PAGE)
        host.save(home.public("teaser").source, PAGE + TEXT)
        host.ask("save_selection", url="http://members.example/b", text=TEXT)
        host.ask("highlight", url=home.public("quoted").source, text=TEXT, has_sent_page=True)


def plant_imports(home):
    home.imported(f"http://app.example/reset?token={TOKEN}{MARK}")
    home.imported(f"http://app.example/a?access_token={TOKEN}")
    home.imported(f"http://wiki.corp.example/{MARK}", "--no-wait")
    home.imported(f"http://192.168.1.20/{MARK}", "--no-wait")
    listed = home.web.serve("http://news.example/listed", article("混合检索 listed"))
    home.kb.run("import", home.file("a.md", f"---\nprivate: true\n---\n- {MARK} {listed}"))


def plant_texts_and_files(home):
    kb = home.kb
    kb.run("add", "-", stdin=DIARY)
    kb.run("add", "-", stdin=f"\n{DIARY}!".replace("\n", "\r\n"))
    for slip in ("---\nprivate:true\n---", "---\ntitle: a: b\nPrivate: yes # mine\n..."):
        kb.run("add", "-", stdin=f"{slip}\n{TEXT}")
    for html in ('<div style="font-family: monospace">---</div>', f"<hr><h2>private: true</h2><p>{TEXT}</p>"):
        save_clip(home.app, Capture("tray"), text=DIARY, html=html, source_url="", image_png=b"", files=[])
    kb.run("add", f"{TEXT} http://app.example/reset?token={TOKEN}")
    kb.run("add", "--private", f"{TEXT} typed")
    kb.run("add", home.file(f"{MARK}.txt", TEXT), home.file("b.md", f"# {MARK}\n{TEXT}"))
    home.capture(home.web.serve("http://news.example/diary.txt", DIARY, "text/plain"))
    for source in ("http://wiki.corp.example/b", "https://team.feishu.cn/docx/abc"):
        clip = {"text": f"{TEXT} {source}", "html": "", "source_url": source, "image_png": b"", "files": []}
        save_clip(home.app, Capture("tray"), **clip)
    kb.write("mine.md", f"# {MARK}\n{TEXT}")
    (dropped := folder_of(home.app)).mkdir()
    (dropped / "c.txt").write_text(f"{TEXT} dropped")
    kb.set(sources__drop_folder=True, reviews__summaries=False)
    daemon = kb.start_daemon()
    wait_for(lambda: any(note.get("file") == "c.txt" for note in kb.notes("")))
    daemon.terminate()
    daemon.wait()


def plant_messages(home):
    shared = home.web.serve("http://news.example/shared", article("混合检索 shared"))
    home.message(f"{TEXT} #{MARK} {shared} http://app.example/verify?token={TOKEN}")
    home.message(f"{MARK} {home.public('known').source} http://wiki.corp.example/{MARK}")
    parent = home.chat.text(f"{TEXT} {home.public('later').source}")
    later = home.inbox.saved(parent)
    home.inbox.saved(home.chat.text(f"混合检索 {PARAGRAPH * 3}", reply_to=parent))
    home.kb.run("edit", later.id, "--private")
    deleted = home.message(f"{MARK} {home.public('outlasting').source}")
    home.kb.run("edit", deleted.id, "--private")
    (home.kb.vault / deleted.path).unlink()
    home.message(f"【市一医院】您的{MARK}检测结果已出，点击链接查看 http://clinic.example/r/1")
    attached = home.inbox.saved(home.chat.file(File(name="diary.md", data=DIARY.encode())))
    home.finished(attached.id)


def plant_links_between_notes(home):
    private = home.capture(home.web.serve("http://wiki.corp.example/a", PAGE))
    name = private.path.rpartition("/")[2]
    links = [
        f"[[{name.removesuffix('.md')}]]",
        f"![[{private.title}#{MARK}|{MARK}]]",
        f"[{MARK}]({name}#heading)",
        f'[{MARK}](<../{private.path}> "{MARK}")',
        f"[{MARK}][1]\n\n[1]: {name}",
        f'<a href="{name}">{MARK}</a>',
    ]
    for number, link in enumerate(links):
        note = home.public(f"linking-{number}")
        home.kb.write(note.path, note.text.replace("第0节。", f"混合检索的机密见 {link}\n\n"))
    home.public("remarked", remark=f"see {links[0]}")
    for words in ("", "What we settled on Monday, after the long meeting about "):  # a title is cut short
        home.kb.run("add", f"{words}[[{private.title}]]\n混合检索 {PARAGRAPH * 3}")
    home.kb.set(search__excluded_folders=["Diary"])
    home.kb.write(f"Diary/{MARK}.md", "Mine.")
    home.public("excluded", remark=f"see [[{MARK}]]")


def plant_marks_that_come_later(home):
    web, kb = home.web, home.kb
    note = home.capture(web.serve("http://news.example/later", PAGE))
    kb.write(note.path, f"{note.text}\nMy own line.\n")
    web.serve(note.source, PAGE.replace("第3节", "第4节"))
    kb.run("refetch", note.id)
    Digest(home.app, home.app.indexer.searcher, "points", MARK, datetime.now().astimezone()).write()
    kb.run("edit", note.id, "--private")
    home.capture(web.serve("http://hr.example/a", PAGE))
    kb.set(capture__trusted_hosts=["hr.example"], mcp__send_own_files=True, bitable__send_own_files=True)
    home.capture(web.redirect("http://bit.ly/a", home.public("twin").source), remark=MARK, is_private=True)
    kb.run("edit", home.public("code").id, "--note", f"http://app.example/reset?token={TOKEN}")
    home.model.bodies.clear()


def plant_highlights(home):
    private = home.capture(home.web.serve("http://wiki.corp.example/a", PAGE))
    home.kb.write(private.path, f"{private.text}\n=={MARK} 混合检索==^[{MARK}]\n")
    home.kb.write("mine.md", f"---\ntags: [{MARK}]\nsummary: {MARK}\n---\n=={MARK} 混合检索==^[{MARK}]")
    link = f"[[{private.title}]]"
    for number, marked in enumerate([f"==混合检索见 {link}==", f"==混合检索==^[见 {link}]"]):
        note = home.public(f"marked-{number}")
        home.kb.write(note.path, note.text.replace("第0节。", f"{marked}\n\n"))


def plant_notes_older_than_their_marks(home):
    redirected = home.capture(home.web.serve("http://news.example/old", PAGE))
    with_address = redirected.text.replace("\ntype:", "\nurls: [http://wiki.corp.example/old]\ntype:")
    home.kb.write(redirected.path, with_address)
    home.app.vault.create(random_id(), "text", Draft("混合检索", DIARY), datetime.now().astimezone())
    home.model.bodies.clear()


@pytest.mark.parametrize(
    "plant",
    [
        plant_links,
        plant_browser_pages,
        plant_imports,
        plant_texts_and_files,
        plant_messages,
        plant_links_between_notes,
        plant_marks_that_come_later,
        plant_highlights,
        plant_notes_older_than_their_marks,
    ],
)
def test_no_marked_word_arrives(home, plant):
    plant(home)
    assert MARK in "".join(note.text for note in home.kb.notes())
    sent = home.everything_that_leaves()
    assert [way for way, text in sent.items() if MARK in text or TOKEN.lower() in text] == []
    assert [way for way, text in sent.items() if ORDINARY not in text] == []


def test_the_allowances_let_the_marked_words_through(home):
    """Or the test above could be looking in the wrong places."""
    home.capture(home.web.serve("http://wiki.corp.example/a", PAGE))
    home.kb.set(**{f"{section}__send_private": True for section in ("llm", "mcp", "bitable", "reviews")})
    assert [way for way, text in home.everything_that_leaves().items() if MARK not in text] == []


def test_an_assistant_gets_a_pages_code_as_it_was_written(home):
    home.kb.write("event.md", "Mine.")
    code = "<pre><code>handlers[type](event); print('&lt;%s&gt;')</code></pre></article>"
    note = home.capture(
        home.web.serve("http://news.example/code", article("Code").replace("</article>", code))
    )
    assert "handlers[type](event); print('<%s>')" in Tools(home.app).read(note.path)["text"]


def test_a_secret_redirect_is_not_followed_unasked(home):
    secret = home.web.serve(f"http://clinic.example/results?token={TOKEN}", PAGE)
    note = home.capture(home.web.redirect("http://click.mail.example/1", secret), "clipboard")
    assert (note.status, note.is_private, secret in home.web.paths) == ("failed", True, False)
    assert not home.kb.files_holding(TOKEN)


def test_a_copied_link_waits_for_its_undo_before_a_remote_model_reads_it(home, monkeypatch):
    app, searcher = home.app, home.app.indexer.searcher
    note = home.capture(home.web.serve("http://news.example/copied", PAGE), "clipboard")
    with suppress(WaitError):
        summarise(app, note.id, NoPayload())
    answering.ask(app, searcher, "混合检索的机密")
    assert app.vault.find(note.id).get("suggested_tags") and MARK not in "".join(home.model.asked)
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    summarise(app, note.id, NoPayload())
    assert MARK in home.model.asked[-1]


def test_a_review_that_is_waiting_is_not_sent_once_a_note_in_it_is_private(home):
    app = home.app
    job = Digest(app, app.indexer.searcher, "weekly", "", datetime.now().astimezone()).sending("key")
    home.kb.run("edit", home.kb.notes()[0].id, "--private")
    assert "private" in app.attempt(job).error
    assert home.chat.messages == []


def test_a_row_leaves_the_table_when_the_message_that_gave_its_remark_is_marked(home):
    message = home.message(f"{MARK} {home.public('a').source}")
    home.library.make_table()
    assert json.dumps(home.library.table.rows()).count(MARK) >= 2
    home.kb.run("edit", message.id, "--private")
    home.library.sync()
    assert MARK not in json.dumps(home.library.table.rows())


@pytest.mark.parametrize("lifted", ["private: false\n", ""])
def test_a_mark_that_the_user_has_lifted_stays_lifted(home, lifted):
    note = home.capture(home.web.serve("http://wiki.corp.example/a", PAGE))
    home.kb.write(note.path, note.text.replace("private: true\n", lifted))
    home.kb.run("refetch", note.id)
    home.kb.run("add", note.source)
    assert MARK in Tools(home.app).read(note.path)["text"]


def test_an_answer_and_an_assistant_are_told_of_matches_in_review(home):
    for host in ("news.example", "wiki.corp.example"):
        home.capture(home.web.serve(f"http://{host}/flash", "<title>快讯</title><p>鸭嘴兽今天下蛋了。"))
    assert [note["status"] for note in Tools(home.app).search("鸭嘴兽")["notes"]] == ["review"]
    assert "status:review" in home.kb.run("ask", "鸭嘴兽下蛋了吗").stderr


def test_an_assistant_cannot_tell_which_words_the_withheld_notes_have(home):
    home.capture(home.web.serve("http://wiki.corp.example/a", PAGE))
    home.kb.write("mine.md", f"#{MARK} {TEXT}")
    tools = Tools(home.app)
    for form in ("{}", '"{}"', "tag:{}", "is:private {}", "type:note -{}"):
        answer = tools.search(form.format(MARK), limit=1)
        assert answer == tools.search(form.format("absentword"), limit=1)
        assert answer["withheld"] == 2
