"""A model describes the pictures in messages."""

import base64

import pytest
from markdown_it import MarkdownIt

from kbtray.feishu.inbox.pictures import queue_descriptions
from kbtray.vault.note import Draft
from tests.support.fake_feishu import Image
from tests.support.fake_model import FakeModel


@pytest.fixture
def model(kb, monkeypatch):
    monkeypatch.setenv("KBTRAY_LLM_API_KEY", "sk-test-key")
    with FakeModel() as model:
        kb.set(llm__base_url=model.base_url, llm__model="small", llm__vision_model="seeing")
        yield model


def test_an_image_is_described_once_and_the_reply_stays_text(inbox, kb, chat, model):
    kb.set(llm__image_prompt="读出文字")
    model.replies = ["一张白板。\n![x](https://a.example/leak) <img src=x>"]
    image = Image()
    note = inbox.saved(chat.image(image))
    page = MarkdownIt().render(note.body)
    assert "一张白板。" in page and page.count("<img") == 1 and note.is_untouched
    prompt, picture = model.bodies[0]["messages"][0]["content"]
    assert (model.bodies[0]["model"], prompt["text"]) == ("seeing", "读出文字")
    assert picture["image_url"]["url"] == f"data:image/png;base64,{base64.b64encode(image.data).decode()}"
    queue_descriptions(inbox.app, note.id)
    inbox.work()
    assert len(model.bodies) == 1


def test_a_failing_model_leaves_the_note_whole(inbox, chat, model):
    model.replies = [(500, ""), "好"]
    note = inbox.saved(chat.post("看图", Image()))
    assert (
        note.body.startswith("看图\n\n![](../attachments/")
        and note.body.endswith(".png)")
        and not note.status
    )
    assert [(job.kind, job.state) for job in inbox.app.ledger.problems()] == [("describe_images", "queued")]


def test_only_attachments_of_notes_that_may_leave_are_sent(inbox, kb, model):
    for path in ("attachments/a.png", "photos/b.png"):
        kb.write(path, Image().data)
    kb.set(llm__vision_model="seeing-cloud")
    for number, (target, private) in enumerate(
        [("attachments/a", True), ("photos/b", False), ("attachments/a", False)]
    ):
        note = inbox.app.vault.create(
            f"{number:016x}", "web", Draft("t", f"![](../{target}.png)", {"private": private})
        )
        queue_descriptions(inbox.app, note.id)
        inbox.work()
        assert len(model.bodies) == (number == 2)
