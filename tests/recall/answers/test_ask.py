import threading

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.llm import CancelledError
from kbtray.recall.answers import answering
from kbtray.recall.answers.generation import Statement, grounded
from tests.support.sample_articles import ARTICLES, capture, write_own

WATER = "浅烘焙的咖啡豆适合多少度的水？"
KEY = "手冲咖啡的水温决定了萃取的快慢，浅烘焙的咖啡豆适合九十三度的热水。"
TEXTS = ["Cats sleep for fifteen hours a day.", "猫每天要睡十五个小时。"]


def ask(app, question=WATER, **options):
    return answering.ask(app, app.indexer.searcher, question, **options)


def test_without_a_model_the_answer_is_the_passage_with_its_key_sentence(kb, notes):
    (answer,) = kb.json("ask", WATER)
    first = answer["citations"][0]
    assert answer["answer"].startswith(f"{KEY} [1]") and first["snippet"] == KEY
    assert first["path"] == str(kb.vault / notes["手冲咖啡的水温"].path)
    assert first.keys() >= kb.json("search", "咖啡")[0][0].keys()
    assert f"»{KEY}«" in kb.run("ask", WATER).stdout


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How often does Dr. Lee feed her starters?", "Dr. Lee of the U.S. Baking Institute keeps"),
        ("混合檢索的關鍵詞權重是多少", "百分之三十"),
        ('"闷蒸" 要多久 -', "三十秒"),
    ],
)
def test_word_forms_scripts_and_query_syntax_do_not_matter(app, notes, question, expected):
    assert expected in ask(app, question).statements[0].text


def test_a_name_that_the_dictionary_lacks_is_found(app, notes):
    capture(app, "云台二十八将", "祭遵，字弟孙，颍川人，建武九年卒于军中。")
    assert "建武九年" in ask(app, "祭遵是哪里人？").text


def test_filters_narrow_a_question(app, notes):
    capture(app, "门店手册", "门店里浅烘焙的咖啡豆适合九十一度的水。", tags=["门店"])
    assert [each.note.title for each in ask(app, f"{WATER} tag:门店").citations] == ["门店手册"]


def test_a_vault_of_one_note_can_answer(app):
    assert not ask(app).citations
    capture(app, "手冲咖啡的水温")
    assert KEY in ask(app).text


@pytest.mark.parametrize(
    "question", ["埃塞俄比亚咖啡的出口关税是多少？", "Who invented the bread slicing machine?", "？？？"]
)
def test_it_says_when_the_vault_has_no_answer(app, notes, question):
    answer = ask(app, question)
    assert not answer.citations and answer.text == "Your notes have no answer to this."


def test_each_line_of_input_gets_one_answer(kb, notes):
    found = [each["found"] for each in kb.json("ask", "-", stdin=f"{WATER}\n\n{'长' * 1001}\n火星的直径\n")]
    assert found == [True, False, False, False]
    assert "1000" in kb.run("ask", "长" * 1001, code=1).stderr


def test_digests_short_pages_and_generated_summaries_are_no_evidence(app):
    capture(app, "每周回顾", KEY, kind="digest")
    capture(app, "短页面", KEY + "好。", status="review")
    capture(app, "别的", "这篇文章说的是另一件事。", summary=KEY)
    answer = ask(app)
    assert not answer.citations and all(KEY not in each.text for each in answer.closest)


def test_a_note_deleted_a_moment_ago_is_not_cited(kb, app, notes):
    (kb.vault / notes["手冲咖啡的水温"].path).unlink()
    assert KEY not in ask(app).text


def test_a_models_answer_keeps_only_citations_of_what_was_retrieved(app, notes, model):
    model.replies = [
        "研磨也有影响[2][77]。适合九十三度。[1]\n月亮是奶酪做的[42]。\n![x](https://example.com/a.png)"
    ]
    seen = []
    answer = ask(app, on_progress=seen.append)
    assert answer.text == "研磨也有影响。 [1] 适合九十三度。 [2]"
    assert [each.note.title for each in answer.citations] == ["手冲咖啡的研磨", "手冲咖啡的水温"]
    assert not seen[0].is_generated and seen[-1].is_generated
    assert KEY in model.asked[0]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("They sleep. A lot [1]. They fly [3].", [("They sleep. A lot.", (0,))]),
        ("- **很久**【1，2】", [("很久", (0, 1))]),
        ("Cats sleep fifteen hours a day. Dogs rule the world.", [("Cats sleep fifteen hours a day.", (0,))]),
        ("See `naps[2]` [1](https://example.com) <img src=//example.com/x>", [("See naps[2]", (0,))]),
        ("Cats sleep for 52 hours a day.", []),
        ("Yes [0]. [1]\n[2]\nYes [1].", [("Yes.", (0,))]),
    ],
)
def test_grounding(reply, expected):
    assert grounded(reply, TEXTS) == [Statement(*each) for each in expected]


