"""CSDN blogs."""

from kbtray.capture.sites.rule import Layout

ARTICLE = Layout(
    domains=("csdn.net",),
    body="#content_views",
    clutter=".pre-numbering, .hljs-button, .hide-preCode-box, .toc",
    title="#articleContentId",
    author=".follow-nickName",
    date=".bar-content .time",
)
