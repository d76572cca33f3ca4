"""These functions write digests and take them apart."""

import re
from datetime import datetime
from urllib.parse import unquote

from kbtray.recall.digests.writing import Digest

KINDS = {"points": "混合检索", "brief": "混合检索", "todos": "混合检索", "weekly": "", "monthly": ""}


def digest(app, kind, subject=None):
    subject = KINDS.get(kind, "混合检索") if subject is None else subject
    return Digest(app, app.indexer.searcher, kind, subject, datetime.now().astimezone())


def written(app, kind, subject=None):
    return digest(app, kind, subject).write().note


def quotations(note):
    """Each sentence with the path that it cites."""
    link = r"\[(?:\\.|[^\[\]\\])*\]\(\.\./([^()]+)\)"
    for line in note.body.split("\n"):
        if found := re.fullmatch(rf"- {link}(?: ✓)? — (.+)", line):
            yield found[2], unquote(found[1])
        elif found := re.fullmatch(rf"(?:- \[ \]|-|\d\.) (?!\*\*)(.+) — {link}", line):
            yield found[1], unquote(found[2])


def section(note, heading):
    return next(part for part in note.body.split("## ") if heading in part.partition("\n")[0])


def themes(review):
    return dict(re.findall(r"(?m)^## (.+) \((\d+)\)$", review.body))