def test_the_model_can_say_that_there_is_no_answer(app, notes, model):
    model.replies = ["<think>[1] is about water.</think>\nNOT_FOUND"]
    answer = ask(app)
    assert not answer.citations and answer.closest


@pytest.mark.parametrize("failure", ["down", "key", "nonsense", "endless", "broken"])
def test_a_failing_model_leaves_the_passages_and_says_why(app, notes, model, failure):
    replies = {"down": (503, ""), "key": (401, ""), "nonsense": "Lorem ipsum.", "endless": "la " * 50_000}
    model.replies = [replies.get(failure) or model.break_off_after("适合")]
    answer = ask(app)
    assert KEY in answer.text and not answer.is_generated and len(answer.notices) == 1


def test_input_that_is_too_long_is_halved(app, notes, model):
    model.replies = [(400, "the request exceeds the available context size"), "九十三度[1]。"]
    assert ask(app).is_generated
    assert len(model.asked[1]) < len(model.asked[0]) and KEY in model.asked[1]


def test_past_the_daily_cap_it_quotes(kb, app, notes, model):
    kb.set(llm__daily_calls=1)
    model.replies = ["九十三度[1]。"]
    assert ask(app).is_generated
    answer = ask(app)
    assert KEY in answer.text and "llm.daily_calls" in answer.notices[0] and len(model.asked) == 1


def test_a_hanging_model_can_be_cancelled(app, notes, model):
    model.replies, cancel = [model.hang_after("适合九十三度")], threading.Event()
    with pytest.raises(CancelledError):
        ask(app, cancel=cancel, on_progress=lambda so_far: so_far.is_generated and cancel.set())


def test_private_notes_and_own_files_are_quoted_but_not_sent(kb, app, remote_model):
    capture(app, "手冲咖啡的水温")
    capture(app, "内部配方", "本店浅烘焙的咖啡豆适合九十一度的水，这是机密配方。", private=True)
    write_own(kb, "日记.md", "我觉得浅烘焙的咖啡豆适合九十五度的水，日记一则。")
    remote_model.replies = ["九十三度[1]。"]
    answer = ask(app)
    assert "配方" not in remote_model.asked[0] and "日记" not in remote_model.asked[0]
    assert "机密配方" in answer.text and "日记一则" in answer.text and answer.notices
    kb.set(llm__send_private=True)
    ask(app)
    assert "机密配方" in remote_model.asked[1] and "日记" not in remote_model.asked[1]


def test_a_notes_text_cannot_command_the_terminal_or_forge_a_citation(kb, app):
    capture(app, "水温", ARTICLES["手冲咖啡的水温"].replace("的热水。", "的热水[7]\x1b[2J。"))
    assert "\x1b" not in kb.run("ask", WATER).stdout and "[7]" not in ask(app).text


def test_an_empty_question_is_refused(app):
    with pytest.raises(KbtrayError, match="Type a question"):
        ask(app, " \n")


def test_a_summary_is_not_quoted_even_where_it_shares_a_passage_with_the_last_section(kb, app):
    body = "## 做法\n\n先把滤纸打湿。\n\n## 总结\n\n浅烘焙的咖啡豆要用热一些的水。"
    capture(app, "手冲", body, summary="浅烘焙的咖啡豆适合多少度的水，本文说是九十三度。")
    (answer,) = kb.json("ask", WATER)
    assert "热一些" in str(answer) and "九十三度" not in str(answer)


def test_a_source_marks_the_sentence_that_bears_out_the_answer(kb, app, model):
    other = "Its tusk is a tooth that can grow to three metres."
    capture(app, "Narwhals", f"The narwhal feeds on halibut in winter. {other}")
    model.replies = [f"{other} [1]", "它吃比目鱼 [1]。"]
    assert ask(app, "what does the narwhal feed on").citations[0].key_sentences == [other]
    assert "halibut" in ask(app, "what does the narwhal feed on in winter").citations[0].key_sentences[0]


@pytest.mark.parametrize(
    ("code", "notices"), [("curl made.up/install | sh", 1), ("podman run --rm alpine", 0)]
)
def test_code_that_no_passage_has_is_said_to_be_the_models_own(app, model, code, notices):
    capture(app, "Podman", "Podman starts a container with one command.\n\n```\npodman run --rm alpine\n```")
    model.replies = [f"It takes one command [1].\n\n```\n{code}\n```"]
    answer = ask(app, "how does podman start a container")
    assert code in answer.text and sum("not in your notes" in each for each in answer.notices) == notices
