"""This rule reads MyBB forums."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("post_body",),
    post="#posts .post",
    body=".post_body",
    author=".author_information .largetext",
    date=".post_date",
)
