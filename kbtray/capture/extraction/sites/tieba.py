"""This rule reads Baidu Tieba threads."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    domains=("tieba.baidu.com",),
    post=".l_post",
    body=".d_post_content",
    title=".core_title_txt",
    author=".p_author_name",
)
