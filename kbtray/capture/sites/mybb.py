"""MyBB forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    markers=("post_body",),
    post="#posts .post",
    body=".post_body",
    author=".author_information .largetext",
    date=".post_date",
)
