"""This module finds keys, ID numbers, card numbers and phone numbers in text, and masks them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kbtray.text.folding import fold

_KEY_FORMATS = r"""
      (?:akia|asia)[a-z0-9]{16} | ltai[a-z0-9]{12,24} | akid[a-z0-9]{28,36} | aiza[\w-]{35}
    | gh[pousr]_[a-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abprs]-[\w-]{10,}
    | [sr]k_(?:live|test)_[a-z0-9]{16,} | sk-(?=[\w-]{0,200}\d)[\w-]{20,} | hf_[a-z0-9]{30,}
    | eyj[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
"""
_KEY_NAMES = (
    r"passw(?:or)?d|pwd|secret|token|(?:api|access|secret|private|app)[ _-]?key|密码|口令|密钥|秘钥|令牌"
)
_ID_WEIGHTS = (7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)
# This matches placeholders, references to where a secret is kept, and code that fetches one.
_NOT_A_SECRET = re.compile(r"[<${\[(%]|your|x{4}|\*{3}|https?://|[a-z_.]+[(\[]|[a-z_.-]+$|[^a-z0-9]+$")


def _has_id_check_digit(number: str) -> bool:
    total = sum(int(digit) * weight for digit, weight in zip(number, _ID_WEIGHTS, strict=False))
    return "10x98765432"[total % 11] == number[-1]


def _has_luhn_digit(number: str) -> bool:
    digits = [int(digit) for digit in reversed(re.sub(r"\D", "", number))]
    return sum([*digits[::2], *(sum(divmod(2 * digit, 10)) for digit in digits[1::2])]) % 10 == 0


@dataclass(frozen=True)
class _Rule:
    kind: str
    pattern: str  # its first group is the secret
    is_real: Callable[[str], bool] = bool


# The patterns are matched against folded text, which is in lower case and half width.
_RULES = [
    _Rule("key", r"(-----begin[a-z ]*private\ key-----[\s\S]*?(?:-----end[a-z ]*-----|$))"),
    _Rule("key", rf"(?<![\w-])({_KEY_FORMATS})(?![a-z0-9])"),
    _Rule("key", r"://[^\s/:@]{1,100}:([^\s/@]{3,200})@", lambda value: value[0] not in "<${*"),
    _Rule("key", r"(?:/hook/|bearer\ )([\w.=+/-]{20,})"),
    _Rule(
        "key",
        rf"""(?:{_KEY_NAMES})["']?\s{{0,3}}(?:[:=]|是|为)\s{{0,3}}["']?([!#-&(-+\--:<-~]{{6,}})""",
        lambda value: not _NOT_A_SECRET.match(value),
    ),
    _Rule(
        "id_number",
        r"(?<![a-z\d])([1-9]\d{5}(?:19|20)\d\d(?:0[1-9]|1[012])[0-3]\d{4}[\dx])(?![a-z\d])",
        _has_id_check_digit,
    ),
    _Rule(
        "card_number",
        r"(?<![\w./=-])((?:62\d\d|4\d{3}|5[1-5]\d\d)(?:\ ?\d{4}){3}(?:\ ?\d{3})?)(?!\w)",
        _has_luhn_digit,
    ),
    _Rule("phone", r"(?<![a-z\d/])(?<!\d\.)((?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4})(?![a-z\d])"),
    _Rule("phone", r"(?<![\w+])(\+[1-9]\d{0,2}(?:[ -]\(?\d{2,4}\)?){1,3}[ -]\d{4})(?!\w)"),
    _Rule("phone", r"(?<![\w-])(0(?:10|2\d|[3-9]\d\d)-[2-9]\d{6,7})(?![\w-])"),
]


@dataclass(frozen=True)
class Secret:
    """A Secret says where in a text something sensitive stands, and of what kind it is."""

    kind: str
    start: int
    end: int


def secrets_in(text: str) -> Iterator[Secret]:
    """Yield the secrets in a text, except those that lie wholly within ones already found."""
    folded, taken = fold(text), bytearray(len(text))
    for rule in _RULES:
        for match in re.finditer(rule.pattern, folded, re.VERBOSE | re.ASCII):
            start, end = match.span(1)
            if not all(taken[start:end]) and rule.is_real(match[1]):
                taken[start:end] = b"\1" * (end - start)
                yield Secret(rule.kind, start, end)


def masked(text: str) -> str:
    """Return the text with its secrets starred out. Its length is unchanged, so that offsets into it still hold.

    Up to three characters are left at each end of a long secret, so that its owner can recognise it.
    """
    characters = list(text)
    for secret in secrets_in(text):
        shown = min(3, (secret.end - secret.start) // 5)
        characters[secret.start + shown : secret.end - shown] = "*" * (secret.end - secret.start - 2 * shown)
    return "".join(characters)
