"""Keywords are topics: nouns, names and whole phrases."""

import pytest

from kbtray.text.keywords import keywords
from kbtray.text.parts_of_speech import parts_of_speech

PAN = (
    "Cast iron holds heat really well. People often say that cast iron is difficult, but it simply needs oil. "
    "Heat the oil slowly, and wipe the skillet. A cast iron skillet lasts. Old skillets are smoother. "
    "Wipe it dry, because people forget that water rusts cast iron."
)
LIMITING = (
    "前言\n\n本文会以几个例子介绍限流算法，官方文档里也有例子。常见的限流算法有令牌桶和漏桶。"
    "令牌桶会以固定的速率放入令牌，请求执行之前先从令牌桶里取。漏桶会以固定的速率执行请求。"
    "官方推荐的限流算法是令牌桶，执行起来也最简单。"
)


def test_english_phrases_stay_whole_and_only_nouns_stand_alone(app):
    found = keywords(app.tokenizer, "How to Season Cast Iron", PAN)
    assert found[0] == "cast iron" and {"skillet", "oil"} <= set(found)
    unwanted = {"cast", "iron", "skillets", "people", "wipe", "really", "slowly", "difficult"}
    assert not unwanted & {word.lower() for word in found}


def test_chinese_phrases_stay_whole_without_fragments_or_general_words(app):
    found = keywords(app.tokenizer, "浅谈限流算法", LIMITING)
    assert found[0] == "限流算法" and {"令牌桶", "漏桶"} <= set(found)
    assert not [
        word for word in found for part in ("会以", "执行", "官方", "前言", "例子", "浅谈") if part in word
    ]


@pytest.mark.parametrize("name", ["Three.js", "C++", "GPT-4", "AI 编程", "prompt injection", "機器學習"])
def test_a_term_keeps_its_spelling(app, name):
    text = f"{name} 是什么？我们来看 {name}。关于 {name}，还有 {name} 的历史。"
    assert keywords(app.tokenizer, "", text)[0] == name


def test_a_sentence_that_is_quoted_again_makes_no_phrases(app):
    post = "Sourdough loves warm kitchens.\n\n"
    assert all(" " not in word for word in keywords(app.tokenizer, "", f"{post}> {post}> {post}"))


def test_the_name_of_a_share_button_is_a_topic_only_in_the_title(app):
    text = "微信的聊天记录可以备份。微信会把聊天记录放在手机里。"
    assert "微信" in keywords(app.tokenizer, "微信的备份", text)
    assert "微信" not in keywords(app.tokenizer, "备份", text)


def test_jiebas_file_is_sorted_well_enough_to_be_searched(app):
    with app.tokenizer.load().get_dict_file() as file:
        entries = [line.decode().split() for line in file.readlines()[:100:-499]]
    labels = {word: label for word, _, label in entries}
    assert parts_of_speech(app.tokenizer, [*labels, "会以", "𠀀𠀀"]) == labels


def test_the_people_who_reply_in_a_thread_are_no_topics(app):
    replies = ("Sourdough needs a starter.", "Feed the starter daily.", "Warm sourdough rises.")
    text = "\n\n---\n\n**breadhead** Mar 9, 2016\n\n".join(["Why is my sourdough flat?", *replies])
    assert set(keywords(app.tokenizer, "", text)) == {"sourdough", "starter"}


def test_a_name_is_given_once_and_in_full(app):
    text = "The coach Ada Moreno has left. " + "".join(
        f"Fans say {name} {deed}. "
        for name, deed in [
            ("Moreno", "won"),
            ("Ada Moreno", "lost"),
            *(("Moreno", verb) for verb in "abcdef"),
        ]
    )
    assert [word for word in keywords(app.tokenizer, "", text) if "Moreno" in word] == ["Ada Moreno"]


def test_a_function_word_is_told_from_a_name_by_its_marks(app):
    assert keywords(app.tokenizer, "", "Über Brot und über Mehl, über Brot.") == ["Brot", "Mehl"]
    assert keywords(app.tokenizer, "", "Drivers sue Uber, and Uber pays.")[0] == "Uber"


def test_a_name_that_the_dictionary_cuts_up_is_given_whole(app):
    text = "阿比纳德尔赢得了选举。阿比纳德尔说，选举很公平。对手已向阿比纳德尔道贺。"
    found = keywords(app.tokenizer, "", text)
    assert [word for word in found if word in "阿比纳德尔"] == ["阿比纳德尔"]
