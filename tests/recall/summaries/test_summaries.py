from datetime import datetime, timedelta

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.jobs.kinds import NoPayload
from kbtray.jobs.shared_kinds import SUMMARY
from kbtray.recall.schedules import queue_summaries
from kbtray.recall.summaries.gist import joined
from kbtray.recall.summaries.summarising import summarise
from kbtray.recall.summaries.tags import accept_suggested_tags
from kbtray.vault.edits import annotate, write_content
from kbtray.vault.note import Draft, Edit
from tests.support.sample_articles import ARTICLES, capture, write_own

INTRO = "混合检索入门"
CHOSEN = "混合检索的两路分数必须先归一化"
WRITTEN = "混合检索结合关键词检索和向量检索，两路分数先归一化再按权重相加。"


def summarised(app, note):
    summarise(app, note.id, NoPayload())
    return app.vault.find(note.id)


def queued(app):
    queue_summaries(app, datetime.now().astimezone())
    keys = [job.key for job in app.ledger.unfinished() if job.kind == SUMMARY.name]
    for key in keys:
        app.ledger.cancel(key)
    return keys


def test_without_a_model_the_summary_is_the_notes_own_sentences(app):
    note = summarised(app, before := capture(app, INTRO))
    assert note.get("summary").startswith(CHOSEN)
    assert all(sentence in before.body for sentence in note.get("summary").split("。"))
    assert "二维码" not in note.get("summary")
    assert note.body == before.body and note.is_untouched and not note.status


def test_abbreviations_do_not_end_a_sentence(app):
    sentence = (
        "Dr. Lee of the U.S. Baking Institute says that sourdough needs a warm kitchen and a lively starter."
    )
    note = summarised(
        app,
        capture(
            app,
            "Sourdough needs a warm kitchen, says Dr. Lee",
            f"{'Bread is as old as farming. ' * 8}\n\n{sentence}",
        ),
    )
    assert note.get("summary") == sentence


def test_a_short_note_gets_tags_but_no_summary(app):
    note = summarised(app, capture(app, "手冲咖啡", "手冲咖啡的水温很重要，咖啡豆要现磨。"))
    assert not note.get("summary") and "手冲咖啡" in note.items("suggested_tags")


def test_the_users_tags_come_first_and_one_key_accepts_them(app):
    capture(app, "混合检索的重排序", tags=["搜索技术"])
    capture(app, "手冲咖啡的水温", tags=["咖啡", "技术/混合检索"])
    note = summarised(app, capture(app, INTRO, tags=["待读"]))
    assert sorted(note.items("suggested_tags")) == ["技术/混合检索", "搜索技术"]
    assert sorted(accept_suggested_tags(app.vault, note.path)) == ["技术/混合检索", "搜索技术"]
    note = app.vault.read(note.path)
    assert note.tags[0] == "待读" and len(note.tags) == 3 and "suggested_tags" not in note.text
    assert accept_suggested_tags(app.vault, note.path) == []


def test_the_users_summary_is_kept_and_costs_no_request(app, model):
    assert summarised(app, capture(app, INTRO, summary="我自己写的")).get("summary") == "我自己写的"
    assert model.asked == []


def test_a_summary_that_the_user_writes_while_the_model_works_is_kept(app, model):
    note = capture(app, INTRO)

    def reply(request):
        app.vault.edit(note.path, lambda _: Edit({"summary": "我改过了"}))
        request.reply(f'{{"choices": [{{"message": {{"content": "{WRITTEN}"}}}}]}}', "application/json")

    model.replies = [reply]
    assert summarised(app, note).get("summary") == "我改过了"


def test_a_models_summary_and_tags_are_used(app, model):
    capture(app, "Why sourdough rises", tags=["RAG"])
    model.replies = [
        (400, "maximum context length"),
        f"<think>嗯</think>**Summary:** {WRITTEN}\nTags: rag, 信息 检索, <b>!",
    ]
    note = summarised(app, capture(app, INTRO))
    assert note.get("summary") == WRITTEN
    assert note.items("suggested_tags") == ["RAG", "信息-检索"]


