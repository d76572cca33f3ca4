import pytest

from kbtray.capture.files.readers import plain
from kbtray.core.errors import KbtrayError


def rows(text):
    lines = plain.read(text.encode(), ".csv", "").markdown.splitlines()
    return [line[2:-2].split(" | ") for line in lines if not line.startswith("| ---")]


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ('1,"open,x', ["1", '"open', "x"]),
        ('1,x,"open, with a comma', ["1", "x", "open, with a comma"]),
        ('"1,5","open,"x"', ["1,5", '"open', "x"]),
        ('1,"Quoted" words,x', ["1", '"Quoted" words', "x"]),
    ],
)
@pytest.mark.parametrize("later", ["2,plain,y", '2,"plain",y'])
def test_a_stray_quotation_mark_swallows_no_rows(line, cells, later):
    assert rows(f"a,b,c\n{line}\n{later}\n") == [["a", "b", "c"], cells, ["2", "plain", "y"]]


def test_a_row_whose_columns_are_unclear_is_refused_by_its_line():
    with pytest.raises(KbtrayError, match="Line 4 "):
        rows('a,b,c\n1,"two\nlines",x\n2,"open, with a comma,y\n3,plain,z\n')


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("1,5;2,5;3,5", ["1,5", "2,5", "3,5"]),
        ("1,5;2,5;3,5\n4,5;5,5;6,5\n", ["1,5", "2,5", "3,5"]),
        ("1.000,5\t2,5\n3,5\t4,5\n", ["1.000,5", "2,5"]),
        ("Müller, Hans;1,5\nMeier, Eva;2,5\n", ["Müller, Hans", "1,5"]),
        ("1,2,3,a;b\n4,5,6,c;d\n", ["1", "2", "3", "a;b"]),
    ],
)
def test_decimal_commas_are_not_separators(text, first):
    assert rows(text)[0] == first
