import pytest
from PIL import Image

from kbtray.capture.files.readers import ocr
from kbtray.capture.job_kinds import PICTURE_TEXT
from kbtray.capture.pages import picture_text, redo
from kbtray.core.errors import KbtrayError
from kbtray.processes import child
from tests.support import sample_files
from tests.support.extension_host import Connection
from tests.support.site import PARAGRAPH, article

pytestmark = pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")

CARDS = [
    "第一步把面粉和清水混合均匀以后静置半个小时，让面筋自己慢慢形成。接着加入酵种和盐，每隔半个小时折叠一次，一共折叠四次。",
    "第二步把整形好的面团放进藤篮，盖上湿布送进冰箱冷藏一整夜。低温让酵母放慢速度，风味却还在继续发展，割包也更容易。",
    "第三步把铸铁锅预热到二百五十度，盖上锅盖烘烤二十分钟，再开盖烤到表皮变成深褐色。出炉以后一定要彻底放凉才能切片。",
    "最后记得把当天的室温和发酵时间都写进笔记本，下一次就知道应该怎样调整。Keep a baking diary.",
]
COLOURS = ("red", "blue", "green")


def post(addresses):
    pictures = "".join(f'<p><img src="{address}" width=900></p>' for address in addresses)
    return f"<meta charset=utf-8><title>周末烘焙</title><article><p>做法都在图里。</p>{pictures}</article>"


def serve_post(site, pictures):
    return site.serve(
        "/post", post(site.serve(f"/{n}.png", data, "image/png") for n, data in enumerate(pictures))
    )


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cards")
    lines = ["\n".join(text[at : at + 24] for at in range(0, len(text), 24)) for text in CARDS]
    return [sample_files.drawn(folder / f"{n}.png", text).read_bytes() for n, text in enumerate(lines)]


@pytest.fixture
def blanks():
    return [sample_files.png(colour, (400, 300)) for colour in COLOURS]


@pytest.fixture
def reader(monkeypatch):
    """Stands in for OCR. It sees the colour of each picture, and does `reader.meanwhile` first."""

    def ask(name, files, **_):
        ask.meanwhile()
        ask.files += files
        return [f"A card in colour {Image.open(file).convert('RGB').getpixel((0, 0))}" for file in files]

    ask.files, ask.meanwhile = [], lambda: None
    monkeypatch.setattr(child, "ask", ask)
    return ask


def test_a_picture_post_gets_its_words_and_is_found(kb, site, cards):
    kb.run("add", serve_post(site, cards), as_process=True)
    (note,) = kb.notes()
    assert (note.status, note.is_untouched) == ("review", True)
    places = [
        note.body.index(words)
        for words in ("做法都在图里", "混合均匀", "冷藏一整夜", "彻底放凉", "Text in picture 4")
    ]
    assert places == sorted(places)
    assert kb.titles_found("铸铁锅") == ["周末烘焙"]
    assert not kb.app.ledger.unfinished()


def test_a_post_from_the_browser_gets_its_words_once_however_often_it_is_saved(kb, web, cards):
    kb.set(sources__extension=True)
    addresses = [f"http://cards.example/{n}.png" for n in range(2)]
    for _ in range(2):
        host = Connection(kb)
        finished = host.save("http://cards.example/post/1", post(addresses))
        given = {address: cards[addresses.index(address)] for address in finished["pictures"]}
        host.ask("add_pictures", note=finished["note"]["id"], pictures=given, is_last=True)
        host.close()
        assert kb.notes()[0].body.count("冷藏一整夜") == 1
    assert not web.requests


def test_no_retry_or_redo_doubles_the_words_or_reads_them_again(app, site, capture, finish, reader, blanks):
    first = capture(serve_post(site, blanks))
    for again in (
        redo.extract_again,
        redo.fetch_again,
        lambda app, key: app.ledger.add(PICTURE_TEXT.job(key)),
    ):
        again(app, first.id)
        assert (finish(first.id).body, app.ledger.unfinished()) == (first.body, [])
    assert (len(reader.files), app.vault.versions.of(first)) == (3, [])


def test_a_picture_that_comes_late_is_read_then(kb, site, capture, reader, blanks):
    url = serve_post(site, [*blanks[:2], b"not yet"])
    assert capture(url).body.count("A card") == 2
    site.serve("/2.png", blanks[2], "image/png")
    kb.run("retry")
    assert (kb.notes()[0].body.count("A card"), len(reader.files)) == (3, 3)


def test_what_the_user_writes_meanwhile_stays_and_what_they_delete_stays_deleted(
    kb, app, site, capture, finish, reader, blanks
):
    reader.meanwhile = lambda: kb.write((note := kb.notes()[0]).path, f"{note.text}\n我的批注\n")
    note = capture(serve_post(site, blanks))
    assert note.body.index("我的批注") < note.body.index("A card") and not note.is_untouched
    kb.write(note.path, note.text.partition("> *[")[0])
    redo.extract_again(app, note.id)
    assert "A card" not in finish(note.id).body


def test_a_failure_leaves_the_note_alone_and_raises_no_alarm(kb, site, capture, reader, blanks):
    def fail():
        raise KbtrayError("Out of memory.")

    reader.meanwhile = fail
    note = capture(serve_post(site, blanks))
    assert (note.status, note.get("error"), note.body.count("](../attachments/")) == ("review", "", 3)
    reader.meanwhile = lambda: None
    kb.run("retry")
    assert kb.notes()[0].body.count("A card") == 3


@pytest.mark.parametrize(
    ("sizes", "has_text", "is_read"),
    [
        ([(400, 300)], False, False),
        ([(400, 1600)], False, True),
        ([(400, 300), (64, 64), (65, 65)], False, False),
        ([(400, 300), (400, 301)], True, False),
    ],
)
def test_only_a_post_made_of_pictures_is_read(site, capture, reader, sizes, has_text, is_read):
    addresses = [
        site.serve(f"/{n}.png", sample_files.png("red", size), "image/png") for n, size in enumerate(sizes)
    ]
    long = article("长文", *[PARAGRAPH] * 6, *(f'图：<img src="{address}">' for address in addresses))
    assert ("A card" in capture(site.serve("/a", long if has_text else post(addresses))).body) == is_read


def test_without_ocr_nothing_is_queued(app, site, capture, reader, blanks, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    note = capture(serve_post(site, blanks))
    picture_text.queue_if_wanted(app, note)
    assert (note.status, reader.files, app.ledger.unfinished()) == ("review", [], [])


def test_recognised_text_stays_text_and_a_damaged_picture_stops_no_other(tmp_path):
    good = sample_files.drawn(tmp_path / "a.png", "See #recipe and <img src=x> here")
    (cut := tmp_path / "b.png").write_bytes(good.read_bytes()[:200])
    nothing, text = ocr.read_pictures([str(cut), str(good)])
    assert nothing == "" and r"\#recipe" in text and r"\<img" in text
