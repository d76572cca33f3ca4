"""XenForo forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    marker="bbWrapper",
    post="article.message, .js-post",
    body=".bbWrapper",
    clutter=".bbCodeBlock-expandLink, .bbCodeBlock-shrinkLink, .bbCodeBlock--code .bbCodeBlock-title",
    author=".message-name, .MessageCard__user-info__name, .username",
    date="time",
)
