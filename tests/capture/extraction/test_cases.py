"""Each page in `cases/` stands for one kind of fault. `cases.jsonl` says what its note must and must not hold."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "cases"
CASES = [json.loads(line) for line in (FOLDER / "cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"].removesuffix(".html"))
def test_note_holds_what_it_must(kb, case):
    note = kb.run("extract", FOLDER / case["file"], "--url", case["url"]).stdout
    assert [text for text in case["must"] if text not in note] == []
    assert [text for text in case["must_not"] if text in note] == []
