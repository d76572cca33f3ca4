import ast
import string
import tomllib
from collections import defaultdict
from pathlib import Path

import kbtray
from kbtray.core.i18n import load_translations
from kbtray.core.paths import RESOURCES


def texts_in_the_source():
    for file in Path(kbtray.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr":
                assert isinstance(node.args[0], ast.Constant), f"{file}:{node.lineno} gives tr no literal"
                yield node.args[0].value


def names_in(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def test_every_text_has_its_chinese_and_no_chinese_is_left_over():
    assert set(texts_in_the_source()) == set(load_translations("zh"))


def test_translations_fill_in_the_same_names():
    assert [key for key, text in load_translations("zh").items() if names_in(key) != names_in(text)] == []


def test_no_text_has_two_translations():
    found = defaultdict(set)
    for file in (RESOURCES / "translations/zh").glob("*.toml"):
        for key, text in tomllib.loads(file.read_text("utf-8")).items():
            found[key].add(text)
    assert {key: texts for key, texts in found.items() if len(texts) > 1} == {}
