"""A tenant's documents, wikis and Drive. `Cloud(fake)` adds their routes and read scopes to the fake.

    cloud = Cloud(fake)
    space = cloud.space("手册")
    document = cloud.document("入职", text("你好"), parent=space)     # or a folder, or another wiki item
    document.edit(text("再见"))

An item has `url`, and `title`, `parent`, `is_shared` and `is_deleted`, which may be set at any time.
`cloud.library` and `cloud.drive` are parents that only the user's own token can read.
`cloud.without(route)` makes an endpoint absent.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from . import cloud_routes
from .blocks import listing

HOST = "https://tenant.feishu.cn"
_PATHS = {"sheet": "sheets", "bitable": "base", "folder": "drive/folder", "space": "wiki/settings"}
_DAY = 86400


@dataclass(eq=False)
class Item:
    fake: Any = field(repr=False)
    type: str
    id: str
    title: str
    parent: "Item | None" = None
    modified: float = 0
    owner: str = "ou_owner"
    content: Any = None  # a document's blocks, a spreadsheet's sheets or a file's bytes
    revision: int = 1
    target: "Item | None" = None  # of a shortcut
    is_shared: bool = True
    is_for_user: bool = False  # The user can read it and all below it, but it is not shared with the app.
    is_deleted: bool = False

    @property
    def space(self):
        item = self
        while item.parent:
            item = item.parent
        return item if item.type == "space" else None

    @property
    def node_token(self):
        return f"wik{self.id}"

    @property
    def own_url(self):
        return f"{HOST}/{_PATHS.get(self.type, self.type)}/{self.id}"

    @property
    def url(self):
        return f"{HOST}/wiki/{self.node_token}" if self.parent and self.space else self.own_url

    @property
    def is_private(self):
        return self.is_for_user or bool(self.parent and self.parent.is_private)

    @property
    def is_open_to_caller(self):
        return self.is_shared and (self.fake.is_called_by_user or not self.is_private)

    @property
    def is_readable(self):
        return self.is_open_to_caller and not self.is_deleted

    def edit(self, *blocks, title=None):
        self.title = title or self.title
        if blocks:
            self.content = listing(self.id, self.title, blocks)
        self.revision += 1
        self.modified = self.fake.clock()


class Cloud:
    def __init__(self, fake):
        self.fake, fake.cloud = fake, self
        self.items, self.media, self.users = {}, {}, {}
        self.lists_nothing = False  # how lost permission can look
        self.largest_reply = 10 * 2**20  # bytes of a sheet's values
        # Whether a formatted cell hides its picture's token, as one source says.
        self.formats_pictures = True
        fake.routes.extend(cloud_routes.ROUTES)
        fake.scopes.update(scope for route in cloud_routes.ROUTES for scope in route.scopes)
        fake.scopes.add(cloud_routes.READ_NAMES)

    def add(self, type, title, parent=None, id=None, **fields):
        """It was last edited a day ago, unless `modified` says otherwise."""
        id = id or (str(7000 + len(self.items)) if type == "space" else self.fake.new_id("T")[:27])
        fields.setdefault("modified", self.fake.clock() - _DAY)
        self.items[id] = Item(self.fake, type, id, title, parent, **fields)
        return self.items[id]

    @cached_property
    def library(self):
        """The user's personal library. It is not among the spaces that Feishu lists."""
        return self.add("space", "我的文档库", is_for_user=True)

    @cached_property
    def drive(self):
        """The top folder of the user's Drive."""
        return self.add("folder", "", is_for_user=True)

    def space(self, name):
        return self.add("space", name)

    def folder(self, name, parent=None):
        return self.add("folder", name, parent)

    def document(self, title, *blocks, **fields):
        item = self.add("docx", title, **fields)
        item.content = listing(item.id, title, blocks)
        return item

    def spreadsheet(self, title, sheets, merges=(), **fields):
        """`sheets` maps titles to rows; their ids are s0, s1 and so on. `merges` are the first sheet's.

        A tab that holds a Bitable has "<base's token>_<table's id>" in place of its rows.
        """
        names = ("start_row_index", "end_row_index", "start_column_index", "end_column_index")
        content = {
            f"s{place}": {"title": name, "values": rows, "merges": []}
            for place, (name, rows) in enumerate(sheets.items())
        }
        content["s0"]["merges"] = [dict(zip(names, merge, strict=True)) for merge in merges]
        return self.add("sheet", title, content=content, **fields)

    def shortcut(self, target, parent):
        return self.add("shortcut", target.title, parent, target=target)

    def medium(self, data):
        """The token of an image, an attachment or a board."""
        self.media[token := self.fake.new_id("M")[:27]] = data
        return token

    def cell_picture(self, data):
        """The value of a sheet's cell that holds a picture."""
        return {"type": "embed-image", "fileToken": self.medium(data), "text": "", "link": f"{HOST}/internal"}

    def children(self, parent):
        found = [item for item in self.items.values() if item.parent is parent and item.is_readable]
        return [] if self.lists_nothing else found

    def without(self, *names):
        self.fake.routes[:] = [route for route in self.fake.routes if route.name not in names]
