import pytest

from kbtray.text import dictionary
from kbtray.text.words import WORTH_QUICK_DICTIONARY, Tokenizer


def test_the_small_dictionary_answers_as_the_quick_one(warm_cache):
    (total, quick), (same_total, small) = dictionary.load_quick(warm_cache), dictionary.load_small(warm_cache)
    words = [*quick, *(f"{word}的" for word in list(quick)[::50]), "", "𠮷"]
    assert total == same_total
    assert [word for word in words if small.get(word) != quick.get(word)] == []


@pytest.mark.parametrize("saves_memory", [False, True])
def test_an_unloaded_dictionary_comes_back_with_the_users_words(warm_cache, saves_memory):
    tokenizer = Tokenizer(warm_cache)
    tokenizer.saves_memory = saves_memory
    tokenizer.use_own_words(["多维表格"])
    before = list(tokenizer.words("打开多维表格"))
    assert (
        isinstance(tokenizer.load(WORTH_QUICK_DICTIONARY).FREQ, dictionary._SmallDictionary) == saves_memory
    )
    assert list(tokenizer.words("打开多维表格")) == before
    assert not tokenizer.unload_if_idle(600)
    assert tokenizer.unload_if_idle(0)
    assert not tokenizer.unload_if_idle(0)
    tokenizer.terms("English needs no dictionary")
    assert tokenizer.unload_if_idle(0)
    assert list(tokenizer.words("打开多维表格")) == before == ["打开", "多维表格"]
    tokenizer.use_own_words([])
    assert "多维表格" not in tokenizer.words("打开多维表格")
