"""What the user typed into front matter outlasts every change that kbtray makes."""

import itertools
import re
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kbtray.core.errors import KbtrayError
from kbtray.vault import edits, twins
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft, Note

_serial = itertools.count()


def edited(kb, front, **changes):
    kb.app.vault.layout.check()
    kb.write("own.md", f"---\n{front}\n---\nbody\n")
    return edits.annotate(kb.app.vault, "own.md", **changes).front.text.rstrip("\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tags: #reading #ai #thesis", "tags: [new] #reading #ai #thesis"),
        ("tags: work #urgent #q3", "tags: [work, new] #urgent #q3"),
        ("tags:\n- a\n- #urgent", "tags:\n- a\n- #urgent\n- new"),
        (
            "tags: # why\n  - a # one\n  # between\n  - b\n# after",
            "tags: # why\n  - a # one\n  # between\n  - b\n  - new\n# after",
        ),
        ("tags: [a, # one\n  b] # two", "tags: [a, b, new] # one\n# two"),
        ("base: &b [x, y]\ntags: *b", "base: &b [x, y]\ntags: [x, y, new] # *b"),
        ("tags: [[Project X]]", "tags: ['[[Project X]]', new]"),
        ("tags: [[[A, B|c]], d]", "tags: ['[[A, B|c]]', d, new]"),
        ("tags:\n  - [[Project X]]\n  - '#a'", "tags:\n  - [[Project X]]\n  - '#a'\n  - new"),
        ("tags: ['#a', 'C# notes']", "tags: ['#a', C# notes, new]"),
        ("tags: [[A]], [[B, C]] # why", "tags: ['[[A]]', '[[B, C]]', new] # why"),
        ("tags: [#a, #b] # why\nup: [[A]] and more", "tags: ['#a', '#b', new] # why\nup: [[A]] and more"),
        ("  tags: [a]\n  b: 1", "  tags: [a, new]\n  b: 1"),
    ],
)
def test_adding_a_tag_keeps_comments_links_and_layout(kb, before, after):
    assert edited(kb, before, tags=["new"]) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "remark: compare with PR #42 before the talk",
            r'remark: "compare with PR #42 before the talk\nmore"',
        ),
        ("remark: first # a true comment", r'remark: "first\nmore" # a true comment'),
        ("remark: [[Some Note]]", r'remark: "[[Some Note]]\nmore"'),
        ("remark: [[Some Note]] is related", r'remark: "[[Some Note]] is related\nmore"'),
        ("remark: | # why\n  one # two\n  three", r'remark: "one # two\nthree\nmore" # why'),
        ("remark:\n  - one\n  - two", "remark:\n  - one\n  - two\n  - more"),
    ],
)
def test_a_remark_is_appended_to_what_was_typed(kb, before, after):
    assert edited(kb, before, remark="more") == after


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("tags:\n  inner: a", "holds keys of its own"),
        ("tags: &t [a]\nalso: *t", "alias"),
        ("a: 1\ntitle: one: two", "line 3"),
        ('a: "never closed\nb: 1', "line 2"),
    ],
)
def test_what_cannot_be_kept_is_refused_with_its_cause(kb, front, cause):
    with pytest.raises(KbtrayError, match=cause):
        edited(kb, front, tags=["new"])
    assert (kb.vault / "own.md").read_text() == f"---\n{front}\n---\nbody\n"


def test_a_title_cannot_hold_a_live_template():
    note = Note.new("a" * 16, "web", Draft("<% tp.file.title %>", "", {"tags": ["<%*"]}), datetime.now(UTC))
    assert "<%" not in note.text
    assert yaml.safe_load(note.front.text)["title"] == "<% tp.file.title %>"


def test_a_fold_keeps_the_summary_keywords_and_author_that_the_user_wrote(app, kb):
    def save(day, title, **fields):
        url = f"https://a.example/{day}"
        draft = Draft(title, "正文", {"source": url, **fields})
        return app.vault.create(link_id(url), "web", draft, datetime(2027, 1, day, tzinfo=UTC))

    first = save(1, "早的标题", keywords=["自动"], author="Page", summary="自动的摘要")
    second = save(2, "晚的标题", keywords=["自动"], author="Page")
    typed = second.text.replace("[自动]", "[我的词]").replace(
        "author: Page", "author: 我改的\nsummary: 我的摘要"
    )
    kb.write(second.path, typed)
    kept = twins.fold(app.vault, first, second)
    assert [kept.get(key) for key in ("keywords", "author", "summary")] == ["我的词", "我改的", "我的摘要"]
    assert (kept.title, kept.items("aliases")) == ("早的标题", ["早的标题", "晚的标题"])
    assert (kept.collected_at.day, kept.get("also_collected_at")[:10]) == (1, "2027-01-02")


