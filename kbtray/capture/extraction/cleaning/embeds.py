"""This module replaces each embedded video, recording, post or document with a <player> that links to it."""

import re
from urllib.parse import parse_qs, quote, urlsplit

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.dom import Element

_PLAYERS = re.compile(
    r"youtube(?:-nocookie)?\.com/(?:embed|v/)|player\.(?:vimeo|bilibili|youku)\.com|v\.qq\.com/"
)
_EMBED = re.compile(
    r"[/._-](?:o?embed(?:ded|s)?|players?|outchain)(?:[/._?-]|$)|facebook\.com/plugins/(?:post|video)"
    r"|//(?:[\w-]+\.)*(?:datawrapper\.dwcdn\.net|flo\.uri\.sh|(?:docs|drive)\.google\.com|wistia\.(?:com|net)"
    r"|jsfiddle\.net|codesandbox\.io|stackblitz\.com|redditmedia\.com|streamable\.com|infogram\.com|embedly\.com"
    r"|tableau\.com|observablehq\.com|ourworldindata\.org)/"
)
_NOT_CONTENT = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|[/.]ads?[/.]|captcha|disqus|comments|newsletter|subscribe|signup"
    r"|substack\.com/embed$|beehiiv|forms?[/.]"
)
_TALL = re.compile(r"height: ?(?:[3-9]\d\d|\d{4})(?!\d)")  # The usual advert is 250 or 280 pixels high.
_TWEET = "https://x.com/i/status/{}"
_YOUTUBE = "https://www.youtube.com/watch?v={}"
_VIMEO = "https://vimeo.com/{}"
# Each of these frames shows a post, which has an address of its own.
_POSTS = [
    (re.compile(pattern), address)
    for pattern, address in (
        (r"platform\.(?:twitter|x)\.com/embed/.*?[?&]id=(\d+)", _TWEET),
        (
            r"embed\.bsky\.app/embed/([^/]+)/app\.bsky\.feed\.post/(\w+)",
            "https://bsky.app/profile/{}/post/{}",
        ),
        (r"^(https://(?:www\.)?instagram\.com/(?:p|reel|tv)/[\w-]+/)embed", "{}"),
        (r"^(https://[^/]+/@[^/]+/\d+)/embed", "{}"),
        (r"^https://(?:embed\.reddit|www\.redditmedia)\.com(/r/[^?]+)", "https://www.reddit.com{}"),
        (r"^(https://gist\.github\.com/[\w/-]+)\.js", "{}"),
    )
]
# A script turns each of these elements into a frame. The attribute completes the address.
_ELEMENTS = {
    "lite-youtube": ("videoid", _YOUTUBE),
    "amp-youtube": ("data-videoid", _YOUTUBE),
    "lite-vimeo": ("videoid", _VIMEO),
    "amp-vimeo": ("data-videoid", _VIMEO),
    "amp-twitter": ("data-tweetid", _TWEET),
    "amp-instagram": ("data-shortcode", "https://www.instagram.com/p/{}/"),
}
_ADDRESS_ATTRIBUTES = ("data-instgrm-permalink", "data-embed-url", "data-href", "data-url", "cite")
_POST_CLASSES = ("twitter-tweet", "instagram-media", "tiktok-embed", "fb-post", "fb-video", "mastodon-embed")
_SOURCES = ("data-src", "data-lazy-src", "data-cookieblock-src", "data-cmp-src", "src", "data")


def link_to_embeds(inventory: Inventory, base_url: str) -> None:
    root = inventory.root
    for player in list(root.iter("video", "audio", "amp-video", "amp-audio")):
        sources = (_source(each, base_url) for each in (player, *player.iter("source")))
        if address := next(filter(None, sources), ""):
            dom.become(
                player, "player", src=address, poster=dom.absolute(player.get("poster") or "about:", base_url)
            )
    for frame in list(root.iter("iframe", "amp-iframe", "embed", "object")):
        if address := _embedded_address(frame, _source(frame, base_url)):
            _add_player(frame, address)
    for script in list(root.iter("script")):
        if "//gist." in script.get("src", "") and (address := _post_address(script.get("src"))):
            _add_player(script, address)
    for element in list(root.iter(*_ELEMENTS)):
        attribute, address = _ELEMENTS[element.tag]
        if name := element.get(attribute):
            _add_player(element, address.format(quote(name)))
    for quotation in [*inventory.named(*_POST_CLASSES), *inventory.having("data-tweet-id")]:
        _link_to_post(quotation)


def is_player(address: str) -> bool:
    return bool(_PLAYERS.search(address))


def _source(element: Element, base_url: str) -> str:
    addresses = (dom.absolute(value, base_url) for name in _SOURCES if (value := element.get(name)))
    return next(filter(None, addresses), "")


def _embedded_address(frame: Element, address: str) -> str:
    """Return the address of what a frame shows, or "" if it is an advert, a form or a tracker."""
    if not address or is_player(address):
        return address
    if post := _post_address(address):
        return post
    is_content = (
        _EMBED.search(address) or frame.get("allowfullscreen") is not None or address.endswith(".pdf")
    )
    # A large frame in a figure or between the author's paragraphs is a demonstration or a chart.
    is_content = is_content or (_is_tall(frame) and _is_in_text(frame))
    if (
        not is_content
        or _NOT_CONTENT.search(address)
        or {"0", "1"} & {frame.get("width"), frame.get("height")}
    ):
        return ""
    # Embedly, Facebook and SoundCloud are given the address of what they are to show.
    query = parse_qs(urlsplit(address).query)
    inner = next((query[name][0] for name in ("url", "href") if name in query), "")
    return address if "//api." in inner else dom.absolute(inner, "") or address


def _is_tall(frame: Element) -> bool:
    return bool(_TALL.search(f"height:{frame.get('height')};{frame.get('style', '')}"))


def _is_in_text(frame: Element) -> bool:
    beside = (frame.getparent(), frame.getprevious(), frame.getnext())
    return frame.tag == "iframe" and any(each is not None and each.tag in ("p", "figure") for each in beside)


def _post_address(address: str) -> str:
    return next(
        (form.format(*match.groups()) for pattern, form in _POSTS if (match := pattern.search(address))), ""
    )


def _add_player(element: Element, address: str) -> None:
    element.addprevious(dom.make("player", src=address, poster=""))


def _link_to_post(quotation: Element) -> None:
    """Add a link to a post that a script would have drawn, unless the words that stand in for it have one."""
    links = [link for link in quotation.iter("a") if link.get("href")]
    if dom.has_descendant(quotation, "player") or any(map(dom.length_of, links)):
        return
    addresses = [*map(quotation.get, _ADDRESS_ATTRIBUTES), *(link.get("href") for link in links)]
    if (number := quotation.get("data-tweet-id", "")).isdecimal() and not dom.has_content(quotation):
        addresses.append(_TWEET.format(number))
    if address := next(filter(None, (dom.absolute(each, "") for each in addresses if each)), ""):
        quotation.append(dom.make("player", src=address, poster=""))
