"""This rule reads Reddit posts with their comments, in the old and the new design."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    domains=("reddit.com",),
    post="shreddit-post, shreddit-comment, .thing > .entry",
    body="[slot='text-body'], [slot='post-media-container'], [slot='comment'], .usertext-body",
    author="a.author, a.author-name, [slot='commentMeta'] a[aria-haspopup]",
)
