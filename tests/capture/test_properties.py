"""What holds for any share text, address, export and page. No address here is ever fetched."""

import csv
import html
import io
import json
import re
import zipfile
from contextlib import suppress
from urllib.parse import urlsplit

import lxml.html
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kbtray.capture.copied_links import Verdict, judge
from kbtray.capture.extraction import extract, fragment_to_markdown
from kbtray.capture.imports.entries import Skipped
from kbtray.capture.imports.formats import read_export
from kbtray.capture.intake import fields_of, id_of
from kbtray.core.addresses import for_storing, host_of, is_listed, is_web_address, without_tracking
from kbtray.core.errors import KbtrayError
from kbtray.links.link_finding import copied_links, find_links
from kbtray.settings import Settings
from kbtray.text.folding import one_line
from kbtray.vault.identity import link_id

SETTINGS = Settings()
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def strung(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


ADDRESS_PIECES = (
    *"/?#@:[]()%&=!.\\中，℀ \n\t-1",
    "//",
    "a.com",
    "www.",
    "99999",
    "%2f",
    "%ff",
    "utm_a=",
    "token=",
    "::1",
)
ADDRESSES = st.tuples(
    st.sampled_from(["http://", "https://a.com/", "HTTP://u:p@a.com", "https://x.com/"]),
    strung(*ADDRESS_PIECES),
).map("".join)
WORDS = st.text("ab文章19-", min_size=1, max_size=6)
PLAIN_ADDRESSES = st.builds("https://example.com/{}/{}?id={}".format, WORDS, WORDS, st.integers(0))
PROSE = strung(*"的了文章ab1 ，。！【】《》()\n", "分享自", "复制链接打开", " - 知乎")


@given(PROSE, ADDRESSES, PROSE)
def test_any_link_that_is_found_can_be_judged_and_named(before, address, after):
    text = before + address + after
    assert {link.url for link in copied_links(text)} <= set(find_links(text))
    for url in find_links(text):
        assert url in text
        assert judge(url, SETTINGS) in Verdict
        assert link_id(url) == link_id(for_storing(url))


@given(WORDS, PLAIN_ADDRESSES, st.sampled_from(["", "。", ",", "）", "”！", " ", "\r\n"]))
def test_share_text_gives_exactly_its_link_and_title(title, url, ending):
    (link,) = copied_links(f"《题{title}》 {url}{ending}")
    assert (link.url, link.title, link.with_own_words()) == (url, "", (f"题{title}", ""))


@given(strung(*"今天开会ab ，。"), PLAIN_ADDRESSES, strung(*"今天开会ab ，。\n"))
def test_a_sentence_that_holds_a_link_is_never_captured(before, url, after):
    assert copied_links(f"我说{before} {url} {after}") == []


def test_a_bracket_that_opens_in_the_password_makes_no_address():
    assert not is_web_address("http://[::1%2f@]")


@given(ADDRESSES.filter(is_web_address))
def test_a_stored_address_is_the_same_page_on_the_same_host_with_no_password(url):
    stored = for_storing(url)
    assert (host_of(stored), link_id(stored), for_storing(stored)) == (host_of(url), link_id(url), stored)
    assert urlsplit(stored).password is None


@given(PLAIN_ADDRESSES, st.sampled_from(["utm_source", "fbclid", "spm"]), WORDS)
def test_tracking_makes_no_second_note_and_other_parameters_do(url, name, value):
    assert without_tracking(f"{url}&{name}={value}#{value}") == url
    assert link_id(f"{url}&page={value}") != link_id(url)


@given(
    strung(*".@:/#?", "%2e", "nas", "nas.lan", "evil.example", "80")
    .map("http://{}".format)
    .filter(is_web_address)
)
def test_trust_in_a_host_covers_only_it_and_its_subdomains(url):
    assert is_listed(url, ["nas.lan"]) == f".{host_of(url)}".endswith(".nas.lan")


def as_csv(links, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("url", "title", "note"), *links])
    return text.getvalue()


def as_bookmarks(links):
    items = ('<DT><A HREF="{}">{}</A><DD>{}\n'.format(*map(html.escape, link)) for link in links)
    return f"<DL><p>{''.join(items)}</DL>"


def as_karakeep(links):
    return json.dumps({"bookmarks": [{"content": {"url": u}, "title": t, "note": n} for u, t, n in links]})


def zipped(text):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("part.csv"), text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


