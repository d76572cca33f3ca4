import pytest

from kbtray.capture.extraction import fragment_to_markdown

PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw="
PREVIEW = "data:image/jpeg;base64," + "A" * 600


def convert(html):
    return fragment_to_markdown(html, "https://example.com/")


@pytest.mark.parametrize(
    "html",
    [
        f'<picture><source media="(max-width: 9em)" srcset="/s.jpg"><source data-srcset="/leaf.jpg">'
        f'<img src="{PIXEL}"></picture>',
        '<picture><source media="(max-width: 9em)" srcset="/s.jpg"><img src="/leaf.jpg"></picture>',
        '<picture><source srcset="/s.jpg 300w, /leaf.jpg 900w"></picture>',
        f'<img src="{PIXEL}" data-hi-res="/leaf.jpg">',
        f'<img src="{PREVIEW}" data-full-image="/leaf.jpg">',
        '<img src="/a/placeholder.png" data-sizes="auto" data-set="/s.jpg 300w, /leaf.jpg 900w">',
        """<img data-src='{"small": {"src": "//example.com/leaf.jpg"}}'>""",
        '<img class="lazy" src="/3x2.png" data-hover="/other.jpg" data-wanted="/leaf.jpg">',
        '<div class="delayed" data-src="/leaf.jpg"></div>',
        '<img src="/leaf.jpg" data-hover="/other.jpg">',
        '<img src="/leaf-40x30.jpg"><noscript><img src="/leaf.jpg"></noscript>',
        '<figure><div><img src="/p/9f.jpg?w=20"></div><noscript><img src="/leaf.jpg"></noscript></figure>',
        f'<div><img aria-hidden="true" src="{PREVIEW}"><img src="/leaf.jpg"><noscript><img src="/leaf.jpg">'
        f"</noscript></div>",
        '<div><img class="lqip" src="/leaf-small.jpg"><img data-src="/leaf.jpg"></div>',
    ],
)
def test_a_lazy_picture_appears_once_at_its_real_address(html):
    assert convert(html) == "![](https://example.com/leaf.jpg)"


def test_the_picture_beside_a_fallback_for_another_stays():
    markdown = convert('<div><img src="/pot.jpg"><noscript><img src="/leaf.jpg"></noscript></div>')
    assert markdown == "![](https://example.com/pot.jpg)![](https://example.com/leaf.jpg)"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            '<h3>Tea <a href="/b"><img src="/a.png"></a></h3>',
            "### Tea\n\n[![](https://example.com/a.png)](https://example.com/b)",
        ),
        ('<h3><b><img src="/a.png"></b>Tea</h3>', "![](https://example.com/a.png)\n\n### Tea"),
        ('<h3><img src="/a.png" width="16"> Tea</h3>', "### Tea"),
        ('<h3><img src="/a.png"></h3>', "![](https://example.com/a.png)"),
    ],
)
def test_a_picture_leaves_its_heading(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize(
    ("html", "address"),
    [
        (
            '<iframe src="https://www.instagram.com/p/Ab1/embed/captioned/"></iframe>',
            "https://www.instagram.com/p/Ab1/",
        ),
        ('<iframe src="https://social.example/@tea/12/embed"></iframe>', "https://social.example/@tea/12"),
        ('<iframe data-src="https://codepen.io/tea/embed/x"></iframe>', "https://codepen.io/tea/embed/x"),
        (
            '<iframe src="//cdn.embedly.com/widgets/media.html?url=https%3A%2F%2Fv.example%2F1"></iframe>',
            "https://v.example/1",
        ),
        ('<iframe src="https://tv.example/9" allowfullscreen></iframe>', "https://tv.example/9"),
        (
            '<blockquote class="twitter-tweet"><a href="https://x.com/tea/status/7"></a></blockquote>',
            "https://x.com/tea/status/7",
        ),
        (
            '<div class="fb-post" data-href="https://www.facebook.com/tea/posts/7"></div>',
            "https://www.facebook.com/tea/posts/7",
        ),
        ('<lite-youtube videoid="a1"></lite-youtube>', "https://www.youtube.com/watch?v=a1"),
        ('<script src="https://gist.github.com/tea/0a.js"></script>', "https://gist.github.com/tea/0a"),
    ],
)
def test_an_embed_leaves_a_link(html, address):
    assert convert(f"<div>{html}</div>").endswith(f"]({address})")


@pytest.mark.parametrize(
    "frame",
    [
        'src="https://www.googletagmanager.com/ns.html"',
        'src="https://ads.example/player/1"',
        'src="https://stats.example/embed/1" width="1" height="1"',
        'src="javascript:embed.go()" allowfullscreen',
    ],
)
def test_other_frames_leave_nothing(frame):
    assert convert(f"<iframe {frame}></iframe>") == ""


def test_a_diagram_leaves_its_words_and_an_icon_nothing():
    diagram = "<svg><title>Steps</title><text>Pick</text><foreignObject><p>Steam</p></foreignObject></svg>"
    icon = '<svg viewBox="0 0 24 24"><title>Share</title><path d="M0 0"/></svg>'
    assert convert(diagram + icon) == "Diagram, not saved: Steps · Pick · Steam"
