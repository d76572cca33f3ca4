import itertools
import random

import pytest

from kbtray.text.passages import LONGEST, SHORTEST, passages


@pytest.mark.parametrize(("word", "end"), [("字", "。"), ("ab ", "end. ")])
def test_passages_overlap_a_little_and_end_with_a_sentence(word, end):
    chance = random.Random(0)
    text = "".join(word * chance.randint(5, 20) + end for _ in range(400))
    spans = passages(text)
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(SHORTEST <= stop - start <= LONGEST for start, stop in spans[:-1])
    assert all(text[:start].endswith(end) and text[:stop].endswith(end) for start, stop in spans[1:])
    overlaps = [
        (stop - following) / (stop - start) for (start, stop), (following, _) in itertools.pairwise(spans)
    ]
    assert min(overlaps) > 0
    assert sum(overlaps) / len(overlaps) == pytest.approx(0.15, abs=0.02)


def test_text_that_never_pauses_is_cut_all_the_same():
    spans = passages("字" * 5_000)
    assert max(stop - start for start, stop in spans) <= LONGEST
    assert all(following < stop for (_, stop), (following, _) in itertools.pairwise(spans))


def test_no_passage_crosses_a_heading_unless_nothing_stands_under_it():
    text = "引言\n甲\n甲一\n正文\n乙\n正文"
    starts = [text.index(heading) for heading in ("甲", "甲一", "乙")]
    assert [text[start:stop] for start, stop in passages(text, starts)] == [
        "引言\n",
        "甲\n甲一\n正文\n",
        "乙\n正文",
    ]
    assert passages("") == []
