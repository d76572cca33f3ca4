"""These tests give the extractor pages as the browser extension sends them."""

import pytest

from kbtray.capture.extraction import extract
from tests.support.site import article

OLD, NEW = "https://example.com/old", "https://example.com/new"
CODE = "```python\nif hot:\n    pour()\n```"
SOURCE = "if hot:\n    pour()"


def read(html, url):
    return extract(html.encode(), url)


def navigated(head, heading="The new story"):
    return (
        article(heading)
        .replace("<html>", f'<html data-kbtray-loaded-from="{OLD}">')
        .replace(f"<title>{heading}</title>", head)
    )


def claims(title, address, author):
    return f"""<link rel=canonical href="{address}"><meta property=og:url content="{address}">
        <meta property=og:title content="{title}"><script type="application/ld+json">
        {{"@type": "Article", "headline": "{title}", "author": "{author}"}}</script>"""


@pytest.mark.parametrize("tab_title", ["The new story - Site", "The old story - Site"])
def test_claims_about_the_previous_page_are_dropped(tab_title):
    html = navigated(f"<title>{tab_title}</title>{claims('The old story', OLD, 'Ann')}")
    found = read(html.replace("article>", "div>"), NEW)
    assert (found.title, found.author, found.canonical_url) == ("The new story", "", "")


def test_claims_are_kept_if_the_page_has_renewed_them_or_only_dropped_its_tracking():
    found = read(navigated(claims("The new story", NEW, "Bo")), NEW)
    assert (found.author, found.canonical_url) == ("Bo", NEW)
    assert read(navigated(claims("The new story", NEW, "Bo")), f"{OLD}?utm_source=x").canonical_url == NEW


def test_a_hidden_article_is_kept_only_if_nothing_else_is_shown():
    hidden = (
        f"<div data-kbtray-unseen><p>{'An earlier view, which the page has only hidden. ' * 30}</p></div>"
    )
    assert "earlier view" in read(f"<nav>Home</nav>{hidden}", NEW).markdown
    assert (
        "earlier view"
        not in read(article("Shown").replace("</article>", f"{hidden}</article>"), NEW).markdown
    )


def test_a_player_is_linked_without_its_words_and_a_frame_has_its_own_base():
    player = "https://www.youtube.com/embed/1"
    frames = f"""<iframe src="{player}"></iframe><div data-kbtray-base="{player}">
        <p>Watch later, or share it.</p></div>
        <div data-kbtray-base="https://other.example/a/"><p><img srcset="s.png 1x, l.png 2x"></p></div>
        <p><noscript data-kbtray-source>&lt;img src="plain.png"&gt;</noscript></p>"""
    markdown = read(article("Frames").replace("<p>第2节", f"{frames}<p>第2节"), NEW).markdown
    assert (
        f"({player})\n\n![](https://other.example/a/l.png)\n\n![](https://example.com/plain.png)" in markdown
    )


def test_a_title_loses_its_padding_but_not_the_joiner_of_an_emoji():
    assert read(article("\u200d\u202c周\u200c报\u2064 👩\u200d💻\ufeff"), NEW).title == "周报 👩\u200d💻"


CHATS = {
    "ChatGPT": f"""<div data-message-author-role="user"><div>How?</div></div>
        <div data-message-author-role="assistant"><div class="markdown"><p>So:</p><pre><div><div>python</div>
        <button>Copy</button><div><code class="language-python">{SOURCE}</code></div></div></pre></div></div>""",
    "Claude": f"""<div data-testid="user-message"><p>How?</p></div><div class="font-claude-response"><p>So:</p>
        <div><button>Copy</button><div>python</div><div><pre><code>{SOURCE}</code></pre></div></div></div>""",
    "DeepSeek": f"""<div class="ds-message"><div>How?</div></div><div class="ds-message">
        <div class="ds-think-content"><div class="ds-markdown"><p>Hmm.</p></div></div><div class="ds-markdown">
        <p>So:</p>
        <div class="md-code-block"><div class="md-code-block-banner-wrap"><span>python</span>
        <div role="button">复制</div>
        </div><pre>{SOURCE}</pre></div></div></div>""",
    "Gemini": f"""<user-query><div class="query-text"><span class="cdk-visually-hidden">You said</span><p>How?</p></div>
        </user-query><model-response><message-content class="model-response-text"><p>So:</p><code-block>
        <div class="code-block-decoration"><span>Python</span></div><pre><code>{SOURCE}</code></pre></code-block>
        </message-content></model-response>""",
    "Kimi": f"""<div class="chat-content-item-user">How?<div class="segment-user-actions">编辑</div></div>
        <div class="chat-content-item-assistant"><div class="markdown"><div class="paragraph">So:</div>
        <div class="segment-code"><header class="segment-code-header"><span class="segment-code-lang">Python</span>
        </header><pre><code>{SOURCE}</code></pre></div></div></div>""",
}


