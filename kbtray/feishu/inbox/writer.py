"""Builds a message's Markdown, and keeps account of its words, links and attachments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.feishu.inbox.message import Attachment
from kbtray.feishu.note_text import label
from kbtray.links.link_finding import LONGEST_LINK, find_links
from kbtray.text.escaping import EMPHASIS, STRONG, STRUCK, escape_address, escape_text, write_emphasis
from kbtray.text.folding import one_line, printable
from kbtray.text.inert import inert
from kbtray.text.markdown import fenced

UNFINISHED = "](#feishu-"  # in a note that still waits for something from Feishu
_STYLES = {"bold": STRONG, "italic": EMPHASIS, "lineThrough": STRUCK}
_MARKDOWN_LINK = re.compile(
    r"\[((?:[^\[\]]|\[[^\[\]]{0,200}\]){0,1000}+)\]\((https?://(?:[^\s()]|\([^\s()]{0,500}\)){1,8000}+)\)"
)
# Deep indentation at the start of a paragraph would make a code block, with the escapes showing.
_INDENTED_START = re.compile(r"(?:\A|^[ \t]*\n)(?=(?: {4}| {0,3}\t)[ \t]*[^ \t\n])", re.MULTILINE)
# Two runs, which meet at the NUL, must not together make a link, a list's number or an entity.
_ACROSS_RUNS = re.compile(r"\]\0(?=\()|^[ \t]*\d+\0\d*(?=[.)](?: |$))|&#?\w*\0#?\w*(?=;)")
_PLACEHOLDER = re.compile(rf"\[(?:\\.|[^\[\]\\\n]){{0,2000}}+{re.escape(UNFINISHED)}[^\s()]*\)")
_MENTION = re.compile(r"(@_user_\d+|@_all)")


def mark(key: str) -> str:
    """The end of the link that holds a place in the note, in any language."""
    return f"{UNFINISHED}{quote(key, safe='', errors='replace')})"


def without_placeholders(markdown: str) -> str:
    """Their words are kbtray's, and say nothing of the message."""
    return _PLACEHOLDER.sub("", markdown)


@dataclass
class MessageLine:
    """What one line says, without markup."""

    words: str = ""
    urls: list[str] = field(default_factory=list)
    shown: str = ""  # the words with the links' labels


