"""Times transcripts through the real commands and tray, and tries a real speech model.

    .venv/bin/python -m benchmarks.transcripts files
    scripts/desktop-session .venv/bin/python -m benchmarks.transcripts links
    .venv/bin/python -m benchmarks.transcripts speech http://127.0.0.1:PORT/v1 MODEL

`speech` needs espeak-ng, and a transcription endpoint on this computer.
"""

import argparse
import random
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.tray import measure_idle, report, time_copy, time_launch
from kbtray.vault.identity import link_id
from tests.support.instance import Instance, wait_for
from tests.support.site import PARAGRAPH, Site
from tests.support.subtitles import (
    paragraphs_of,
    rolling_vtt,
    scripted_player,
    srt,
    timed,
    video_page,
    vtt,
    words_of,
)

# Each recording says its sentence, and is then looked for by the words after it.
SPOKEN = [
    ("en-us", "Remember to buy coffee and bread on the way home from the station.", "coffee bread"),
    ("en-us", "The meeting about the new budget has moved to Thursday morning.", "budget Thursday"),
    ("en-us", "Elephants can recognize themselves in a mirror, and so can dolphins.", "elephants mirror"),
    ("en-us", "Please send the contract to the lawyer before the end of the month.", "contract lawyer"),
    ("en-us", "The garden needs water twice a week during the summer.", "garden water"),
    ("cmn-latn-pinyin", "今天下午三点开会，讨论明年的计划。", "明年的计划"),
    ("cmn-latn-pinyin", "请记得给妈妈打电话。", "打电话"),
]
FILLER = "This is the long part of the talk, in which nothing important is said. We will go on in a moment. "
LATE = ("Finally, the telescope discovered a distant planet.", "telescope planet")


def lines_of(hours, language):
    """A cue every two seconds, at the pace of a quick speaker."""
    chance, count = random.Random(1), int(hours * 1800)
    if language == "Chinese":
        text = "".join(filter(str.isalpha, PARAGRAPH))
        return [text[(start := chance.randrange(len(text) - 10)) : start + 10] for _ in range(count)]
    words = f"{FILLER} {' '.join(each[1] for each in SPOKEN[:5])}".lower().replace(".", "").split()
    return [" ".join(chance.choices(words, k=6)) for _ in range(count)]


def time_files(kb, _):
    kb.run("add", "This builds the dictionary's cache. 词典")
    forms = {"SRT": (".srt", srt), "VTT": (".vtt", vtt), "rolling VTT": (".vtt", rolling_vtt)}
    for hours in (0.1, 3, 30):
        for language in ("English", "Chinese"):
            for name, (suffix, write) in forms.items():
                times = []
                for run in range(3):
                    lines = [f"run{run}", *lines_of(hours, language)]
                    (file := kb.home / f"talk{suffix}").write_text(write(timed(lines, 2)), "utf-8")
                    started = time.perf_counter()
                    (added,) = kb.json("add", file)
                    times.append(time.perf_counter() - started)
                    assert words_of(kb.app.vault.find(added["id"]).body) == " ".join(lines).split()
                report(f"kbtray add, {hours} hours of {language} {name}", times)


def time_links(kb, stack, count=30):
    site = stack.enter_context(Site())
    site.serve("/en.vtt", rolling_vtt(timed(lines_of(0.5, "English"), 2)))
    players = {
        "a track": '<video src="/v.mp4"><track src="/en.vtt"></video>',
        "yt-dlp": scripted_player("/en.vtt"),
    }
    kb.set(capture__trusted_hosts=["127.0.0.1"], capture__use_browser=False)
    kb.skip_welcome()
    tray, _ = time_launch(kb)
    time_copy(kb, site.serve("/first", video_page("", "The first")))
    for name, player in players.items():
        notes, transcripts = [], []
        for number in range(count):
            url = site.serve(f"/{name[0]}{number}", video_page(player, f"Talk {number} with {name}"))
            time.sleep(0.4)
            started = time.perf_counter()
            notes.append(time_copy(kb, url))
            wait_for(lambda url=url: not kb.app.ledger.has(link_id(url)), interval=0.01)
            if paragraphs_of(kb.app.vault.find(link_id(url)).body):
                transcripts.append(time.perf_counter() - started)
        report(f"copy to searchable note, a video with {name}", notes)
        if transcripts:
            report(f"copy to its half-hour transcript, with {name}", transcripts)
    print("requests for the video:", site.paths.count("/v.mp4"))
    time.sleep(60)
    measure_idle(tray, seconds=10)


def try_speech(kb, address, model):
    kb.set(llm__speech_base_url=address, llm__speech_model=model)
    for number, (voice, text, query) in enumerate([*SPOKEN, ("en-us", FILLER * 45 + LATE[0], LATE[1])]):
        file = kb.home / f"recording-{number}.wav"
        subprocess.run(["espeak-ng", "-v", voice, "-s", "140", "-w", file, text], check=True)
        (added,) = kb.json("add", file)
        assert file.stem not in kb.titles_found(query)
        started = time.perf_counter()
        kb.run("transcribe", added["id"])
        seconds, heard = time.perf_counter() - started, paragraphs_of(kb.app.vault.find(added["id"]).body)
        is_found = [hit["title"] for hit in kb.json("search", query)[0] if not hit["guess"]][:1] == [
            file.stem
        ]
        print(
            f"{'found' if is_found else 'NOT FOUND'} by “{query}”, {seconds:.1f} s: {heard[-1]}", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["files", "links", "speech"])
    parser.add_argument("endpoint", nargs="*", help="for speech: the address, and the model")
    options = parser.parse_args()
    with ExitStack() as stack:
        kb = Instance(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(kb.close)
        if options.trial == "speech":
            try_speech(kb, *options.endpoint)
        else:
            {"files": time_files, "links": time_links}[options.trial](kb, stack)


if __name__ == "__main__":
    main()
