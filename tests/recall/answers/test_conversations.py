"""Questions that ask for a list of notes, and follow-up questions."""

import json
from datetime import datetime, timedelta

from kbtray.recall.answers import answering
from tests.support.sample_articles import capture

WATER = "浅烘焙的咖啡豆适合多少度的水？"


def ask(app, question, earlier=()):
    return answering.ask(app, app.indexer.searcher, question, earlier=earlier)


def test_asking_what_was_saved_lists_the_notes_and_asks_no_model(kb, app, model):
    long_ago = (datetime.now().astimezone() - timedelta(days=60)).isoformat()
    new = capture(app, "AI 编程一年记", "用 AI 编程的体会。AI coding, a year on.")
    capture(app, "AI 编程旧文", "早年的 AI 编程。Early AI coding.", at=long_ago)
    capture(app, "红烧肉", "小火慢炖。")
    capture(app, "每周回顾", "本周的 AI 编程文章。", kind="digest")
    for question in ("我这周都存了哪些关于 AI 编程的文章", "What did I save this week about AI coding?"):
        assert [hit.title for hit in ask(app, question).notes.hits] == [new.title]
    (answer,) = kb.json("ask", "我今天存了什么")
    assert answer["found"] and {each["title"] for each in answer["notes"]} == {new.title, "红烧肉"}
    printed = kb.run("ask", "which articles mention AI coding").stdout
    assert printed.startswith("Notes found: 2 · about “AI coding”") and str(kb.vault / new.path) in printed
    assert ask(app, "今天存了哪些关于火星的文章？").text == "No such notes · Saved: Today · about “火星”"
    assert not model.asked


def test_which_questions_ask_for_a_list(app):
    lists = """这周存的文章有哪些, 有哪些关于限流的笔记, 我存过关于限流的文章吗？, 哪些文章提到了 Redis,
        昨天存的文章讲了什么, 上周的知乎文章, Did I save anything about Rust?, do I have any notes on docker,
        show me my articles from last week, what did I save about how to train models,
        关于限流我都存了什么, 和咖啡有关的笔记有哪些, 哪些笔记是关于咖啡的, 我之前存过关于限流的文章吗,
        what Rust posts have I saved, what do I have on docker, Are there any notes about docker?"""
    others = """上周存的文章里有哪些限流算法, 昨天存的关于限流的文章讲了什么, 上周存的文章里怎么说限流的？,
        有哪些限流算法, What do my notes say about Rust?, what notes are in a C major chord,
        summarise my notes on docker, What is the article about Rust arguing?, what happened last week,
        上周存的文章里令牌桶的原理, 昨天存的那篇文章的结论, explain the token bucket from last week's articles"""
    for questions, is_list in ((lists, True), (others, False)):
        for question in questions.split(","):
            assert bool(ask(app, question).notes) == is_list, question


def test_a_follow_up_is_answered_from_the_earlier_subject(kb, app, notes, model):
    model.replies = ["九十三度[1]。\n月亮是奶酪做的。", "因为萃取慢[1]。"]
    run = kb.run("ask", WATER, "--chat", "--json", stdin="为什么呢？\n")
    first, second = map(json.loads, run.stdout.splitlines())
    assert first["dropped"] == ["月亮是奶酪做的。"] and "dropped" in run.stderr
    assert second["citations"][0]["title"] == "手冲咖啡的水温"
    assert f"Question: {WATER}\nAnswer: 九十三度。" in model.asked[1] and "奶酪" not in model.asked[1]


def test_a_long_conversation_keeps_its_subject(app, notes, model):
    model.replies, turns = ["九十三度[1]。"], ()
    for question in (WATER, "为什么", "继续", "然后呢", "再说说", "还有吗"):
        answer = ask(app, question, turns)
        turns = answer.turns
    assert WATER not in model.asked[-1] and answer.citations[0].note.title == "手冲咖啡的水温"


def test_a_follow_up_may_turn_to_a_new_subject(app, notes, model):
    model.replies = ["九十三度[1]。"]
    ask(app, "混合检索的关键词权重是多少", ask(app, WATER).turns)
    assert "百分之三十" in model.asked[1]


def test_lines_of_input_are_separate_questions_unless_they_are_a_chat(kb, notes, model):
    model.replies = ["九十三度[1]。"]
    kb.run("ask", "-", stdin=f"{WATER}\n咖啡要闷蒸多久\n")
    assert WATER not in model.asked[1]


def test_an_earlier_turn_carries_no_private_words_to_a_remote_model(kb, app, remote_model):
    public = capture(app, "手冲咖啡的水温")
    capture(app, "内部配方", "本店浅烘焙的咖啡豆适合九十一度的水，这是机密配方。", private=True)
    capture(app, "冷萃", "浅烘焙的咖啡豆也适合用冷水，温度是多少度都行。")
    remote_model.replies = ["要用滚烫的热水[1][2]。"]
    first = ask(app, WATER)
    assert "机密配方" in first.text
    second = ask(app, "为什么", first.turns)
    assert "滚烫" in remote_model.asked[1] and "配方" not in remote_model.asked[1]
    kb.write(public.path, public.text.replace("---\n", "---\nprivate: true\n", 1))
    ask(app, "冷水呢", second.turns)
    assert not any(words in remote_model.asked[2] for words in ("滚烫", "九十三度", "配方"))


def test_the_command_prints_an_answer_with_its_layout_once(kb, notes, model):
    reply = "步骤：\n\n" + "".join(f"{n}. 第{n}次注水{'要慢' * 60} [1]\n" for n in (1, 2, 3))
    model.replies = [reply + "\n```\nheat(93)\n  pour()\n```"]
    assert kb.run("ask", WATER).stdout.startswith(model.replies[0] + "\n\n[1] ")


def test_a_list_may_be_asked_for_by_any_host_of_the_vault(app):
    capture(app, "Mention", "I once read example.org and disliked it.", source="https://other.example/x")
    capture(app, "Builds", "Images share layers.", source="https://example.org/builds")
    assert ask(app, "what did I save from example.org").text == "Notes found: 1 · example.org\n- Builds"
    assert "about" not in ask(app, "what did I save today from example.org").text


def test_a_list_is_not_headed_by_a_correction_that_gave_only_guesses(app):
    capture(app, "Sharding", "Sharding splits a database.")
    assert ask(app, "what did I save about shading").text == "No such notes · about “shading”"
    assert ask(app, "what did I save about shardnig").text == "Notes found: 1 · about “sharding”\n- Sharding"


def test_a_question_with_a_slip_is_answered_and_says_what_was_searched(app):
    capture(app, "Podman guide", "Podman runs containers without a daemon.")
    answer = ask(app, "does podmna need a daemon?")
    assert "without a daemon" in answer.text
    assert answer.notices == ["Searched instead for: does podman need a daemon?"]
    assert not ask(app, "does podman need a daemon?").notices
