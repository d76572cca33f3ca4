"""These rules read Zhihu's columns, and its questions with their answers."""

from kbtray.capture.extraction.sites.rule import ArticleRule, ThreadRule

ARTICLE = ArticleRule(
    domains=("zhuanlan.zhihu.com",),
    body=".Post-RichText",
    clutter=".RichText-MCNLinkCardContainer, .Catalog",
    title=".Post-Title",
    author=".AuthorInfo-name .UserLink-link",
    date=".ContentItem-time",
)
THREAD = ThreadRule(
    domains=("zhihu.com",),
    post=".QuestionHeader, .AnswerItem",
    body=".QuestionRichText, .RichContent-inner .RichText",
    clutter=".RichText-MCNLinkCardContainer",
    title=".QuestionHeader-title",
    author=".AuthorInfo-name .UserLink-link",
    date=".ContentItem-time",
)
