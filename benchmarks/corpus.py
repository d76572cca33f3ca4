"""Vaults of any size for the benchmarks, made from the real Chinese text of a data folder.

The folder holds `retrieval/<set>/corpus.jsonl.gz` and `pages/zh/truth.jsonl`. That is about a million characters,
so sentences recur across a large vault and its vocabulary is smaller than a real one's.
"""

import gzip
import html
import itertools
import json
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

WORK = Path(__file__).parent.parent / "build" / "benchmarks"  # large vaults and the model are kept here
CHINESE_SETS = ("cmrc2018", "stard", "capretrieval")
_SENTENCES = re.compile(r"[^。！？\n]{6,}[。！？]")
_TITLE = re.compile(r"<title[^>]*>([^<]+)", re.IGNORECASE)
_TAGS = ["历史", "法律", "技术", "生活", "地理", "待读", "工作", "写作", "python", "机器学习", "产品", "摘录"]
_SITES = ["zhihu.com", "mp.weixin.qq.com", "juejin.cn", "sspai.com", "cnblogs.com", "zh.wikipedia.org"]
_SOURCE_CHARACTERS = 600
_FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def read_lines(file: Path) -> list[dict]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def real_questions(data_folder: Path) -> list[str]:
    """The Chinese queries of the retrieval sets."""
    files = [data_folder / "retrieval" / name / "queries.jsonl" for name in CHINESE_SETS]
    return [query["text"] for file in files for query in read_lines(file)]


def real_pages(data_folder: Path) -> list[tuple[str, str]]:
    """The title and the hand-checked text of each saved page outside `wide` that has both. Most are in English."""
    pages = {}
    for file in (data_folder / "pages" / name / "truth.jsonl" for name in ("articles", "mixed", "zh")):
        for page in read_lines(file):
            written = gzip.decompress(file.with_name(f"{page['id']}.html.gz").read_bytes())
            title = _TITLE.search(written.decode(page.get("encoding") or "utf-8", "replace"))
            if title and title[1].strip() and page["text"]:
                pages[" ".join(html.unescape(title[1]).split())] = page["text"]
    return list(pages.items())


def write_pages(pages: list[tuple[str, str]], vault: Path) -> None:
    """Write each title and text as a captured note, whose file is named by its place in the list."""
    vault.mkdir(parents=True, exist_ok=True)
    for number, (title, text) in enumerate(pages):
        front = f"id: a{number:015x}\ntitle: {json.dumps(title, ensure_ascii=False)}\ntype: web\n"
        time = (_FIRST_DAY + timedelta(hours=number)).isoformat()
        (vault / f"{number}.md").write_text(f"---\n{front}collected_at: {time}\n---\n\n{text}\n", "utf-8")


def write_notes(data_folder: Path, vault: Path, count: int, seed: int) -> list[Path]:
    """Notes of about 2,000 characters, with front matter and headings. The same seed gives the same notes."""
    sources, chance = list(_sources(data_folder)), random.Random(seed)
    files = []
    for number in range(count):
        time = _FIRST_DAY + timedelta(minutes=chance.randrange(1_500_000))
        note_id = f"{chance.getrandbits(64):016x}"
        title, body = _article(sources, chance)
        front = {
            "id": note_id,
            "title": title,
            "type": "web",
            "source": f"https://{chance.choice(_SITES)}/p/{number}",
            "collected_at": time.isoformat(),
            "tags": chance.sample(_TAGS, chance.randrange(3)),
        }
        lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front.items())
        files.append(vault / f"{time:%Y}" / f"{time:%Y%m%d-%H%M%S}-{title}-{note_id[:6]}.md")
        files[-1].parent.mkdir(parents=True, exist_ok=True)
        files[-1].write_text(f"---\n{lines}---\n\n{body}\n", "utf-8")
    return files


def articles(data_folder: Path, count: int, seed: int) -> Iterator[tuple[str, str]]:
    """Titles and Markdown bodies."""
    sources, chance = list(_sources(data_folder)), random.Random(seed)
    return (_article(sources, chance) for _ in range(count))


def _sources(data_folder: Path) -> Iterator[list[str]]:
    """Runs of neighbouring sentences."""
    files = [data_folder / "retrieval" / name / "corpus.jsonl.gz" for name in CHINESE_SETS]
    for file in [*files, data_folder / "pages" / "zh" / "truth.jsonl"]:
        run: list[str] = []
        for document in read_lines(file):
            for sentence in _SENTENCES.findall(document["text"] or ""):
                run.append(sentence.strip())
                if sum(map(len, run)) >= _SOURCE_CHARACTERS:
                    yield run
                    run = []


def _article(sources: list[list[str]], chance: random.Random) -> tuple[str, str]:
    blocks, length = [], chance.randint(1_300, 2_500)
    title = ""
    while length > 0:
        source = chance.choice(sources)
        sentences = chance.sample(source, max(1, len(source) // 2))
        title = title or _label(chance.choice(source))
        blocks.append(f"## {_label(chance.choice(source))}")
        unused = iter(sentences)
        while paragraph := "".join(itertools.islice(unused, chance.randint(2, 4))):
            blocks.append(paragraph)
            length -= len(paragraph)
    return title, "\n\n".join(blocks)


def _label(sentence: str) -> str:
    return max(re.findall(r"\w+", sentence) or ["笔记"], key=len)[:18]