FIELD = strung(*"a中,;|\t\"'<>&\\ \n", "&amp;", "</A>", most=8)
LINKS = st.lists(st.tuples(PLAIN_ADDRESSES, FIELD, FIELD), min_size=1, max_size=4)
WRITERS = st.sampled_from([as_csv, lambda links: as_csv(links, ";"), as_bookmarks, as_karakeep])


@given(LINKS, WRITERS)
def test_an_export_gives_back_every_link_title_and_remark(links, write):
    entries = read_export(write(links).encode(), "export")
    assert [(entry.url, entry.title, entry.remark) for entry in entries] == [
        (url, one_line(title), remark.strip()) for url, title, remark in links
    ]


def read_or_refuse(data):
    with suppress(KbtrayError):
        for entry in read_export(data, "export"):
            if isinstance(entry, Skipped):
                continue
            assert entry.text or is_web_address(entry.url)
            assert is_web_address(fields_of(entry)["source"]) or not entry.url
            assert id_of(entry)


@given(LINKS, WRITERS, st.booleans(), st.integers(0), st.binary(max_size=3), st.integers(0, 3))
def test_a_damaged_export_is_read_or_refused(links, write, is_zipped, place, patch, cut):
    data = zipped(write(links)) if is_zipped else write(links).encode()
    place %= len(data)
    read_or_refuse(data[:place] + patch + data[place + cut :])


DATES = strung(*"0139-/.:+ TZe年", "2024", "99999999", "UTC", "May", "pm", "inf")


@given(ADDRESSES, DATES, FIELD, st.sampled_from(["", 'sep="\n', "sep=\n\n", "<![x", "<!"]))
def test_odd_values_in_an_export_are_read_or_refused(url, date, text, opening):
    read_or_refuse(f"{opening}url,created,tags\n{url},{date},{text}".encode())
    bookmark = {"content": {"url": url, "text": text}, "createdAt": date}
    read_or_refuse(json.dumps({"bookmarks": [bookmark]}).encode())


TAGS = "p div b i s code pre a sup q ul ol li table tr td th h1 h2 blockquote math mi svg noscript button"
MARKUP = (
    *(f"<{tag}>" for tag in TAGS.split()),
    *(f"</{tag}>" for tag in TAGS.split()),
    *(
        "<br>",
        "<hr>",
        "<a href=/x>",
        "<a href='javascript:x'>",
        "<a href='http://['>",
        "<img src=/a.png alt=']('>",
    ),
    *(
        "<img src='file:///a.png'>",
        "<td colspan=3 rowspan=2>",
        "<ol start=7>",
        "<sup><a href=#fn1>1</a></sup>",
    ),
    *(
        "<p id=fn1>",
        "<video src=/v.mp4>",
        "<li><input type=checkbox disabled>",
        "<i a:b=1 {=2>",
        "<span data-tex=x>",
    ),
)
TEXTS = (
    *"*_`$|\\[]()!#- \n",
    "文字",
    "word",
    "&lt;script&gt;",
    "&lt;",
    "img src=x",
    "&gt;",
    "](javascript:x)",
    "```",
    "$x^2$",
)
PAGES = strung(*MARKUP, *TEXTS, most=25)


@given(PAGES)
def test_no_markup_gives_a_script_or_a_local_link(page):
    markdown = fragment_to_markdown(page, "https://example.com/")
    # This renderer has no footnotes, and would take one for a link's definition.
    rendered = RENDERER.render(re.sub(r"(?m)^\[\^\d\]: ", "", markdown))
    root = lxml.html.fragment_fromstring(rendered, create_parent="div")
    assert not root.xpath(".//script")
    assert all(address.startswith("https://example.com/") for address in root.xpath(".//@href|.//@src"))


@given(
    st.lists(
        st.sampled_from(
            [
                tag
                for tag in MARKUP
                if not any(word in tag for word in ("math", "svg", "noscript", "button", "video", "tex"))
            ]
        ),
        max_size=12,
    )
)
def test_no_markup_loses_a_word(tags):
    markdown = fragment_to_markdown(
        "".join(f"{tag}w{n}w " for n, tag in enumerate(tags)), "https://example.com/"
    )
    assert [markdown.count(f"w{n}w") for n in range(len(tags))] == [1] * len(tags)


@given(PAGES, st.booleans())
def test_any_page_is_extracted(page, whole_page):
    article = extract(page.encode(), "https://example.com/forum/1", whole_page=whole_page)
    assert (article.markdown + article.title).replace("\n", "").isprintable()
