"""This rule reads XenForo forums, versions 1 and 2."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("bbWrapper", "messageText"),
    post="article.message, .js-post, li.message",
    body=".bbWrapper, .messageText",
    clutter=".bbCodeBlock-expandLink, .bbCodeBlock-shrinkLink, .bbCodeBlock--code .bbCodeBlock-title,"
    " .js-unfurl-figure, .js-unfurl-desc, .bbCodeBlock--unfurl .contentRow-minor, .quoteExpand",
    attachments=".message-attachments img",
    author=".message-name, .MessageCard__user-info__name, .username",
    date="time, .DateTime",
)
