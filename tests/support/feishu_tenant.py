"""An organisation whose documents make the mirror call every one of its endpoints."""

import re

from tests.support.fake_feishu import bitable as bases
from tests.support.fake_feishu.blocks import block, text
from tests.support.sample_files import png

COLOURS = ("red", "blue")
# Each endpoint has the roots whose sync calls it.
ROUTES = {
    **dict.fromkeys(["list_spaces", "get_node", "list_nodes", "get_document", "list_blocks"], ("page",)),
    **dict.fromkeys(
        ["list_children", "get_sheet", "get_user", "download_medium", "download_board"], ("page",)
    ),
    **dict.fromkeys(
        ["list_folder", "query_sheets", "sheet_metainfo", "list_tables", "download_file"], ("folder",)
    ),
    **dict.fromkeys(["batch_metas", "sheet_values", "list_fields", "list_records"], ("page", "folder")),
}


class Tenant:
    """It has one of everything that the mirror reads. Each piece of content is a word that ends in its version."""

    def __init__(self, mirror, cloud, roots=("page", "folder")):
        self.mirror, self.cloud, self.fake = mirror, cloud, cloud.fake
        self.fake.scopes.update(bases.READ)
        self.version = 0
        cloud.users |= {"ou_owner": "林", "ou_2": "周"}
        self.base = bases.Bitable(self.fake).base()
        self.table = self.base.table("任务", {"column0": bases.TEXT})
        self.record = self.table.add({})
        self.folder = cloud.folder("资料")
        self.source, self.embedded = cloud.document("源"), cloud.spreadsheet("嵌", {"甲": []})
        self.page = cloud.document("页", parent=cloud.document("上级", parent=cloud.space("库")))
        self.child = cloud.document("子页", parent=self.page)
        tabs = {"甲": [], "乙": [], "丙": f"{self.base.token}_{self.table.id}"}
        self.sheet = cloud.spreadsheet("表", tabs, parent=cloud.folder("内层", self.folder))
        self.file = cloud.add("file", "说明.txt", self.folder)
        self.whole_base = cloud.add("bitable", "计划", self.folder, id=self.base.token)
        self.board, self.image, self.picture = (
            cloud.medium(b""),
            cloud.medium(png()),
            cloud.cell_picture(png("green")),
        )
        self.roots = [getattr(self, name) for name in roots]
        self.write()

    def write(self):
        n = self.version
        self.source.edit(block("source_synced", text(f"synced{n}"), id="s"))
        self.embedded.content["s0"]["values"] = [[f"embedded{n}", self.picture]]
        self.table.fields[0].name = f"column{n}"
        self.table.edit(self.record, {f"column{n}": f"record{n}"})
        self.cloud.media[self.board] = png(COLOURS[n % 2])
        self.page.edit(
            text(f"paragraph{n} ", {"mention_user": {"user_id": "ou_2"}}),
            block("reference_synced", source_document_id=self.source.id, source_block_id="s"),
            block("sheet", token=f"{self.embedded.id}_s0"),
            block("bitable", token=f"{self.base.token}_{self.table.id}"),
            block("image", token=self.image),
            block("board", token=self.board),
        )
        self.child.edit(text(f"child{n}"))
        for tab, word in (("s0", "first"), ("s1", "second")):
            self.sheet.content[tab]["values"] = [[f"{word}{n}"]]
        self.file.content = f"file{n}".encode()
        for item in (self.sheet, self.file, self.whole_base):
            item.edit()
        self.fake.clock.advance(3601)  # Nothing is read again merely for being recent, and no name is cached.

    def edit(self):
        self.version += 1
        self.write()

    def sync(self, *options, code=0):
        return self.mirror.sync(*self.roots, *options, code=code)

    def notes(self):
        return {note.path: note for note in self.mirror.kb.notes()}

    def content(self):
        """All that must survive, less the versions: places, owners, marks, words and the number of pictures."""
        return {
            path: (note.get("owner"), note.get("feishu_state"), without_versions(note.body))
            for path, note in self.notes().items()
        }

    def assert_current(self):
        bodies = " ".join(note.body for note in self.notes().values())
        assert set(_VERSIONED.findall(bodies)) == {str(self.version)}
        if self.page not in self.roots:
            return
        page = self.mirror.note(self.page)
        board = (self.mirror.kb.vault / page.path).parent / page.body.rpartition("](")[2].removesuffix(")")
        assert board.read_bytes() == self.cloud.media[self.board]

    def assert_replay_agrees(self):
        texts = {path: note.text for path, note in self.notes().items()}
        self.mirror.run("replay")
        assert {path: note.text for path, note in self.notes().items()} == texts


_VERSIONED = re.compile(r"\b(?:synced|embedded|column|record|paragraph|child|first|second|file)(\d+)\b")


def without_versions(body):
    return re.sub(r"\d+", "", re.sub(r"attachments/\w+", "", body))
