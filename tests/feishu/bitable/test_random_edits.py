"""Random edits on both sides, with syncs that fail in between. The expected result never consults the merge.

Each edit adds a word that is unique, or removes one that the editing side can see, so whatever the order of
the syncs, exactly the words that were added and not removed must be left on both sides.
"""

import itertools
import random
from collections import Counter, defaultdict
from contextlib import suppress

import pytest

from kbtray.core.errors import PassingError, WaitError
from kbtray.vault.identity import link_id
from tests.support.fake_feishu.faults import HTTP_FAULTS
from tests.support.feishu_bitable import WRITES, url_cell

STEPS = 120
LISTS = {"tags": "Tags", "remark": "Remark", "summary": "Summary"}


class Story:
    def __init__(self, synced, seed, *, loses_base):
        self.synced, self.dice, self.loses_base = synced, random.Random(seed), loses_base
        self._serial = itertools.count()
        self.ids, self.private = [], set()
        self.added, self.removed = defaultdict(set), set()
        self.titles = defaultdict(dict)  # each side's last, unless the other typed over it
        self.read = defaultdict(bool)
        self.reader = {}  # the side that ticks, so that the last tick is the right answer
        self.lost_replies = 0

    def step(self):
        actions = {
            self.new_note: 2, self.new_row: 1, self.edit_note: 8, self.edit_row: 8, self.toggle_private: 1,
            self.delete_row: 0.5, self.copy_row: 0.5, self.failing_sync: 5, self.quiet_sync: 1,
            self.synced.lose_base: self.loses_base,
        }  # fmt: skip
        self.dice.choices(list(actions), list(actions.values()))[0]()

    def word(self, field=""):
        """A text may look like a formula, but a tag may not have `=` in it."""
        return self.dice.choice(["词", "w", "x" if field == "tags" else "=x", "é"]) + str(next(self._serial))

    def new_note(self):
        self.ids.append(self.synced.note(self.word()))

    def new_row(self):
        url, tag = f"https://b.example/{next(self._serial)}", self.word("tags")
        self.synced.table.add({"Link": url_cell(url), "Tags": [tag]})
        self.ids.append(link_id(url))
        self.added[link_id(url), "tags"].add(tag)

    def edit_note(self):
        if note := self.synced.read(self.dice.choice(self.ids)):
            shown = {"tags": note.tags, "title": note.title} | {
                field: note.get(field).splitlines() for field in ("remark", "summary")
            }
            field, value = self._change(note.id, "note", shown)
            self.synced.edit(note.id, **{field: value})

    def edit_row(self):
        note_id = self.dice.choice(self.ids)
        if len(self.synced.row_ids(note_id)) == 1:
            cells = self.synced.row(note_id)
            shown = {"tags": cells.get("Tags", []), "title": cells.get("Title")} | {
                field: cells.get(LISTS[field], "").splitlines() for field in ("remark", "summary")
            }
            field, value = self._change(note_id, "row", shown)
            self.synced.edit_row(note_id, **{field.title(): value})

    def _change(self, note_id, side, shown):
        field = self.dice.choice([*LISTS, "tags", "title", "read"])
        if field == "read" and self.reader.setdefault(note_id, side) == side:
            self.read[note_id] ^= True
            return field, self.read[note_id] or None
        if field not in LISTS:
            kept = {each: title for each, title in self.titles[note_id].items() if title != shown["title"]}
            self.titles[note_id] = kept | {side: self.word()}
            return "title", self.titles[note_id][side]
        words = list(shown[field])
        if (
            own := [word for word in words if word in self.added[note_id, field]]
        ) and self.dice.random() < 0.4:
            words.remove(gone := self.dice.choice(own))
            self.removed.add(gone)
        else:
            words.append(self.word(field))
            self.added[note_id, field].add(words[-1])
        return field, words if field == "tags" else "\n".join(words) or None

    def toggle_private(self):
        if note := self.synced.read(self.dice.choice(self.ids)):
            self.private ^= {note.id}
            self.synced.edit(note.id, private=note.id in self.private or None)

    def delete_row(self):
        """After a sync, since deleting a row rightly throws away what was typed in it."""
        self.quiet_sync()
        for row_id in self.synced.row_ids(self.dice.choice(self.ids)):
            self.synced.table.delete(row_id)

    def copy_row(self):
        self.quiet_sync()
        if self.synced.row_ids(note_id := self.dice.choice(self.ids)):
            self.synced.table.add(self.synced.row(note_id))

    def quiet_sync(self):
        self.synced.sync()

    def failing_sync(self):
        fake, before = self.synced.fake, len(self.synced.fake.calls)
        for route in self.dice.sample(WRITES[:3], 2):
            fake.faults.add(self.dice.choice(["drop_reply", "drop_reply", "truncate", "drop"]), route)
        fake.faults.add(self.edit_row, "get_records", after=self.dice.randrange(2))
        fake.faults.random(self.dice.random(), rate=0.1, kinds=(*HTTP_FAULTS, "empty_page"))
        with suppress(PassingError, WaitError):
            self.synced.one_round()
        fake.faults.clear()
        self.lost_replies += sum(
            call.route in WRITES and call.code == 0 and call.fault in ("drop_reply", "truncate")
            for call in fake.calls[before:]
        )

    def check(self):
        synced = self.synced
        assert Counter(note.id for note in synced.kb.notes()) == Counter(self.ids)
        rows = Counter(cells["kbtray"][:16] for cells in synced.table.rows().values())
        assert max(rows.values()) == 1
        unfetched = {note.id for note in synced.kb.notes("pending")}
        assert set(self.ids) - self.private - unfetched <= rows.keys() <= set(self.ids) - self.private
        for note in map(synced.read, self.ids):
            words = {"tags": note.tags} | {
                field: note.get(field).splitlines() for field in ("remark", "summary")
            }
            for field, found in words.items():
                found = [word for word in found if not word.startswith("Title in the table: ")]
                expected = self.added[note.id, field] - self.removed
                # With no base, a text that both sides changed keeps every line of both.
                spare = self.removed if self.loses_base and field != "tags" else set()
                assert expected <= set(found) <= expected | spare and len(found) == len(set(found))
            for title in self.titles[note.id].values():
                assert title == note.title or f"Title in the table: {title}" in words["remark"]
            assert (note.get("read") == "true") == self.read[note.id]
            if note.id in rows:
                cells = synced.row(note.id)
                assert cells["Title"] == note.title and cells["Link"]["link"] == note.source
                assert sorted(cells.get("Tags", [])) == sorted(note.tags)
                assert (cells.get("Remark", ""), cells.get("Summary", "")) == (
                    note.get("remark"),
                    note.get("summary"),
                )
                assert cells.get("Read", False) == self.read[note.id]


# The quick runs meet each of the fake's quirks, and each way with the base, at least once.
QUICK = [(0, True), (1, False), (2, True), (3, False)]
RUNS = [(seed, loses_base) for seed in range(6) for loses_base in (False, True)]


@pytest.mark.parametrize(
    ("seed", "loses_base"),
    [run if run in QUICK else pytest.param(*run, marks=pytest.mark.slow) for run in RUNS],
)
def test_both_sides_converge_and_no_edit_is_lost(synced, seed, loses_base):
    bitable = synced.bitable
    bitable.reverses_replies, bitable.splits_text = seed % 2, seed % 3
    bitable.remembers_client_tokens, bitable.replay_code = seed % 4, (0, 1254608, 1255006)[seed % 3]
    story = Story(synced, seed, loses_base=loses_base)
    for _ in range(3):
        story.new_note()
    for _ in range(STEPS):
        story.step()

    synced.sync(full=True)

    story.check()
    synced.assert_settled()
    assert story.lost_replies