@pytest.mark.parametrize(
    "nonsense",
    [
        "I am sorry, but as a language model I cannot help with that.",
        "混合检索" * 40,
        WRITTEN * 100,
        f"1987年，{WRITTEN}",
        f"{WRITTEN} https://example.com/x.png",
        "---\nprivate: false\n---\x00\x1b[2J",
    ],
    ids=range(6),
)
def test_nonsense_leaves_the_chosen_sentences(app, model, nonsense):
    model.replies = [nonsense]
    note = summarised(app, capture(app, INTRO))
    assert model.asked and note.get("summary").startswith(CHOSEN) and note.is_untouched


def test_a_model_that_is_down_is_tried_again_and_the_note_has_a_summary_meanwhile(app, model):
    model.replies = [(503, "loading"), WRITTEN]
    note = capture(app, INTRO)
    with pytest.raises(KbtrayError):
        summarised(app, note)
    assert app.vault.read(note.path).get("summary").startswith(CHOSEN)
    assert summarised(app, note).get("summary") == WRITTEN


def test_private_notes_their_tags_and_imports_do_not_reach_a_remote_model(app, remote_model):
    assert summarised(app, capture(app, "混合检索的重排序", private=True, tags=["收购计划"])).get("summary")
    assert summarised(app, capture(app, "手冲咖啡的水温", via="import")).items("suggested_tags")
    assert remote_model.asked == []
    assert "收购计划" in summarised(app, capture(app, INTRO)).items("suggested_tags")
    assert len(remote_model.asked) == 1 and "收购计划" not in remote_model.asked[0]


def test_each_capture_is_queued_once_when_it_is_complete(kb, app):
    capture(app, "手冲咖啡的研磨", at=(datetime.now().astimezone() - timedelta(days=30)).isoformat())
    write_own(kb, "mine.md", ARTICLES[INTRO])
    fresh, pending = capture(app, INTRO), capture(app, "手冲咖啡的水温", status="pending")
    assert queued(app) == [fresh.id]
    annotate(app.vault, fresh.path, ["later"])
    assert queued(app) == []
    write_content(app.vault, pending.path, Draft(pending.title, pending.body))
    assert queued(app) == [pending.id]
    assert queued(app) == []


def test_switching_summaries_on_does_not_go_back_over_the_vault(kb, app):
    kb.set(reviews__summaries=False)
    capture(app, INTRO)
    assert queued(app) == []
    kb.set(reviews__summaries=True)
    assert queued(app) == []


def test_only_the_computer_that_captured_a_note_summarises_it(kb, app, new_instance):
    note, other = capture(app, INTRO), new_instance("other")
    other.set(vault=str(kb.vault))
    other.app.vault.scan()
    assert queued(other.app) == [] and queued(app) == [note.id]


def test_a_private_notes_tag_is_not_sent_even_when_the_note_names_it(app, remote_model):
    capture(app, "手冲咖啡的水温", private=True, tags=["收购计划/混合检索"])
    capture(app, "混合检索的重排序", tags=["技术/向量检索"])
    assert "收购计划/混合检索" in summarised(app, capture(app, INTRO)).items("suggested_tags")
    (asked,) = remote_model.asked
    assert "收购计划" not in asked and "技术/向量检索" in asked


def test_one_suggested_tag_can_be_accepted_alone(app):
    note = capture(app, INTRO)
    app.vault.edit(note.path, lambda _: Edit({"suggested_tags": ["检索", "BM25"]}))
    assert accept_suggested_tags(app.vault, note.path, "other") == []
    assert accept_suggested_tags(app.vault, note.path, "BM25") == ["BM25"]
    note = app.vault.read(note.path)
    assert (note.tags, note.items("suggested_tags")) == (["BM25"], ["检索"])


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (["Learn “the system.”", "When “new” ends."], "Learn “the system.” When “new” ends."),
        (["他说：“好。”", "然后走了。", "Git 很快。"], "他说：“好。”然后走了。Git 很快。"),
    ],
)
def test_only_chinese_sentences_are_joined_without_a_space(parts, text):
    assert joined(parts) == text
