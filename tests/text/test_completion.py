import pytest

from kbtray.text.completion import is_spelt_in


@pytest.mark.parametrize(
    ("word", "is_found"),
    [("chongfu", True), ("yscf", True), ("重复", True), ("fux", False), ("chongfule", False)],
)
def test_a_label_is_found_by_pinyin_that_ends_within_it(word, is_found):
    assert is_spelt_in(word, "疑似重复") is is_found
