"""This module builds a message's Markdown, and collects its words, links and attachments on the way."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.feishu.inbox.message import Attachment
from kbtray.feishu.note_text import label
from kbtray.links.link_finding import LONGEST_LINK, find_links
from kbtray.text.escaping import (
    EMPHASIS,
    STRONG,
    STRUCK,
    code_span,
    escape_address,
    escape_text,
    write_emphasis,
)
from kbtray.text.folding import one_line, printable
from kbtray.text.inert import inert
from kbtray.text.markdown import fenced

UNFINISHED = "](#feishu-"  # Every placeholder has this, so it shows that a note still waits for Feishu.
INLINE_CODE = "codeInline"
_STYLES = {"bold": STRONG, "italic": EMPHASIS, "lineThrough": STRUCK}
_MARKDOWN_LINK = re.compile(
    r"\[((?:[^\[\]]|\[[^\[\]]{0,200}\]){0,1000}+)\]\((https?://(?:[^\s()]|\([^\s()]{0,500}\)){1,8000}+)\)"
)
# Deep indentation at the start of a paragraph would make a code block, with the escapes showing.
_INDENTED_START = re.compile(r"(?:\A|^[ \t]*\n)(?=(?: {4}| {0,3}\t)[ \t]*[^ \t\n])", re.MULTILINE)
# Two runs, which meet at the NUL, must not together make a link, a list's number or an entity.
_ACROSS_RUNS = re.compile(r"\]\0(?=\()|^[ \t]*\d+\0\d*(?=[.)](?: |$))|&#?\w*\0#?\w*(?=;)")
_LINK_LABEL = r"\[(?:\\.|[^\[\]\\\n]){0,2000}+"
_MENTION = re.compile(r"(@_user_\d+|@_all)")


def placeholder_end(key: str) -> str:
    """Return the end of the link that stands in for something not yet fetched. It is the same in every language."""
    return f"{UNFINISHED}{quote(key, safe='', errors='replace')})"


def placeholder(words: str, key: str) -> str:
    return f"[{label(words)}{placeholder_end(key)}"


def without_placeholders(markdown: str) -> str:
    """Remove the placeholders, whose words are kbtray's and say nothing about the message."""
    return re.sub(rf"{_LINK_LABEL}{re.escape(UNFINISHED)}[^\s()]*\)", "", markdown)


def placeholders_in(markdown: str, key: str) -> list[str]:
    """Return the placeholders that have this key, each as it is written in the text."""
    return re.findall(_LINK_LABEL + re.escape(placeholder_end(key)), markdown)


@dataclass
class MessageLine:
    """A MessageLine holds what one line says, without markup. Titles, tags and remarks are taken from it."""

    words: str = ""
    urls: list[str] = field(default_factory=list)
    shown: str = ""  # the words with the links' labels


