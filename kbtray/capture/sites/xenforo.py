"""XenForo forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    markers=("bbWrapper",),
    post="article.message, .js-post",
    body=".bbWrapper",
    clutter=".bbCodeBlock-expandLink, .bbCodeBlock-shrinkLink, .bbCodeBlock--code .bbCodeBlock-title,"
    " .js-unfurl-figure, .js-unfurl-desc, .bbCodeBlock--unfurl .contentRow-minor",
    author=".message-name, .MessageCard__user-info__name, .username",
    date="time",
)