@pytest.mark.parametrize("assistant", CHATS)
def test_a_chat_has_both_sides_in_order(assistant):
    found = read(f"<title>Tea - {assistant}</title><nav>Other chats</nav>{CHATS[assistant] * 2}", NEW)
    exchange = f"**Me**\n\nHow?\n\n---\n\n**{assistant}**\n\nSo:\n\n{CODE}"
    assert (found.title, found.markdown) == ("Tea", f"{exchange}\n\n---\n\n{exchange}")
    assert read(f"<title>{assistant}</title>{CHATS[assistant]}", NEW).title == "How?"


def post(number, name, text, more=""):
    return f"""<div data-testid="cellInnerDiv"><article data-testid="tweet"><img src="https://x.com/face.jpg">
        <div data-testid="User-Name"><a>{name}</a><a>@{name}</a><a href="/{name}/status/{number}">
        <time datetime="2026-01-0{number}T08:00:00Z">1h</time></a></div>
        <div data-testid="tweetText">{text}</div>{more}
        <div role="group">12 likes</div></article></div>"""


def test_a_thread_on_x():
    photo = """<div data-testid="tweetPhoto"><img src="https://x.com/tea.jpg"></div>"""
    quoted = (
        """<div><div data-testid="User-Name">Cy@cy</div><div data-testid="tweetText">Coffee</div></div>"""
    )
    html = (
        "<meta property=og:title content=X><meta property=og:description content='The first post only'>"
        + post(1, "Ann", "On tea <img alt=🍵 src=/emoji/1.svg>", photo)
        + post(2, "Ann", "Ask <div><a>@bo</a></div> too", quoted)
        + f"""<div data-testid="cellInnerDiv"><h2>Discover more</h2></div>{post(3, "Ad", "Buy")}"""
    )
    found = read(html, "https://x.com/Ann/status/1")
    assert (found.title, found.author, found.published) == ("On tea 🍵", "Ann", "2026-01-01")
    assert found.markdown == (
        "On tea 🍵\n\n![](https://x.com/tea.jpg)\n\n---\n\n**Ann** 2026-01-02\n\nAsk @bo too\n\n> **Cy**\n>\n> Coffee"
    )


def test_a_xiaohongshu_post_that_was_opened_from_another():
    state = f"""{{"note": {{"noteDetailMap": {{"{"a" * 24}": {{"note": {{"title": "旧", "desc": "旧的"}}}}}}}}}}"""
    html = f"""<script>window.__INITIAL_STATE__={state}</script><div id="noteContainer">
        <span class="username">茶铺</span>
        <div class="swiper-slide swiper-slide-duplicate"><img src="https://x.cn/2"></div>
        <div class="swiper-slide"><img src="https://x.cn/1"></div>
        <div class="swiper-slide"><img src="https://x.cn/2"></div>
        <div id="detail-title">新茶</div><div id="detail-desc">很香</div></div>"""
    found = read(html, f"https://www.xiaohongshu.com/explore/{'b' * 24}?xsec_token=1")
    assert (found.title, found.author) == ("新茶", "茶铺")
    assert found.markdown == "很香\n\n![](https://x.cn/1)\n\n![](https://x.cn/2)"


def test_a_video_does_not_get_the_description_of_the_one_before():
    html = """<meta property=og:title content=New><meta property=og:description content="The new one">
        <script>var ytInitialPlayerResponse = {"videoDetails": {"videoId": "old", "shortDescription": "Old"}}
        </script>"""
    assert read(html, "https://www.youtube.com/watch?v=new").markdown == "The new one"


def test_a_confluence_page():
    rows = "".join(
        f"<span data-ds--code--row><span data-ds--line-number={number}>{number}</span>{line}<br></span>"
        for number, line in enumerate(SOURCE.splitlines(), 1)
    )
    html = f"""<h1 id="title-text">Runbook</h1><div class="ak-renderer-wrapper"><div class="ak-renderer-document">
        <ul><li><a href="/a">Boil</a></li></ul>
        <span data-ds--code--code-block data-code-lang="python"><code>{rows}</code>
        </span></div></div><div class="ak-renderer-wrapper is-comment">
        <div class="ak-renderer-document">Nice</div></div>"""
    found = read(html, NEW)
    assert (found.title, found.markdown) == ("Runbook", f"- [Boil](https://example.com/a)\n\n{CODE}")


@pytest.mark.parametrize("dialog", ["<dialog open>{}</dialog>", "<div role=dialog aria-modal=true>{}</div>"])
def test_an_item_that_is_shown_in_a_dialog_at_its_own_address_is_the_page(dialog):
    def with_dialog(content):
        return navigated("<title>Ticket 42</title>", "The board").replace(
            "</article>", f"</article>{dialog.format(content)}"
        )

    ticket = (
        "The pump in the north cellar stops whenever the lift is called, and has to be started by hand. " * 3
    )
    assert read(with_dialog(f"<p>{ticket}</p>"), NEW).markdown == ticket.strip()
    behind = read(with_dialog(""), NEW).markdown
    for request in ("<p>We use cookies. {}</p>", "<p>{}</p><input type=email>"):
        assert behind in read(with_dialog(request.format(ticket)), NEW).markdown
