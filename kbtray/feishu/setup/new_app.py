"""This module names what knew only the earlier app, when a scan has brought another."""

from collections.abc import Collection

from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.links import parse_link
from kbtray.feishu.mirror.source import subscribed_roots
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.feishu.setup import groups

_MOST_NAMED = 30


def what_must_add_it(context: Context) -> list[str]:
    """Return a sentence for the groups, the documents and the Bitable, as far as any of them is in use."""
    settings, advice = context.settings, []
    if names := [group.name for group in groups.chosen(context) if group.id in settings.feishu.chats]:
        advice.append(tr("This is a new app. Add its bot to these groups: {names}", names=_listed(names)))
    if settings.feishu.as_user:
        advice.append(tr("This is a new app, so authorise it again to read your documents."))
    elif names := _mirrored_roots(context):
        advice.append(
            tr(
                "This is a new app. Authorise it to read as you, or share these with it: {names}",
                names=_listed(names),
            )
        )
    if url := settings.bitable.url:
        advice.append(tr("This is a new app. Add it to the Bitable, with the right to edit: {url}", url=url))
    return advice


def _mirrored_roots(context: Context) -> list[str]:
    """Return the address of each wiki, folder and single document that is mirrored, after its name if it has one."""
    names = dict.fromkeys(subscribed_roots(context), "")
    for entry in (record.entry for record in MirrorStore(context).archive.records()):
        link = parse_link(entry.root)
        if link.token in (entry.token, entry.node):
            names[link.url] = entry.title
        elif not names.get(link.url):
            names[link.url] = "".join(entry.folders[:1])
    return [f"{name} <{url}>".strip() for url, name in names.items()]


def _listed(names: Collection[str]) -> str:
    more = f" (+{len(names) - _MOST_NAMED})" if len(names) > _MOST_NAMED else ""
    return ", ".join(list(names)[:_MOST_NAMED]) + more
