"""This rule reads Invision Community forums."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("ipsLayout",),
    post="article.cPost, article.ipsEntry",
    body="[data-role='commentContent'], .cPost_contentWrap > .ipsType_richText",
    clutter="[data-el='edited'], [data-excludequote]",
    author=".cAuthorPane_author, .ipsEntry__username",
    date="time",
)