# Each W becomes a word that occurs nowhere else.
LAYOUTS = [
    "KEY: W",
    "KEY: W W #W W",
    "KEY: W # W",
    "KEY: #W #W",
    "KEY: W, W",
    "KEY: 'W: W' # W",
    'KEY: "W # W"',
    "KEY: [W, W] # W",
    "KEY: [W, # W\n  W]",
    "KEY: [[W W]]",
    "KEY: [[[W|W]], W]",
    'KEY: "[[W#W]]"',
    "KEY: # W\n  - W # W\n  # W\n  - #W\n  - [[W]]",
    "KEY:\n- W\n- W: W",
    "KEY: | # W\n  W\n\n  W # W",
    "KEY: >-\n  W\n  W",
    "KEY: W\n  W #W",
    "KEY:\n  W: W # W",
    "W: &W [W]\nKEY: *ANCHOR",
    "KEY: [[W]], [[W]] W",
    "KEY: [#W, #W]",
    "KEY: W\nKEY: W",
    "# W\nKEY: W\n# W",
]
KEYS = """title tags remark keywords author published summary suggested_tags canonical aliases urls links shared_in
    source type via error redirected_to status read folder owner modified_at file private rating 评价""".split()  # noqa: SIM905
STEPS = ["tag", "untag", "remark", "fail", "fetch", "fetch short", "describe", "restore", "fold"]
handwritten = st.lists(
    st.tuples(st.sampled_from(KEYS), st.sampled_from(LAYOUTS)), max_size=6, unique_by=lambda pair: pair[0]
)


def type_into(kb, note, pairs, paragraph):
    """As in an editor. Gives the words that were typed."""
    lines, words = note.front.lines, []

    def word(_):
        words.append(f"word{next(_serial)}x")
        return words[-1]

    for key, layout in pairs:
        text = re.sub(r"\bW\b", word, layout).replace("KEY", key) + "\n"
        text = text.replace("ANCHOR", words[-2]) if "ANCHOR" in text else text
        if span := note.front.spans.get(key):
            lines[span] = [text] + [""] * (span.stop - span.start - 1)
        else:
            lines.append(text)
    kb.write(
        note.path, f"---\n{''.join(lines)}---\n\n{note.body}\n" + (f"\n{word(0)}\n" if paragraph else "")
    )
    return words


def take(vault, step, note, other):
    number = next(_serial)
    if step == "tag":
        edits.annotate(vault, note.path, [f"tag{number}", "passing"])
    elif step == "untag":
        edits.annotate(vault, note.path, untags=["passing"])
    elif step == "remark":
        edits.annotate(vault, note.path, remark=f"remark {number}")
    elif step == "fail":
        edits.mark_failed(vault, note.path, f"cause {number}")
    elif step.startswith("fetch"):
        fields = {"keywords": [f"k{number}"], "author": None, "published": "2020-01-01", "canonical": None}
        fields |= {"status": "review" if step == "fetch short" else None, "type": "web", "private": True}
        edits.write_content(vault, note.path, Draft(f"Title {number}", f"Text {number}", fields))
    elif step == "describe":
        fields = {"summary": f"s{number}", "suggested_tags": ["t"], "via": "cli", "owner": None, "file": None}
        edits.offer_fields(vault, note.path, fields)
    elif step == "restore" and note.is_untouched and (versions := vault.versions.of(note)):
        edits.restore_content(vault, note.path, versions[0].read())
    elif step == "fold" and note.path != other.path:
        twins.fold(vault, note, other)


@given(
    st.lists(st.tuples(handwritten, st.booleans(), st.booleans()), min_size=2, max_size=2),
    st.lists(st.tuples(st.sampled_from(STEPS), st.booleans()), min_size=1, max_size=6),
)
def test_no_typed_word_is_lost_through_edits_retries_new_versions_and_folds(kb, typing, steps):
    vault, ids, words = kb.app.vault, [], []
    for day, (pairs, paragraph, is_complete) in enumerate(typing, 1):
        url = f"https://a.example/{next(_serial)}"
        draft = Draft(url.removeprefix("https://"), f"<{url}>", {"source": url, "status": "pending"})
        note = vault.create(link_id(url), "web", draft, datetime(2027, 1, day, tzinfo=UTC))
        if is_complete:
            take(vault, "fetch", note, note)
        words += type_into(kb, vault.find(note.id), pairs, paragraph)
        ids.append(note.id)
    for step, is_second in [*steps, ("fold", False)]:
        notes = [note for note in map(vault.find, ids) if note]
        with suppress(KbtrayError):  # a refusal loses nothing either
            take(vault, step, notes[-is_second], notes[is_second - 1])
        written = "".join(note.text for note in kb.notes())
        assert [word for word in words if word not in written] == [], step
    for note in kb.notes():
        (kb.vault / note.path).unlink()
