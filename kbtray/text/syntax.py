"""This module parses a note's Markdown as the reader shows it, which is as near as can be to what Obsidian shows.

The tokens are markdown-it-py's for CommonMark, tables and strikethrough, where every `softbreak` is a line break.
Emphasis also works beside Chinese punctuation. These are added:

- `mark_open` and `mark_close` for `==text==`, and `mark_comment` for a `^[comment]` directly after one. Its `content`
  is plain text, and its `markup` is what stands between the brackets.
- `footnote_ref` (meta: `id`, from 0) for `[^1]` and any other `^[note]`. The notes follow the text, in mdit-py-plugins'
  `footnote_block_open`, `footnote_open` (meta: `id`), `footnote_anchor`, `footnote_close` and `footnote_block_close`.
- `math_inline` for `$a$`, `math_inline_double` for `$$a$$` in a paragraph, and `math_block`. `content` is the TeX.
- `wiki` for `[[name#part|label]]` and `![[name]]` (meta: `name`, `part`, `label`, `is_embedded`). `content` is the
  text to show.
- A task's `list_item_open` has `checked` in its meta, and its text has no box.
- A callout's `blockquote_open` has its kind as `callout` in its meta, and its text has no `[!kind]`.

`%%Comments%%`, `<!-- comments -->` and Obsidian's `^block-ids` give no token. Other HTML gives `html_inline` and
`html_block`, with the source as it is.
"""

from typing import TYPE_CHECKING

from kbtray.core.loading import load

if TYPE_CHECKING:
    from markdown_it.token import Token


def parse(markdown: str) -> "list[Token]":
    """Return the block tokens. Each `inline` token holds its text as `children`. Any thread may call this."""
    tokens: list[Token] = load("kbtray.text.syntax_rules.parser:PARSER").parse(markdown)
    return tokens


def parse_with_positions(markdown: str) -> "list[Token]":
    """Parse in the same way, but give each child of an `inline` token its `start` and `end` in that token's content.

    They are in its meta. Neighbouring pieces of text stay apart, and an escape or an entity is a `text_special`.
    """
    tokens: list[Token] = load("kbtray.text.syntax_rules.parser:POSITION_PARSER").parse(markdown)
    return tokens
