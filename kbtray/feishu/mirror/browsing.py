"""This module lists what there is to mirror, one level at a time, for the user to pick from."""

from dataclasses import dataclass, field
from functools import cached_property

from kbtray.context import Context
from kbtray.core.addresses import service_of
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import Client, client_of
from kbtray.feishu.api.refusals import GoneError, NotSharedError, RefusalError
from kbtray.feishu.api.shapes import Json, Query, items_of, part
from kbtray.feishu.mirror.links import DocumentLink, find_link
from kbtray.feishu.mirror.render.runs import clean
from kbtray.settings.feishu import BRANDS, brand_at
from kbtray.text.folding import one_line

PERSONAL_LIBRARY = (
    "my_library"  # Feishu takes this for the id of the user's own space, which it does not list.
)


@dataclass(frozen=True)
class Place:
    """A Place is a wiki, a folder or a document. Its address can be synced, with everything below it."""

    title: str
    link: DocumentLink
    has_children: bool = False
    space: str = ""  # of a wiki page


@dataclass
class Section:
    """A Section is one of the groups at the top of the tree."""

    title: str
    places: list[Place] = field(default_factory=list)
    problem: str = ""  # why it could not be listed


class Browser:
    """A Browser asks Feishu for the places that the mirror can read. Each level costs a call for each page of it."""

    def __init__(self, context: Context) -> None:
        self._settings = context.settings.feishu
        self._context = context
        brand = brand_at(self._settings.base_url)
        # A wiki's listing has no addresses, so the organisation's own site is known only if its Drive names it.
        self._site = (brand or BRANDS["feishu"]).site

    @cached_property
    def _client(self) -> Client:
        return client_of(self._context).for_documents()

    def top(self) -> list[Section]:
        """Return the personal library, the wikis and the top of the Drive. One refusal does not hide the others."""
        library, wikis, drive = Section(tr("Personal library")), Section(tr("Wikis")), Section(tr("Drive"))
        listers = [(drive, self._folder), (wikis, self._spaces), (library, self._library)]
        for section, list_places in listers if self._settings.as_user else listers[:2]:
            try:
                section.places = list_places()
            except RefusalError as error:
                section.problem = str(error)
        return [section for section in (library, wikis, drive) if section.places or section.problem]

    def children(self, link: DocumentLink, space: str = "") -> list[Place]:
        """Return what lies directly below a place. A wiki page's `space` saves a call."""
        self._site = link.site
        if link.kind == "folder":
            return self._folder(link.token)
        if link.kind == "space":
            return self._nodes(link.token, {})
        if link.kind != "wiki":
            return []
        space = space or str(
            part(self._client.call(endpoints.NODE, {"token": link.token}), "node").get("space_id")
        )
        return self._nodes(space, {"parent_node_token": link.token})

    def _library(self) -> list[Place]:
        try:
            space = part(self._client.call(endpoints.SPACE, space=PERSONAL_LIBRARY), "space")
        except (GoneError, NotSharedError):  # Older organisations have only the Drive.
            return []
        return [self._of_space(space)]

    def _spaces(self) -> list[Place]:
        return [self._of_space(space) for space in self._items(endpoints.SPACES, {})]

    def _of_space(self, space: Json) -> Place:
        link = DocumentLink(self._site, "space", str(space.get("space_id") or PERSONAL_LIBRARY))
        return Place(_title(space.get("name")), link, has_children=True)

    def _nodes(self, space: str, query: Query) -> list[Place]:
        def place(node: Json) -> Place:
            link = DocumentLink(self._site, "wiki", str(node.get("node_token")))
            return Place(_title(node.get("title")), link, bool(node.get("has_child")), space)

        return list(map(place, self._items(endpoints.NODES, query, space=space)))

    def _folder(self, token: str = "") -> list[Place]:
        """Return a folder's entries, with its folders first. Without a token, Feishu lists the top of the Drive."""
        places = []
        for file in self._items(endpoints.FOLDER, {"folder_token": token} if token else {}):
            self._site = service_of(str(file.get("url"))) or self._site
            target = part(file, "shortcut_info")
            kind = str(target.get("target_type") or file.get("type"))
            link = DocumentLink(self._site, kind, str(target.get("target_token") or file.get("token")))
            if find_link(link.url):  # A kind that has no address of its own cannot be subscribed to.
                places.append(Place(_title(file.get("name")), link, has_children=kind == "folder"))
        return sorted(places, key=lambda place: not place.has_children)

    def _items(self, endpoint: endpoints.Endpoint, query: Query, **path: str) -> list[Json]:
        return items_of(self._client.pages(endpoint, query, None, bulk=True, **path))


def _title(value: object) -> str:
    return one_line(clean(value)) or tr("Untitled")
