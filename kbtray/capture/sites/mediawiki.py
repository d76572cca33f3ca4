"""Wikipedia and other MediaWiki sites."""

from kbtray.capture.sites.rule import Layout

ARTICLE = Layout(
    markers=("mw-content-text",),
    body="#mw-content-text",
    clutter="#toc, .toc, .navbox, .sidebar, .ambox, .noprint, .printfooter, .mw-cite-backlink, .sistersitebox",
    title="#firstHeading",
)
