"""These rules read GitHub's issues, pull requests and discussions, and rendered files such as a README."""

from kbtray.capture.extraction.sites.rule import ArticleRule, ThreadRule

THREAD = ThreadRule(
    domains=("github.com",),
    post=".timeline-comment, [data-testid='issue-body'], .react-issue-comment, .review-comment, .js-comment",
    body=".comment-body, .markdown-body",
    title=".js-issue-title, [data-testid='issue-title']",
    author="a.author, [data-testid='issue-body-header-author'], [data-testid='avatar-link']",
    date="relative-time",
)
FILE = ArticleRule(
    domains=("github.com",),
    body="article.markdown-body, #wiki-body .markdown-body",
    clutter="a.anchor",
    author="[rel='author']",
)
