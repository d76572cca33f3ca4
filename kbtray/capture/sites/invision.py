"""Invision Community forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    markers=("ipsLayout",),
    post="article.cPost, article.ipsEntry",
    body="[data-role='commentContent'], .cPost_contentWrap > .ipsType_richText",
    clutter="[data-el='edited'], [data-excludequote]",
    author=".cAuthorPane_author, .ipsEntry__username",
    date="time",
)
