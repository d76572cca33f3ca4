"""Subtitles become paragraphs that hold every word once and in order."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kbtray.capture.transcripts.cues import read_cues
from kbtray.capture.transcripts.paragraphs import to_markdown
from kbtray.capture.transcripts.recording import Cue, Track, Transcript, best_first, stem_of
from kbtray.core.errors import KbtrayError
from kbtray.text.highlights import highlights_in
from kbtray.text.markdown import inline_tags
from tests.support.subtitles import paragraphs_of, rolling_vtt, srt, timed, vtt, words_of

LINES = ["混合检索先用关键词", "再用向量", "42", "Café is open"]


def written(subtitles, **more):
    data = subtitles.encode() if isinstance(subtitles, str) else subtitles
    return to_markdown(Transcript(read_cues(data), **more))


@pytest.mark.parametrize(
    "saved",
    [
        srt(timed(LINES)).encode("utf-8-sig"),
        srt(timed(LINES)).encode("utf-16"),
        srt(timed(LINES)).encode("gb18030"),
        srt(timed(LINES)).replace("\n", "\r\n").encode(),
        srt(timed(LINES)).replace("\n", "\r\r\n").encode(),
        srt(timed(LINES)).replace("\n", "\r").encode(),
        srt(timed(LINES)).replace("\n\n", "\n").encode(),
        srt(timed(LINES)).replace("\n", " \n").encode(),
        srt(timed(LINES)).replace("\n", "\n\n").encode(),
        srt(timed(LINES)).replace(",", ".").rstrip().encode(),
        f"\n\n{srt(timed(LINES))}\n\n".encode(),
        vtt(timed(LINES)).encode("utf-8-sig"),
        vtt(timed(LINES)).replace("00:00:", "00:").replace("\n", "\r\n").encode(),
        vtt(timed(LINES)).replace("\n\n", "\n\nNOTE a remark\non two lines\n\nname 1\n", 4).encode(),
        vtt(timed(LINES)).replace("WEBVTT", "WEBVTT - Title\n\nSTYLE\n::cue { color: red }").encode(),
        rolling_vtt(timed(LINES)).encode(),
        srt(timed(LINES)).replace(",", ":").encode(),
        srt(timed(LINES)).replace(",", "，").replace(":", "：").encode(),
        srt(timed(LINES)).replace(",", ", ").replace(":", ": ").encode(),
        srt(timed(LINES)).replace("00:00:00", "-00:00:00").encode(),
        srt(timed(LINES)).replace("000\n", "000  X1:40 X2:600 Y1:20 Y2:50\n").encode(),
        vtt(timed(LINES)).removeprefix("WEBVTT").encode(),
        vtt(timed(LINES)).replace("000\n", "000 ").encode(),
        vtt(timed(LINES))
        .removeprefix("WEBVTT")
        .replace("\n\n", "\n[")
        .replace("000\n", "000] ")[:-1]
        .encode(),
    ],
    ids=lambda _: "",
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saved):
    assert written(saved) == "**0:00** 混合检索先用关键词 再用向量 42 Café is open"


def test_styling_goes_and_all_else_stays_text():
    lines = [
        r"{\an8}<i>One</i> <font color='#fff'>two</font><br>three &amp; <c.yellow>four</c>",
        "<ruby>五<rt>wu</rt></ruby> a < b <script>alert(1)</script> ![x](http://a.example/x)",
        "# ==no== #tag [[link]] $x$ <% code %>",
    ]
    markdown = written(srt(timed(lines)))
    shown = MarkdownIt().renderInline(markdown)
    assert "One two three &amp; four 五 a &lt; b &lt;script&gt;" in shown
    assert shown.count("<") == 2  # They are the tags of the bold time.
    assert not highlights_in(markdown) and not inline_tags(markdown)


@pytest.mark.parametrize(
    ("time", "seconds"),
    [
        ("01:02:03,5", 3723.5),
        ("01:02:03:250", 3723.25),
        ("02:03:250", 123.25),
        ("100:00.000", 6000),
        ("2:03", 123),
    ],
)
def test_a_time_is_read_however_it_is_written(time, seconds):
    assert read_cues(f"1\n{time} --> {time}\nHello".encode()) == [Cue(seconds, seconds, "Hello")]


@pytest.mark.parametrize(
    ("marked_up", "plain"),
    [
        (r"{\pos(1,2)}one\Ntwo\h\hThree", "one two Three"),
        (r"Open C:\New", r"Open C:\New"),
        ("if a <b and c> d", "if a <b and c> d"),
        ('<span style="color:red"><em>one</em></span>', "one"),
    ],
)
def test_styling_takes_no_words_with_it(marked_up, plain):
    assert read_cues(srt(timed([marked_up])).encode())[0].text.split() == plain.split()


def test_machine_captions_with_silence_between_their_lines_are_not_doubled():
    cues = [(9 * n, 9 * n + 2, line) for n, line in enumerate(LINES)]
    held = [(end, end + 0.01, f"{line}\n ") for _, end, line in cues]
    assert words_of(written(vtt(sorted(cues + held)))) == " ".join(LINES).split()


def test_a_podcasts_words_stay_whatever_its_times_are():
    segments = [{"body": "Yes"}, {"body": "Why"}, {"body": "Yes"}, {"body": "So. " * 400, "endTime": "nan"}]
    assert words_of(written(json.dumps({"segments": segments}))) == ["Yes", "Why", "Yes", *["So."] * 400]


def test_a_huge_cue_of_dots_is_read():
    assert written(srt(timed(["." * 1_000_000 + "x"]))).count(".") == 1_000_000


def test_people_may_repeat_themselves():
    lines = ["No.", "No.", "No.", "Thank you", "Thank you very much", "and so on", "to the end"]
    assert words_of(written(srt(timed(lines)))) == " ".join(lines).split()
    assert words_of(written(rolling_vtt(timed(lines)))) == " ".join(lines).split()


@pytest.mark.parametrize(
    "cues",
    [
        ["a b", "a b\nc d", "c d\ne f", "e f\ng h i j k l"],
        ["a b", "a b c d", "a b c d e f", "g h", "g h i j k l"],
        ["a b c d e f", "c d e f g h", "e f g h i j", "g h i j k l"],
    ],
)
def test_each_way_of_rolling_is_undone(cues):
    assert words_of(written(srt(timed(cues)))) == list("abcdefghijkl")


@given(
    st.lists(st.lists(st.sampled_from(["so", "we", "go", "好", "的"]), min_size=1, max_size=6), min_size=3)
)
def test_machine_captions_keep_every_word(lines):
    lines = [f"start{number % 2} {' '.join(words)}" for number, words in enumerate(lines)]
    assert words_of(written(rolling_vtt(timed(lines)))) == " ".join(lines).split()


@given(st.text("0123:,.-> \nWEBVT{}<v", max_size=80))
def test_any_text_is_read_or_refused(text):
    try:
        assert isinstance(written(f"00:01 --> 00:02\n{text}") + written(text), str)
    except KbtrayError as error:
        assert "not in SRT" in str(error)


def test_three_hours_keep_every_word_in_paragraphs_of_a_readable_length():
    lines = [" ".join(f"w{line}x{word}" for word in range(7)) for line in range(3600)]
    for subtitles in (srt(timed(lines)), rolling_vtt(timed(lines))):
        markdown = written(subtitles)
        assert words_of(markdown) == " ".join(lines).split()
        assert all(150 < len(text) <= 600 for _, text in paragraphs_of(markdown)[:-1])
        assert paragraphs_of(markdown)[-1][0].startswith("2:59:")


def test_captions_without_punctuation_are_broken_at_the_longest_pause():
    cues = [
        (2 * n + (n >= 9) * 1.5, 2 * n + 2 + (n >= 9) * 1.5, f"第{n:02}句话就是这样说出来的")
        for n in range(30)
    ]
    (_, first), (time, second), *_ = paragraphs_of(written(srt(cues)))
    assert (first[-13:], time, second[:4]) == ("第08句话就是这样说出来的", "0:19", "第09句")
    assert first.count(" ") == 8


def test_punctuated_text_is_broken_at_a_sentence_and_chinese_is_joined_without_spaces():
    lines = ["混合检索把关键词", "和向量结合起来，", "效果更好。"] * 30
    texts = [text for _, text in paragraphs_of(written(srt(timed(lines))))]
    assert len(texts) > 1 and all(text.endswith("。") for text in texts)
    assert "".join(texts) == "".join(lines)


def test_chapters_and_speakers_start_paragraphs_that_link_to_their_moments():
    cues = [(0, 2, "<v Ann>Hello."), (2, 4, "<v Ann>Again."), (59.5, 61, "<v.loud Bo>Hi.</v> <v Ann>Bye.")]
    chapters = [Cue(60, 0, "The *end*"), Cue(0, 0, "Start"), Cue(30, 0, "Music only")]
    assert written(vtt(cues), chapters=chapters, stem="https://a.example/v#t=").split("\n\n") == [
        "### Start",
        "[0:00](https://a.example/v#t=0) **Ann**: Hello. Again.",
        r"### The \*end\*",
        "[0:59](https://a.example/v#t=59) **Bo**: Hi.",
        "[0:59](https://a.example/v#t=59) **Ann**: Bye.",
    ]


def test_a_podcasts_long_speech_is_cut_into_paragraphs_with_times_in_between():
    words = [f"word{number:03}" for number in range(300)]
    segments = [{"speaker": None, "startTime": "60", "endTime": 360, "body": " ".join(words)}]
    untimed = [{"startTime": None, "body": "Hello."}]
    markdown = written(json.dumps({"version": "1.0.0", "segments": untimed + segments}))
    assert words_of(markdown) == ["Hello.", *words]
    for time, text in paragraphs_of(markdown)[1:]:
        minutes, seconds = map(int, time.split(":"))
        assert abs(60 * minutes + seconds - 60 - int(text[4:7])) <= 1


@pytest.mark.parametrize(
    ("address", "stem"),
    [
        (
            "https://www.bilibili.com/video/BV1?p=2&t=5&vd_source=x",
            "https://www.bilibili.com/video/BV1?p=2&t=",
        ),
        ("https://www.youtube.com/watch?v=abc&t=9s#x", "https://www.youtube.com/watch?v=abc&t="),
        ("https://youtu.be/abc", "https://youtu.be/abc?t="),
        ("https://user:secret@vimeo.com/12#t=3", "https://vimeo.com/12#t="),
    ],
)
def test_a_moment_is_addressed_as_its_site_expects(address, stem):
    assert stem_of(address) == stem


def test_the_spoken_language_comes_first_and_then_a_person():
    tracks = [Track("", "ai-en", True), Track("", "en"), Track("", "ai-zh", True), Track("", "zh-Hans")]
    assert [track.language for track in best_first(tracks, "zh")] == ["zh-Hans", "ai-zh", "en", "ai-en"]


def test_adding_a_file_gives_its_paragraphs_and_one_without_cues_stays_text(kb, tmp_path):
    (talk := tmp_path / "讲座.srt").write_text(srt(timed(LINES)), "gb18030")
    (other := tmp_path / "other.vtt").write_text("Only a plain line")
    kb.run("add", talk, other)
    bodies = {note.title: note.body.partition("\n\n")[2] for note in kb.notes("")}
    assert bodies == {
        "讲座": "**0:00** 混合检索先用关键词 再用向量 42 Café is open",
        "other": "Only a plain line",
    }
    assert kb.titles_found("向量") == ["讲座"]


def test_a_long_silence_ends_even_a_short_paragraph_so_that_a_hit_is_on_time():
    cues = [(0, 2, "Welcome."), (8, 9, "So."), (754, 757, "Zebrafish.")]
    assert paragraphs_of(written(srt(cues))) == [("0:00", "Welcome. So."), ("12:34", "Zebrafish.")]
