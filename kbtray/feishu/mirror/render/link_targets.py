"""This module decides where the links and pictures of a mirrored note lead."""

from collections.abc import Callable, Mapping

from kbtray.core.i18n import tr
from kbtray.feishu.mirror.links import find_link
from kbtray.feishu.mirror.model import Block, MediaFile
from kbtray.feishu.mirror.render.inline import destination
from kbtray.feishu.note_text import label
from kbtray.text.escaping import escape_text
from kbtray.text.folding import one_line
from kbtray.vault.edits import relative_link


class LinkTargets:
    """A LinkTargets object points one note's links at other notes and files if they exist, and otherwise at Feishu.

    It records in `written` what it wrote for each, so that the text can be replaced when a target arrives or moves.
    """

    def __init__(
        self,
        document_url: str,
        note_path: str = "",
        media: Mapping[str, MediaFile] = {},
        path_of: Callable[[str], str | None] = lambda _: None,
    ) -> None:
        """Prepare for one note. `path_of` returns the note's path for the token of a document or a wiki node."""
        self.written: dict[str, str] = {}
        self.linked_tokens: set[str] = set()
        self.media: dict[str, MediaFile] = {}  # those that the document shows
        self.note_path = note_path
        self._document_url = document_url
        self._known_media = media
        self._path_of = path_of

    def link_end(self, url: str) -> str:
        """Return the `](address)` that ends a link. It leads to the mirrored note, if the target has one."""
        remote = f"]({destination(url)})"
        if not (link := find_link(url)):
            return remote
        if url not in self.written:
            self.linked_tokens.add(link.token)
            path = self._path_of(link.token)
            # A link into the same document points at a block, which only Feishu can show.
            self.written[url] = self.local_end(path) if path and path != self.note_path else remote
        return self.written[url]

    def local_end(self, path: str) -> str:
        """Return the `](address)` that ends a link to a file in the vault."""
        return f"]({relative_link(self.note_path, path)})"

    def medium(self, block: Block, kind: str, token: str, name: str) -> str:
        """Return the Markdown for a picture, board or attachment, or a placeholder if it has not been downloaded."""
        medium = self.media[token] = self._known_media.get(token) or MediaFile(kind, name)
        if medium.path:
            link = f"[{label(name or medium.name)}{self.local_end(medium.path)}"
            shown = link if kind == "file" else f"!{link}"
        else:
            shown = self.placeholder(block, kind, name, medium.problem)
        self.written[f"{block.id} {token}"] = shown
        return shown

    def placeholder(self, block: Block, kind: str, name: str = "", problem: str = "") -> str:
        """Return a link to a block in Feishu, for content that the note cannot show."""
        title = ": ".join(filter(None, [_name_of(kind), name]))
        text = tr("{what} (open in Feishu)", what=title)
        reason = f" {escape_text(one_line(problem))}" if problem else ""
        return f"[{label(text)}]({destination(block.url_in(self._document_url))}){reason}"


def _name_of(kind: str) -> str:
    names = {
        "image": tr("Image"),
        "file": tr("Attachment"),
        "upload": tr("Attachment"),
        "board": tr("Board"),
        "sheet": tr("Sheet"),
        "bitable": tr("Bitable"),
        "reference_base": tr("Bitable"),
        "reference_synced": tr("Synced block"),
        "chat_card": tr("Group card"),
        "diagram": tr("Diagram"),
        "mindnote": tr("Mind note"),
        "slides": tr("Slides"),
        "doc": tr("Legacy document"),
        "task": tr("Task"),
        "jira_issue": "Jira",
        "okr": "OKR",
        "isv": tr("Widget"),
        "add_ons": tr("Widget"),
        "wiki_catalog": tr("List of sub-pages"),
        "sub_page_list": tr("List of sub-pages"),
        "link_preview": tr("Link card"),
        "missing": tr("Missing block"),
    }
    return names.get(kind, tr("Other content"))
