"""Small pages as people write them: all of the content stays, and none of the navigation."""

import pytest

from kbtray.capture.extraction import extract

URL = "https://leaf.example/notes/move.html"
ENGLISH = "We moved the build server last week, and it took longer than planned."
CHINESE = "上周我们迁移了构建服务器，花的时间比计划的要长。"
LINKS = [f'<a href="/{name}">Menu {name}</a>' for name in "abc"]
THEME = "".join(f'<nav class="{name}">{LINKS[0]}</nav>' for name in "abcdefghijklmnop")
FRAMES = [
    (f"<nav>{' '.join(LINKS)}</nav>", "<footer>Made with a text editor, near the sea.</footer>"),
    (f"<p>{' | '.join(LINKS)}</p><hr>", '<hr><p><a href="/">Back to home</a></p><p>© 2026 Leaf</p>'),
    (
        f"<ul><li>{'<li>'.join(LINKS)}</ul>",
        '<div id="sidebar"><p>I like tea, and I write about it.</p></div>',
    ),
]
BODY = """<h1>Moving</h1><p>{0}</p><p>{0}</p><h2 id="next">Steps</h2>
    <ul><li>Stop<ul><li>web<ol><li>now</li></ol></li></ul></li><li>Copy</li></ul>
    <p>Email the team, or sign in again.</p><p>{0}</p><pre>rsync -a\n  old new</pre>
    <table><tr><th>Host</th><th>Port</th></tr><tr><td>a</td><td>22</td></tr></table>
    <details><summary>Log</summary><p>Empty</p></details>
    <h2>Reading</h2><ul><li><a href="../disks.html">Disks</a></li><li><a href="nets.html">Nets</a></li></ul>"""
NOTE = """{0}\n\n{0}\n\n## Steps\n\n- Stop\n  - web\n    1. now\n- Copy\n
Email the team, or sign in again.\n\n{0}\n\n```\nrsync -a\n  old new\n```\n
| Host | Port |\n| --- | --- |\n| a | 22 |\n\nLog\n\nEmpty\n
## Reading\n\n- [Disks](https://leaf.example/disks.html)\n- [Nets](https://leaf.example/notes/nets.html)"""


def read(body, title="Moving - Leaf", url=URL):
    return extract(f"<title>{title}</title><body>{body}".encode(), url)


@pytest.mark.parametrize("sentence", [ENGLISH, CHINESE])
@pytest.mark.parametrize("wrapper", ["{}", "<article>{}</article>", "<table><tr><td>{}</table>"])
@pytest.mark.parametrize(("top", "bottom"), FRAMES)
def test_hand_written_page(top, bottom, wrapper, sentence):
    assert read(top + wrapper.format(BODY.format(sentence)) + bottom).markdown == NOTE.format(sentence)


@pytest.mark.parametrize("sentence", [ENGLISH, CHINESE])
def test_post_in_a_blog_theme(sentence):
    body = f'{THEME}<div class="post">{BODY.format(sentence)}</div>{FRAMES[2][1]}'
    assert read(body).markdown == NOTE.format(sentence)


def test_page_of_one_picture():
    body = FRAMES[0][0] + '<h1>Moving</h1><p><img src="van.png"></p>' + FRAMES[0][1]
    assert read(body).markdown == "![](https://leaf.example/notes/van.png)"


def test_list_item_around_the_whole_text_is_layout():
    assert read(f"<ol><li><p>{ENGLISH}</p><p>{CHINESE}</p></li></ol>").markdown == f"{ENGLISH}\n\n{CHINESE}"


def test_part_that_react_streams_last_stands_in_its_place():
    body = f"""<article><p>{ENGLISH}</p><template id="B:1"></template><p>{CHINESE}</p></article>
        <div hidden id="S:1"><pre>ls</pre></div>"""
    assert read(body).markdown == f"{ENGLISH}\n\n```\nls\n```\n\n{CHINESE}"


def test_shell_with_a_hidden_password_form_is_empty_and_no_wall():
    assert (
        read('<div id="app"></div><form style="display: none"><input type="password"></form>').markdown == ""
    )


def test_formula_over_several_lines():
    body = rf"<p>{ENGLISH} Let [tex]\alpha[/tex] be:</p><p>$$<br>\alpha = \beta<br>+ 1<br>$$</p>"
    assert read(body).markdown == ENGLISH + " Let $\\alpha$ be:\n\n$$\\alpha = \\beta + 1$$"


@pytest.mark.parametrize(
    "title",
    ["TCP / IP", 'Why: "a/b" 🎉', "Understanding std::vector", "git commit --amend", "A/B 测试：“入门” 🎉"],
)
@pytest.mark.parametrize("suffix", ["", " | Leaf Notes", " - Leaf"])
def test_title_stays_whole_and_loses_the_site(title, suffix):
    assert read(f"<p>{ENGLISH}</p>", title + suffix).title == title


@pytest.mark.parametrize(
    ("tab", "top"),
    [
        ("绿茶 - 百科", '<h1>绿茶<span class="mw-editsection">[<a href="/e">编辑</a>]</span></h1>'),
        ("News - 绿茶 | Leaf", '<h1><span class="label">News</span> 绿茶</h1>'),
        ("My notes - 绿茶", '<h1><a href="/">My notes</a></h1><h2>绿茶</h2>'),
        ("Leaf", '<h1>绿茶 <a href="#top">#</a></h1>'),
    ],
)
def test_title_carries_no_interface_text(tab, top):
    assert read(f"{top}<p>{ENGLISH}</p>", tab).title == "绿茶"


def test_replies_keep_attached_pictures_and_no_relative_date():
    post = """<article class="message"><b class="username">{}</b>{}<div class="bbWrapper">{}</div>
        <div class="message-attachments">{}</div></article>"""
    body = post.format("one", "", "Look", '<img src="/a.jpg">')
    body += post.format("two", '<time datetime="2026-03-04T05:06:07Z">Tuesday</time>', "Nice", "")
    assert (
        read(body).markdown == "Look\n\n![](https://leaf.example/a.jpg)\n\n---\n\n**two** 2026-03-04\n\nNice"
    )