class MessageWriter:
    def __init__(self) -> None:
        self.mentions: Mapping[str, str] = {}
        self.depth = 0  # of quotation
        self.keep_tags = True  # A #tag is the sender's, until the words are known to be somebody else's.
        self.lines = [MessageLine()]
        self.links: dict[str, str] = {}  # with their labels
        self.attachments: list[Attachment] = []
        self._blocks: list[tuple[int, str]] = []
        self._open = ""

    def markdown(self) -> str:
        self.end_paragraph()
        text, depth_before = "", 0
        for depth, block in self._blocks:
            gap = ("> " * min(depth, depth_before)).rstrip()
            quoted = "\n".join("> " * depth + line for line in block.split("\n"))
            text, depth_before = text + (f"\n{gap}\n" if text else "") + quoted, depth
        return text

    def adopt(self, other: "MessageWriter") -> None:
        """Adds a forwarded message, whose #tags are not the sender's."""
        other.end_paragraph()
        self.end_paragraph()
        self._blocks += [(self.depth + depth, inert(block)) for depth, block in other._blocks]
        self.lines += other.lines
        self.links |= other.links
        self.attachments += other.attachments

    def text(self, text: str, styles: Sequence[str] = ()) -> None:
        """Mentions and links, bare or in Markdown's form, are recognised. All the rest stays text."""
        for line in printable(text).splitlines(keepends=True):
            parts = _MARKDOWN_LINK.split(line.splitlines()[0])
            for before, text, url in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
                self._plain(before, styles)
                if url:
                    self.link(text, url)
            if line != line.splitlines()[0]:
                self._open += "\n"
                self.lines.append(MessageLine())

    def link(self, text: str, url: str, styles: Sequence[str] = ()) -> None:
        text, url = one_line(text), printable(url).strip()
        if "." in url and not re.match(r"[a-zA-Z][\w+-]*:|[/#]", url):  # typed without its scheme
            url = f"https://{url}"
        if not is_web_address(url) or len(url) > LONGEST_LINK:
            self._words(text if text == url or not url else f"{text} ({url})".lstrip(), styles)
            return
        is_bare = not text or bool(find_links(text)) or url.rstrip("/").endswith(f"//{text}")
        self.found(url, "" if is_bare else text)
        if text in ("", url) and url == escape_address(url):
            self._open += _styled(f"<{url}>", styles)
        else:
            if self._open.endswith("!"):  # which would make it a remote image
                self._open = self._open[:-1] + "\\!"
            self._open += _styled(f"[{label(text or url)}]({escape_address(url)})", styles)

    def found(self, url: str, text: str = "") -> None:
        self.links[url] = self.links.get(url) or text
        self.lines[-1].urls.append(url)
        self.lines[-1].words += " "
        self.lines[-1].shown += text or " "

    def mention(self, key: str, name: str = "") -> None:
        name = (
            self.mentions.get(key) or name or (tr("everyone") if key in ("@_all", "all") else key.lstrip("@"))
        )
        self._open += escape_text(f"@{one_line(name)}")
        self.lines[-1].shown += f"@{one_line(name)}"

    def markup(self, markdown: str) -> None:
        self._open += markdown

    def block(self, markdown: str) -> None:
        self.end_paragraph()
        self._blocks.append((self.depth, markdown))

    def code(self, text: str, language: str = "") -> None:
        language = re.sub(r"[^a-z0-9+#]", "", language.lower())
        text = "\n".join(printable(text).splitlines())  # a lone CR would end a quotation, and the fence in it
        self.block(fenced(text, "" if language == "plaintext" else language))

    def attach(self, attachment: Attachment) -> None:
        self.attachments.append(attachment)
        text = tr("{name}, not downloaded yet", name=attachment.name or tr("Image"))
        self.block(f"[{label(text)}{mark(attachment.key)}")

    def end_paragraph(self) -> None:
        if self._open.strip():
            markdown = _INDENTED_START.sub("\\g<0>\N{NO-BREAK SPACE}", write_emphasis(self._open))
            markdown = inert(markdown.strip("\n").rstrip(" "), keep_tags=self.keep_tags)
            self._blocks.append((self.depth, markdown))
        self._open = ""
        self.lines.append(MessageLine())

    def _plain(self, text: str, styles: Sequence[str]) -> None:
        for number, part in enumerate(_MENTION.split(text)):
            if number % 2 and (part in self.mentions or part == "@_all"):
                self.mention(part)
                continue
            urls = sorted(find_links(part), key=len, reverse=True)
            pieces = re.split(f"({'|'.join(map(re.escape, urls))})", part) if urls else [part]
            for place, piece in enumerate(pieces):
                self.link("", piece, styles) if place % 2 else self._words(piece, styles)

    def _words(self, text: str, styles: Sequence[str]) -> None:
        self.lines[-1].words += text
        self.lines[-1].shown += text
        core = text.strip()
        before, _, after = text.partition(core) if core else (text, "", "")
        line_so_far = self._open.rpartition("\n")[2]
        escaped = escape_text(core, starts_line=not line_so_far.strip(" \t"), keep_tags=True)
        escaped = _ACROSS_RUNS.sub(r"\g<0>\\", f"{line_so_far[-40:]}{before}\0{escaped}").partition("\0")[2]
        self._open += before + (_styled(escaped, styles) if core else "") + after


def _styled(markdown: str, styles: Sequence[str]) -> str:
    for style, marks in _STYLES.items():
        markdown = f"{marks[0]}{markdown}{marks[1]}" if style in styles else markdown
    return f"<u>{markdown}</u>" if "underline" in styles else markdown