class MessageWriter:
    """A MessageWriter takes the pieces of a message in order, and gives Markdown in which they stay harmless text."""

    def __init__(self) -> None:
        self.mentions: Mapping[str, str] = {}
        self.depth = 0  # how deeply the next block is quoted
        self.keep_tags = True  # A #tag is the sender's, until the words are known to be somebody else's.
        self.lines = [MessageLine()]
        self.links: dict[str, str] = {}  # each address, with its label
        self.attachments: list[Attachment] = []
        self.missing: list[str] = []  # the keys of the placeholders for parts that Feishu has left out
        self.decoded: set[str] = set()  # the strings of markup whose links have all been recorded
        self._blocks: list[tuple[int, str]] = []
        self._paragraph = ""  # the paragraph that is being written

    def markdown(self) -> str:
        self.end_paragraph()
        text, depth_before = "", 0
        for depth, block in self._blocks:
            gap = ("> " * min(depth, depth_before)).rstrip()
            quoted = "\n".join("> " * depth + line for line in block.split("\n"))
            text, depth_before = text + (f"\n{gap}\n" if text else "") + quoted, depth
        return text

    def adopt(self, other: "MessageWriter") -> None:
        """Add a forwarded message. Its #tags are escaped, since they are not the sender's."""
        other.end_paragraph()
        self.end_paragraph()
        self._blocks += [(self.depth + depth, inert(block)) for depth, block in other._blocks]
        self.lines += other.lines
        self.links |= other.links
        self.attachments += other.attachments
        self.missing += other.missing

    def apart(self, write: Callable[[], object]) -> list[str]:
        """Return the blocks that `write` adds, and leave it to the caller to put them into a block of its own."""
        self.end_paragraph()
        start = len(self._blocks)
        write()
        self.end_paragraph()
        blocks, self._blocks[start:] = self._blocks[start:], []
        return [block for _, block in blocks]

    def table(self, rows: Sequence[Sequence[Callable[[], object]]]) -> None:
        """Add a table whose first row is its header. Each cell is a function that writes words, links or images."""
        cells = [["\n".join(self.apart(write)) for write in row] for row in rows]
        cells.insert(1, ["---"] * len(cells[0]))
        lines = (" | ".join(cell.replace("|", "\\|").replace("\n", "<br>") for cell in row) for row in cells)
        self.block("\n".join(f"| {line} |" for line in lines))

    def text(self, text: str, styles: Sequence[str] = ()) -> None:
        """Add text. Mentions and links, bare or in Markdown's form, are recognised, and all the rest is escaped."""
        if INLINE_CODE in styles:
            self._code_span(printable(text), styles)
            return
        for line in printable(text).splitlines(keepends=True):
            parts = _MARKDOWN_LINK.split(line.splitlines()[0])
            for before, text, url in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
                self._plain(before, styles)
                if url:
                    self.link(text, url)
            if line != line.splitlines()[0]:
                self._paragraph += "\n"
                self.lines.append(MessageLine())

    def link(self, text: str, url: str, styles: Sequence[str] = ()) -> None:
        """Add a link. One that is not a web address is written as plain words."""
        text, url = one_line(text), printable(url).strip()
        if "." in url and not re.match(r"[a-zA-Z][\w+-]*:|[/#]", url):  # It was typed without its scheme.
            url = f"https://{url}"
        if not is_web_address(url) or len(url) > LONGEST_LINK:
            self._words(text if text == url or not url else f"{text} ({url})".lstrip(), styles)
            return
        is_bare = not text or bool(find_links(text)) or url.rstrip("/").endswith(f"//{text}")
        self.found(url, "" if is_bare else text)
        if text in ("", url) and url == escape_address(url):
            self._paragraph += _styled(f"<{url}>", styles)
        else:
            if self._paragraph.endswith("!"):  # This would turn the link into a remote image.
                self._paragraph = self._paragraph[:-1] + "\\!"
            self._paragraph += _styled(f"[{label(text or url)}]({escape_address(url)})", styles)

    def found(self, url: str, text: str = "") -> None:
        """Record a link for capturing, without writing it."""
        self.links[url] = self.links.get(url) or text
        self.lines[-1].urls.append(url)
        self.lines[-1].words += " "
        self.lines[-1].shown += text or " "

    def mention(self, key: str, name: str = "") -> None:
        fallback = tr("everyone") if key in ("@_all", "all") else key.lstrip("@")
        name = self.mentions.get(key) or name or fallback
        self._paragraph += escape_text(f"@{one_line(name)}")
        self.lines[-1].shown += f"@{one_line(name)}"

    def markup(self, markdown: str) -> None:
        """Add Markdown to the current paragraph, without escaping it."""
        self._paragraph += markdown

    def block(self, markdown: str) -> None:
        self.end_paragraph()
        self._blocks.append((self.depth, markdown))

    def code(self, text: str, language: str = "") -> None:
        language = re.sub(r"[^a-z0-9+#]", "", language.lower())
        text = "\n".join(printable(text).splitlines())  # A lone CR would end a quotation, and its fence.
        self.block(fenced(text, "" if language == "plaintext" else language))

    def attach(self, attachment: Attachment) -> None:
        """Record an attachment for downloading, and write its placeholder."""
        self.attachments.append(attachment)
        text = tr("{name}, not downloaded yet", name=attachment.name or tr("Image"))
        self.block(placeholder(text, attachment.key))

    def leave_out(self, words: str, key: str) -> None:
        """Write the placeholder for a part of the message that has not been read."""
        self.missing.append(key)
        self.block(placeholder(words, key))

    def end_paragraph(self) -> None:
        if self._paragraph.strip():
            markdown = _INDENTED_START.sub("\\g<0>\N{NO-BREAK SPACE}", write_emphasis(self._paragraph))
            markdown = inert(markdown.strip("\n").rstrip(" "), keep_tags=self.keep_tags)
            self._blocks.append((self.depth, markdown))
        self._paragraph = ""
        self.lines.append(MessageLine())

    def _code_span(self, text: str, styles: Sequence[str]) -> None:
        for url in find_links(text):
            self.found(url)
        self.lines[-1].shown += text
        if code := one_line(text):
            span = _styled(code_span(code), styles)
            self._paragraph += " " * text[0].isspace() + span + " " * text[-1].isspace()
        else:
            self._paragraph += " " * bool(text)

    def _plain(self, text: str, styles: Sequence[str]) -> None:
        for number, part in enumerate(_MENTION.split(text)):
            if number % 2 and (part in self.mentions or part == "@_all"):
                self.mention(part)
                continue
            urls = sorted(find_links(part), key=len, reverse=True)
            pieces = re.split(f"({'|'.join(map(re.escape, urls))})", part) if urls else [part]
            for place, piece in enumerate(pieces):
                if place % 2:
                    self.link("", piece, styles)
                else:
                    self._words(piece, styles)

    def _words(self, text: str, styles: Sequence[str]) -> None:
        self.lines[-1].words += text
        self.lines[-1].shown += text
        core = text.strip()
        before, _, after = text.partition(core) if core else (text, "", "")
        line_so_far = self._paragraph.rpartition("\n")[2]
        escaped = escape_text(core, starts_line=not line_so_far.strip(" \t"), keep_tags=True)
        escaped = _ACROSS_RUNS.sub(r"\g<0>\\", f"{line_so_far[-40:]}{before}\0{escaped}").partition("\0")[2]
        self._paragraph += before + (_styled(escaped, styles) if core else "") + after


def _styled(markdown: str, styles: Sequence[str]) -> str:
    for style, marks in _STYLES.items():
        markdown = f"{marks[0]}{markdown}{marks[1]}" if style in styles else markdown
    return f"<u>{markdown}</u>" if "underline" in styles else markdown
