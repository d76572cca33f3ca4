"""Zhihu: columns, and questions with their answers."""

from kbtray.capture.sites.rule import Layout, Thread

ARTICLE = Layout(
    domains=("zhuanlan.zhihu.com",),
    body=".Post-RichText",
    clutter=".RichText-MCNLinkCardContainer, .Catalog",
    title=".Post-Title",
    author=".AuthorInfo-name .UserLink-link",
    date=".ContentItem-time",
)
THREAD = Thread(
    domains=("zhihu.com",),
    post=".QuestionHeader, .AnswerItem",
    body=".QuestionRichText, .RichContent-inner .RichText",
    clutter=".RichText-MCNLinkCardContainer",
    title=".QuestionHeader-title",
    author=".AuthorInfo-name .UserLink-link",
    date=".ContentItem-time",
)
