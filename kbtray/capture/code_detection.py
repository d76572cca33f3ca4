"""This module tells copied code from copied prose, by how many of its lines look like code."""

import json
import re

_ENOUGH_TEXT = 20_000
_LONGEST_LINE = 400
_LANGUAGES = {
    "python": r"(?:async )?def \w+\(.*|class \w+(?:\(.*\))?:|from [\w.]+ import .+|import [\w.]+(?: as \w+)?",
    "go": r"package \w+|func (?:\(.*\) )?\w+\(.*\{|\w+(?:, \w+)* := .+",
    "rust": r"(?:pub )?fn \w+.*\{|let mut .+;|use \w+::.+;|impl\b.*\{",
    "cpp": r"#include ?[<\"].+",
    "java": r"(?:public|private|protected) [\w<>\[\], ]+(?:\(.*\))?.*[{;]|import java.+;",
    "javascript": r"(?:export )?(?:const|let|var) \w+ = .+|(?:export )?(?:async )?function\b.*\{"
    r"|import .+ from ['\"].+",
    "sql": r"SELECT .+|(?:CREATE|ALTER|DROP) TABLE .+|INSERT INTO .+|(?i:select [\w*., ()]+ from \w+.*;)",
    "bash": r"#!.*sh|(?:\$ )?(?:sudo \w+|(?:apt(?:-get)?|pip|npm|brew) install|git (?:clone|commit|push|checkout)"
    r"|docker (?:run|build|exec)|curl -\w+|export [A-Z_]+=)[ -~]*",
    "html": r"(?i:<!doctype html>|</?(?:html|head|body|div|span|ul|li|script)\b.*>)",
}
_ANY_CODE = re.compile(
    r".*[{}]|[})\]]+[;,]?|[ -~]*[=(][^，。]*;|[\w.\[\]]+ [-+*/|]?= \S.*|(?:await )?[A-Za-z_][\w.]*\(.*\)"
    r"|(?:if|elif|for|while|with|except) [ -~]*:|(?:else|try|finally):|return\b[^，。]*|@[\w.]+(?:\(.*)?|//.*"
    r"|(?:FROM|WHERE|(?:\w+ )?JOIN|(?:GROUP|ORDER) BY|LIMIT|AND) .+"
)


def code_language(text: str) -> str | None:
    """Return the language of a piece of code, an empty name for code in an unknown language, or None for prose."""
    if _is_json(text):
        return "json"
    lines = [line.strip()[:_LONGEST_LINE] for line in text[:_ENOUGH_TEXT].splitlines() if line.strip()]
    if any(line.startswith("```") for line in lines):
        return None  # It is Markdown already.
    lines = [line for line in lines if not line.startswith("# ")]  # It may be a comment or a heading.
    signs = {name: {line for line in lines if re.fullmatch(sign, line)} for name, sign in _LANGUAGES.items()}
    language = max(signs, key=lambda name: len(signs[name]))
    code = [line for line in lines if line in signs[language] or _ANY_CODE.fullmatch(line)]
    if len(code) <= len(lines) / 2:
        return None
    if signs[language]:
        return language
    return "" if len(code) > 1 else None


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
