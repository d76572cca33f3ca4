"""This rule reads Discuz! forums."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("postmessage_",),
    post="#postlist > div[id^='post_']",
    body=".t_fsz, .pcb",
    clutter=".pstatus, .modact, .aimg_tip, .attach_nopermission, .blockcode > em",
    title="#thread_subject",
    author=".authi .xw1",
    date="[id^='authorposton']",
)
