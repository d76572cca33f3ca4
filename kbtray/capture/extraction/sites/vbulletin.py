"""This rule reads vBulletin forums, versions 3 to 6."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("post_message_", "js-post__content-text"),
    post="li.b-post, li.postcontainer, li.postbit, table[id^='post']",
    body=".js-post__content-text, blockquote.postcontent, td > [id^='post_message_']",
    quote=".bbcode_quote",
    author=".author strong, .username, .bigusername",
    date="time, .postdate .date",
)
