"""Invision Community forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    marker="commentContent",
    post="article.cPost, article.ipsEntry",
    body="[data-role='commentContent']",
    clutter="[data-el='edited']",
    author=".cAuthorPane_author, .ipsEntry__username",
    date="time",
)
