"""This module walks a wiki or a Drive folder, and asks what Feishu knows about the documents in it."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from kbtray.core.errors import KbtrayError, WaitError
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import GoneError, NotSharedError, RefusalError
from kbtray.feishu.api.shapes import Json, Query, items_of, objects, part, whole_number
from kbtray.feishu.mirror.links import DocumentLink, parse_link
from kbtray.feishu.mirror.model import ALONE, DELETED, UNSHARED, ListedDocument
from kbtray.feishu.mirror.render.failures import doubt_of, more_pressing
from kbtray.feishu.mirror.render.replies import Replies
from kbtray.feishu.mirror.render.runs import clean
from kbtray.text.folding import one_line

MOST_METAS = 200
_ABSENCES = {970003: UNSHARED, 970005: DELETED}
_MOST_ANCESTORS = 50


class Listing:
    """A Listing finds the documents under one root, which is the address of a document, wiki or folder.

    The `known` documents are those in the mirror. They keep their places if Feishu refuses a name on the way.
    """

    def __init__(self, replies: Replies, root: str, known: Sequence[ListedDocument]) -> None:
        self.refusal: KbtrayError | None = None  # why the root itself could not be listed
        self.failure: KbtrayError | None = None  # what went wrong without stopping the listing
        self._replies = replies
        self._root = root
        self._link = parse_link(root)
        self._known = known
        self._has_gap = False  # Something was not listed, and may well be there.

    def entries(self) -> Iterator[ListedDocument]:
        """Yield each document once. A shortcut counts only if the document itself is not in the tree."""
        seen: set[str] = set()
        shortcuts = []
        try:
            for entry in self._walk():
                if entry.is_shortcut:
                    shortcuts.append(entry)
                elif entry.token not in seen:
                    seen.add(entry.token)
                    yield entry
        except RefusalError as error:
            names = {self._root, self._link.token}
            doubt = doubt_of(error, has_copy=any(names & {e.root, e.node, e.parent} for e in self._known))
            self.refusal = doubt or error
            self._has_gap |= not isinstance(self.refusal, NotSharedError | GoneError)
        if self._has_gap:  # A document that lies in the gap must not move to its shortcut.
            seen |= {entry.token for entry in self._known if not entry.is_shortcut}
        yield from {entry.token: entry for entry in shortcuts[::-1] if entry.token not in seen}.values()

    def unlisted(self, listed: Mapping[str, ListedDocument]) -> list[ListedDocument]:
        """Return the known documents that were in this tree and are no longer, whichever address they were mirrored
        by. A listing with a gap cannot tell.
        """
        if self._has_gap:
            return []
        names = {name for entry in listed.values() for name in (entry.node, entry.parent)}
        parents = set() if self._root.endswith(ALONE) else {self._link.token, *names} - {""}
        if self._link.kind == "wiki":  # The top page's siblings are not in its tree.
            parents -= {entry.parent for entry in listed.values() if entry.node == self._link.token}
        missing = (entry for entry in self._known if entry.token not in listed)
        return [entry for entry in missing if entry.root == self._root or entry.parent in parents]

    def problem(self) -> KbtrayError | None:
        """Return what went wrong. If the root is a mirrored wiki page that has gone, its note's mark says enough."""
        is_mirrored = any(entry.node == self._link.token for entry in self._known)
        has_gone = isinstance(self.refusal, GoneError) or (self._root.endswith(ALONE) and not self._has_gap)
        return more_pressing(None if is_mirrored and has_gone else self.refusal, self.failure)

    def described(self, entries: Sequence[ListedDocument]) -> list[ListedDocument]:
        """Return the entries with their owners and times. If the app may not ask for those, the sync goes by
        revisions.
        """
        owned, described = {entry.token for entry in self._known if entry.owner}, []
        for start in range(0, len(entries), MOST_METAS):
            batch = entries[start : start + MOST_METAS]
            metas: dict[str, Json] = {}
            with self._optional(has_copy=any(e.token in owned and not e.owner for e in batch)) as doubts:
                metas = self._metas([(entry.token, entry.kind) for entry in batch])
            described += [_with_meta(e, metas.get(e.token, {}), is_incomplete=bool(doubts)) for e in batch]
        return described

    @contextmanager
    def _optional(self, *, has_copy: bool) -> Iterator[list[KbtrayError]]:
        """Go on if a call fails. Unless the refusal is believed, it is reported, and put into the yielded list."""
        doubts: list[KbtrayError] = []
        try:
            yield doubts
        except WaitError:
            raise
        except KbtrayError as error:
            if doubt := doubt_of(error, has_copy=has_copy):
                doubts.append(doubt)
                self.failure = more_pressing(self.failure, doubt)

    def _metas(self, wanted: list[tuple[str, str]]) -> dict[str, Json]:
        """Return Feishu's metadata, or its failure, for each (token, kind) by token."""
        body = {"request_docs": [{"doc_token": token, "doc_type": kind} for token, kind in wanted]}
        data = self._replies.pages(endpoints.METAS, body=body)[0]
        failed = {str(failure.get("token")): failure for failure in objects(data.get("failed_list"))}
        return failed | {str(meta.get("doc_token")): meta for meta in objects(data.get("metas"))}

    def _walk(self) -> Iterator[ListedDocument]:
        link = self._link
        if link.kind == "space":
            yield from self._wiki(link.token, "", (self._space_name(link.token),))
        elif link.kind == "wiki":
            node = self._node(link.token)
            entry = self._of_node(node, self._ancestors(node))
            yield entry
            if node.get("has_child") and not self._root.endswith(ALONE):
                yield from self._wiki(entry.space, entry.node, (*entry.folders, entry.title))
        elif link.kind == "folder":
            yield from self._drive()
        else:
            yield ListedDocument(link.token, link.kind, link.url, self._root)

    def _wiki(self, space: str, top: str, top_folders: tuple[str, ...]) -> Iterator[ListedDocument]:
        waiting, opened = deque([(top, top_folders)]), {top}
        while waiting:
            parent, folders = waiting.popleft()
            query = {"parent_node_token": parent} if parent else {}
            for node in self._children(endpoints.NODES, query, parent, space):
                yield (entry := self._of_node(node, folders))
                if node.get("has_child") and entry.node not in opened:
                    opened.add(entry.node)
                    waiting.append((entry.node, (*folders, entry.title)))

    def _drive(self) -> Iterator[ListedDocument]:
        top = self._link.token
        waiting: deque[tuple[str, tuple[str, ...]]] = deque([(top, (self._folder_name(top),))])
        opened = {top}
        while waiting:
            parent, folders = waiting.popleft()
            # The default order moves with edits, and a file could then slip between two pages.
            query = {"folder_token": parent, "order_by": "CreatedTime", "direction": "ASC"}
            for file in self._children(endpoints.FOLDER, query, parent):
                target = part(file, "shortcut_info") if file.get("type") == "shortcut" else {}
                token = _line(target.get("target_token") or file.get("token"))
                kind = _line(target.get("target_type") or file.get("type"))
                title = _line(file.get("name"))
                if kind != "folder":
                    url = DocumentLink(self._link.site, kind, token).url
                    entry = ListedDocument(token, kind, url, self._root, title, folders, parent)
                    if target:  # A shortcut's time and owner are its own, and not the document's.
                        yield replace(entry, is_shortcut=True)
                    else:
                        modified = whole_number(file.get("modified_time"))
                        yield replace(entry, modified=modified, owner=_line(file.get("owner_id")))
                elif token not in opened:
                    opened.add(token)
                    waiting.append((token, (*folders, title)))

    def _children(self, endpoint: Endpoint, query: Query, parent: str, space: str = "") -> list[Json]:
        """Return what lies directly in a folder or under a wiki page."""
        try:
            return items_of(self._replies.pages(endpoint, query, space=space))
        except RefusalError as error:
            if parent == self._link.token or not parent:
                raise
            if doubt := doubt_of(error, has_copy=any(entry.parent == parent for entry in self._known)):
                self.failure, self._has_gap = more_pressing(self.failure, doubt), True
            return []  # If the refusal is believed, its known documents are asked for one by one.

    def _of_node(self, node: Json, folders: tuple[str, ...]) -> ListedDocument:
        token = _line(node.get("node_token"))
        return ListedDocument(
            token=_line(node.get("obj_token")),
            kind=_line(node.get("obj_type")),
            url=DocumentLink(self._link.site, "wiki", token).url,
            root=self._root,
            title=_line(node.get("title")),
            folders=folders,
            parent=_line(node.get("parent_node_token") or node.get("space_id")),
            node=token,
            space=_line(node.get("space_id")),
            is_shortcut=node.get("node_type") == "shortcut",
            modified=whole_number(node.get("obj_edit_time")),
            owner=_line(node.get("owner")),
        )

    def _node(self, token: str) -> Json:
        return part(self._replies.pages(endpoints.NODE, {"token": token})[0], "node")

    def _ancestors(self, node: Json) -> tuple[str, ...]:
        """Return the titles above a page, so that its note lies in one place whichever part of the wiki was synced."""
        titles: list[str] = []
        page = self._of_node(node, ())
        siblings = (entry.folders for entry in self._known if entry.parent == page.parent)
        known, space_name = max(siblings, key=len, default=()), self._space_name(page.space)
        with self._optional(has_copy=len(known) > 1):
            while (parent := node.get("parent_node_token")) and len(titles) < _MOST_ANCESTORS:
                node = self._node(parent)
                titles.insert(0, _line(node.get("title")))
            return space_name, *titles
        return space_name, *max(titles, known[1:], key=len)

    def _space_name(self, space: str) -> str:
        def ask() -> object:
            for each in items_of(self._replies.pages(endpoints.SPACES)):
                if str(each.get("space_id")) == space:
                    return each.get("name")
            # A personal library is not listed. Nor is a space of which only some pages are shared.
            with suppress(NotSharedError, GoneError):
                return part(self._replies.pages(endpoints.SPACE, space=space)[0], "space").get("name")
            return None

        return self._top_name(space, ask, [entry for entry in self._known if entry.space == space])

    def _folder_name(self, folder: str) -> str:
        def ask() -> object:
            return self._metas([(folder, "folder")]).get(folder, {}).get("title")

        return self._top_name(folder, ask, [entry for entry in self._known if entry.root == self._root])

    def _top_name(self, token: str, ask: Callable[[], object], inside: list[ListedDocument]) -> str:
        """Return the name of a space or folder: Feishu's, or else the one that its documents lie under, or its id."""
        known = next((entry.folders[0] for entry in inside if entry.folders), token)
        with self._optional(has_copy=known != token):
            return _line(ask()) or known
        return known


def _line(value: object) -> str:
    return one_line(clean(value))


def _with_meta(entry: ListedDocument, meta: Json, *, is_incomplete: bool) -> ListedDocument:
    return replace(
        entry,
        title=entry.title or _line(meta.get("title")),
        modified=entry.modified or whole_number(meta.get("latest_modify_time")),
        owner=_line(meta.get("owner_id")) or entry.owner,
        absence=_ABSENCES.get(meta.get("code", 0), ""),
        is_incomplete=is_incomplete,
    )
