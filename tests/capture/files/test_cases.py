"""Each file in `cases/` stands for a kind of fault, and goes through the real command.

The second input for each kind is in the test file of its reader, in `imports/test_untidy_imports.py`, or below.
"""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("cases")
LISTED = [json.loads(line) for line in (CASES / "cases.jsonl").read_text("utf-8").splitlines()]


def result_of(kb, case):
    file = CASES / case["file"]
    if case["command"] == "import":
        return kb.run("import", file, "--dry-run", "--json").stdout
    added = kb.json("add", file, *(CASES / name for name in case.get("also_add", [])))
    if case["command"] == "search":
        return kb.run("search", case["query"], "--limit", case.get("limit", 10), "--json").stdout
    return Path(added[0]["path"]).read_text("utf-8")


@pytest.mark.parametrize("case", LISTED, ids=lambda case: case["kind"])
def test_a_case(kb, case):
    result = result_of(kb, case)
    assert [text for text in case["must"] if text not in result] == []
    assert [text for text in case["must_not"] if text in result] == []


def test_a_table_in_big5_is_read(kb, tmp_path):
    (file := tmp_path / "a.csv").write_bytes(
        "品名,產地\n烏龍茶葉,臺灣南投縣\n鳳梨酥禮盒,臺中市\n".encode("big5")
    )
    kb.run("add", file)
    assert "| 烏龍茶葉 | 臺灣南投縣 |" in kb.notes()[0].body


def test_a_files_words_are_found_without_their_accents_and_hyphens(kb, tmp_path):
    texts = {
        "czech": "Příliš žluťoučký kůň.",
        "joined": "A long-term plan.",
        "apart": "The term was dull and the road long. Long is the next term.",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text, "utf-8")
    kb.run("add", *(tmp_path / f"{name}.txt" for name in texts))
    assert kb.titles_found("zlutoucky kun") == ["czech"]
    assert kb.titles_found("long term")[0] == "joined"
