"""This module changes what the mirror keeps in sync, and says beforehand what that will cost."""

import math
from collections.abc import Sequence

from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.feishu.api.client import client_of
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.job_kinds import Order, RootWork
from kbtray.feishu.mirror.source import PLAN, Plan, queue_listings, subscribed_roots
from kbtray.feishu.mirror.sync.planning import list_tree


def subscribe(context: Context, roots: Sequence[str]) -> None:
    """Add roots to the subscriptions, and switch the schedule on."""
    subscriptions = list(dict.fromkeys([*subscribed_roots(context), *roots]))
    context.settings_file.set({"mirror.subscriptions": subscriptions, MIRROR.switch: True})


def subscribe_and_start(context: Context, roots: Sequence[str]) -> None:
    """Make these the only subscriptions, and sync the new ones at once."""
    earlier = subscribed_roots(context)
    context.settings_file.set({"mirror.subscriptions": [root for root in earlier if root in roots]})
    if new := [root for root in roots if root not in earlier]:
        queue_listings(context, [Order(root, is_asked=True) for root in new])
        subscribe(context, new)


def estimate(context: Context, roots: Sequence[str]) -> str:
    """List the roots without reading any document, and return a sentence about what syncing them will cost."""
    plans = []
    for order in (Order(root, is_asked=True, is_dry=True) for root in roots):
        list_tree(context, order.key, RootWork(order, order.root))
        plans.append(context.state.get(PLAN.of(order.key)))
    return describe_cost(context, plans, is_listed_again=True)


def describe_cost(context: Context, plans: Sequence[Plan], *, is_listed_again: bool = False) -> str:
    """Say how many documents the listings have found to read, and how many calls that takes."""
    message = tr(
        "Documents to read: {due}. That takes about {calls} API calls, and one more for each image or attachment.",
        due=sum(plan.due for plan in plans),
        calls=sum(plan.calls + plan.listing_calls * is_listed_again for plan in plans),
    )
    if math.isfinite(left := client_of(context).budget.left(bulk=True)):
        message += " " + tr("This month {count} are left for documents.", count=int(left))
    return message
