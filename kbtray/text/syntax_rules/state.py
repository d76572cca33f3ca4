"""This module has the state of the inline parser, which says where emphasis can start and end."""

import re
from typing import Literal

from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token

# These are the characters and punctuation marks of Chinese, Japanese and Korean.
_CJK = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe10-\ufe6f\uff00-\uffef\U00020000-\U0003ffff]")


class InlineState(StateInline):
    """An InlineState lets emphasis start and end in more places than CommonMark does.

    CommonMark wants a space outside a delimiter that has punctuation inside it. Chinese is written without spaces,
    and the `==` of a highlight must not undo the emphasis around it.
    """

    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        strict = super().scanDelims(start, canSplitWord)
        if not canSplitWord:
            return strict
        end = start + strict.length
        before, after = self.src[max(start - 2, 0) : start], self.src[end : min(end + 2, self.posMax)]
        is_cjk = bool(_CJK.search(before[-1:] + after[:1]))
        return Scanned(
            strict.can_open or (bool(after[:1].strip()) and (is_cjk or after == "==")),
            strict.can_close or (bool(before[-1:].strip()) and (is_cjk or before == "==")),
            strict.length,
        )

    def finish(self) -> None:
        """Do what is due once the text has been cut into tokens, and before the delimiters are paired."""


class PositionState(InlineState):
    """A PositionState also records where each token starts and ends."""

    _text_start: int | None = None

    def append_pending(self, text: str) -> None:
        if self._text_start is None:
            self._text_start = self.pos
        super().append_pending(text)

    def pushPending(self) -> Token:
        token = super().pushPending()
        token.meta["start"] = self._text_start
        self._text_start = None
        return token

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        token = super().push(ttype, tag, nesting)
        self._text_start = None
        # Some rules replace a token's meta, so the position waits in `map`, which no inline token uses.
        token.map = [self.pos]
        return token

    def finish(self) -> None:
        previous: Token | None = None
        for token in self.tokens:
            start = token.map[0] if token.map else token.meta["start"]
            if token.type == "link_open" and token.markup != "autolink":
                start -= 1  # The rule has already passed the bracket.
            if previous:
                if previous.type == "text":  # Each character of `***` is pushed at the place of the first.
                    start = max(start, previous.meta["start"] + len(previous.content))
                is_break = token.type in ("softbreak", "hardbreak")
                written = self.src[previous.meta["start"] : start]
                previous.meta["end"] = (
                    previous.meta["start"] + len(written.rstrip(" ")) if is_break else start
                )
            token.map, token.meta["start"], token.meta["end"] = None, start, len(self.src)
            previous = token
