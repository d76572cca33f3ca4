from kbtray.text.words import Tokenizer


def test_an_unloaded_dictionary_comes_back_with_the_users_words(warm_cache):
    tokenizer = Tokenizer(warm_cache)
    tokenizer.use_own_words(["多维表格"])
    before = list(tokenizer.words("打开多维表格"))
    assert not tokenizer.unload_if_idle(600)
    assert tokenizer.unload_if_idle(0)
    assert list(tokenizer.words("打开多维表格")) == before == ["打开", "多维表格"]
