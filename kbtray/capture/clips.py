"""This module saves whatever is on the clipboard when the user asks for that: files, a picture, links or text."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from kbtray.capture import browser
from kbtray.capture.captures import Capture
from kbtray.capture.code_detection import code_language
from kbtray.capture.extraction import fragment_to_markdown
from kbtray.capture.files.file_notes import save_bytes, save_file
from kbtray.capture.intake import Accepted, save_given, save_text, title_of
from kbtray.context import Context
from kbtray.core.addresses import is_listed, is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE
from kbtray.links.link_finding import copied_links, given_links
from kbtray.links.one_time import is_secret
from kbtray.settings.feishu import FEISHU_SITES
from kbtray.text.escaping import escape_text
from kbtray.text.markdown import fenced
from kbtray.vault.loose_front_matter import says_private

_STRUCTURE = re.compile(r"(?i)<(?:p|h[1-6]|li|table|pre|blockquote|a|img|b|strong|em|i|code|math)[\s>]")
# Code editors copy their lines as a fixed-width block that is coloured by styles alone.
_EDITOR_STYLE = re.compile(r"(?i)<(?:div|pre)\b[^<>]{0,2000}(?:monospace|consolas|menlo)")


def save_clip(
    context: Context,
    common: Capture,
    *,
    text: str,
    html: str,
    source_url: str,
    image_png: bytes,
    files: Sequence[Path],
) -> list[Accepted]:
    """Save the most useful of the forms that the clipboard offers. `source_url` is the page that it was copied from."""
    if files:
        return _save_files(context, files, common)
    sourced = _with_source(context, common, source_url)
    is_links = bool(copied_links(text))
    # Office copies text with a picture of it, and some browsers copy a picture with its address.
    if image_png and (not text.strip() or (is_links and "<img" in html.lower())):
        name = tr("Screenshot {time}", time=f"{common.collected_at:%Y-%m-%d %H.%M.%S}")
        return [save_bytes(context, image_png, f"{name}.png", sourced)]
    # Words that were selected in a page are a passage, not a remark.
    if is_links or (not is_web_address(source_url) and given_links(text)):
        return save_given(context, text, common)
    return [save_selection(context, sourced, text, html)]


def save_selection(context: Context, capture: Capture, text: str, html: str) -> Accepted:
    """Save selected text, keeping what formatting it has."""
    return save_text(context, _as_text(capture, text, html))


def _save_files(context: Context, files: Sequence[Path], common: Capture) -> list[Accepted]:
    """Save each file. One that is refused does not hold back the others."""
    accepted, errors = [], []
    for file in files:
        try:
            accepted.append(save_file(context, file, common))
        except KbtrayError as error:
            errors.append(str(error))
    if errors:
        message = " ".join(errors[:3])
        raise KbtrayError(f"{message} {tr('The other files were saved.')}" if accepted else message)
    return accepted


def _with_source(context: Context, common: Capture, url: str) -> Capture:
    """Return the capture with the page that it was copied from.

    A selection from Feishu, or from a site that the user has signed in to, is private. So is one from a secret
    address, and that address is not stored.
    """
    if not is_web_address(url):
        return common
    if is_secret(url):
        return replace(common, is_private=True)
    is_private = is_listed(url, FEISHU_SITES) or browser.is_signed_in(context, [url], common.via)
    return replace(common, url=url, is_private=common.is_private or is_private)


def _as_text(capture: Capture, text: str, html: str) -> Capture:
    """Return the capture of copied text: as Markdown if it has formatting, in a fence if it is code, or else plain."""
    title = capture.title or title_of(text)
    if says_private(text):  # Its front matter will not count once it is in a fence, or is made from the HTML.
        capture = replace(capture, is_private=True)
    tags = {tag.lower()[1:-1] for tag in _STRUCTURE.findall(html)}
    is_from_editor = tags <= {"pre"} and bool(_EDITOR_STYLE.search(html)) and not capture.url
    is_rich = (tags and not is_from_editor) or (html and not text.strip())
    if is_rich and (markdown := _converted(html, capture.url)):
        return replace(capture, text=markdown, title=title or tr("Selection"), is_selection=True)
    if text.strip() and ((language := code_language(text)) is not None or is_from_editor):
        code = fenced(text.replace("\r\n", "\n"), language or "")
        return replace(capture, text=code, title=title, note_type="code")
    if capture.url:  # The words are a page's, so nothing in them may act as markup.
        return replace(capture, text=_escaped(text), title=title)
    return replace(capture, text=text)


def _escaped(text: str) -> str:
    return "\n".join(escape_text(line.lstrip(" \t"), starts_line=True) for line in text.splitlines())


def _converted(html: str, base_url: str) -> str:
    """Return the HTML as Markdown. If that cannot be done return nothing, and the plain text is saved instead."""
    try:
        return fragment_to_markdown(html, base_url).strip() if len(html) <= LARGEST_PAGE else ""
    except KbtrayError:
        return ""
