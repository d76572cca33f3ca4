"""This module holds `kbtray feishu login`, which sets Feishu up from a terminal or a script."""

import sys
from collections.abc import Sequence
from datetime import datetime

import click

from kbtray.app import App
from kbtray.cli.console import open_app, say
from kbtray.cli.feishu.scanning import exit_on_problems, scan_in_terminal, tell
from kbtray.cli.secret import read_secret
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.permission_advice import MissingScopeError
from kbtray.feishu.api.shapes import Json
from kbtray.feishu.setup import checking, groups
from kbtray.feishu.setup import login as by_hand
from kbtray.feishu.setup.groups import ChatGroup, SetupFindings
from kbtray.feishu.setup.registration import Registration
from kbtray.settings.feishu import BRANDS


@click.command()
@click.option("--scan", is_flag=True, help="Make the app by scanning a code with Feishu. Nothing is asked.")
@click.option("--documents", is_flag=True, help="With --scan: prepare the app for `kbtray feishu authorize`.")
@click.option("--app-id", help="From the developer console. It begins with cli_.")
@click.option("--lark", is_flag=True, help="The app belongs to Lark, not Feishu.")
@click.option("--base-url", help="The API's address, for a private deployment.")
@click.option(
    "--chat",
    "chats",
    multiple=True,
    help="A group's name or id. Repeat it for several. A scan keeps the earlier ones too.",
)
@click.option("--me", help="Your name or open_id, among the senders in those groups.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), help="Leave earlier messages alone.")
@click.option("--react/--no-react", default=None, help="Mark each saved message with a reaction.")
@click.option(
    "--reply/--no-reply", default=None, help="Have the bot say what it saved, and answer questions."
)
@click.option("--direct/--no-direct", default=None, help="Save your direct messages to the bot.")
def login(
    scan: bool,
    documents: bool,
    app_id: str | None,
    lark: bool,
    base_url: str | None,
    chats: tuple[str, ...],
    me: str | None,
    since: datetime | None,
    react: bool | None,
    reply: bool | None,
    direct: bool | None,
) -> None:
    """Set Feishu up, and test it.

    Without --scan, you make the app in Feishu's console. On a terminal, what is missing is then asked for.
    In a script, the App Secret comes from KBTRAY_FEISHU_APP_SECRET or standard input, and is never an argument.
    """
    if documents and not scan:
        raise click.UsageError(tr("--documents goes only with --scan."))
    if me and scan:
        raise click.UsageError(tr("A scan tells who you are, so leave out --me."))
    app = open_app()
    before = app.settings.feishu
    base_url = base_url or (BRANDS["lark"].base_url if lark else before.base_url)
    if not is_web_address(base_url):
        raise KbtrayError(tr("This is not a valid web address."))
    given = {
        "reaction": None if react is None else (before.reaction or "DONE") if react else "",
        "replies": reply,
        "direct_messages": direct,
        "since": since and f"{since:%Y-%m-%d}",
    }
    choices = {key: value for key, value in given.items() if value is not None}
    if scan:
        choices |= {"base_url": base_url, "app_id": app_id or before.app_id}
        _log_in_by_scan(app, choices, chats, with_documents=documents)
    else:
        # The choices come first, since they decide the scopes, and a running engine starts to read as soon as it can.
        app.settings_file.set({f"feishu.{key}": value for key, value in choices.items()})
        _log_in_by_hand(app, base_url, app_id, chats, me)


def _log_in_by_scan(app: App, choices: Json, chats: Sequence[str], *, with_documents: bool) -> None:
    """Make the app, and add the named groups to those that are chosen already."""
    problems = scan_in_terminal(
        Registration(app, choices, with_groups=bool(chats), with_documents=with_documents)
    )
    tell(tr("Your app is {app_id}.", app_id=app.settings.feishu.app_id))
    try:
        added = _choose_groups(groups.list_groups(app), chats, (), can_ask=False) if chats else []
        ids = [*app.settings.feishu.chats, *(group.id for group in added)]
        app.settings_file.set({"feishu.chats": list(dict.fromkeys(ids))})
        problems = [*problems, *groups.try_chats(app, added).problems]
    except KbtrayError as error:
        problems = [*problems, tr("No group was added. {cause}", cause=error)]
    exit_on_problems(problems)
    tell(tr("The inbox is on. While kbtray is running, send anything to your new bot in Feishu."))
    if not app.settings.feishu.as_user:
        tell(tr("For your documents too, run: kbtray feishu authorize"))


def _log_in_by_hand(
    app: App, base_url: str, app_id: str | None, chats: Sequence[str], me: str | None
) -> None:
    earlier_id, can_ask = app.settings.feishu.app_id, sys.stdin.isatty()
    if not app_id and (can_ask or not earlier_id):
        tell(tr("The quick way is: kbtray feishu login --scan. By hand, it goes like this:"))
        for number, step in enumerate(by_hand.steps_by_hand(base_url), 1):
            tell(f"{number}. {step}")
        tell("\n    " + "\n    ".join(by_hand.scopes_by_hand(app)) + "\n")
        if not can_ask:
            raise click.UsageError(tr("Give the App ID with --app-id."))
        app_id = click.prompt("App ID", default=earlier_id or None, err=True)
    app_id = (app_id or earlier_id).strip()
    by_hand.log_in(app, base_url, app_id, _secret(can_ask, may_keep=app_id == earlier_id))
    tell(tr("Feishu accepted the App ID and App Secret."))
    problems = _choose_chats(app, chats, me, can_ask=can_ask)
    if not (app.settings.feishu.user_id or can_ask):
        tell(tr("For your own links to use the browser's sign-ins, log in again with --me YOUR_NAME."))
    exit_on_problems([*checking.inbox_problems(app), *problems])
    has_chats = app.settings.feishu.inbox_chats or app.settings.feishu.direct_messages
    tell(tr("The inbox is on. Start kbtray, or run: kbtray feishu poll") if has_chats else groups.no_groups())
    tell(by_hand.last_step_by_hand())


def _choose_chats(app: App, named: Sequence[str], me: str | None, *, can_ask: bool) -> list[str]:
    """Settle the groups and who the user is, print the groups, and return the problems in reading them."""
    feishu = app.settings.feishu
    try:
        offered = groups.list_groups(app)
    except MissingScopeError:
        if named or not feishu.direct_messages:
            raise
        offered = []  # An app for direct messages alone need not see any group.
    chosen = _choose_groups(offered, named, feishu.chats, can_ask)
    findings = groups.try_chats(app, chosen)
    user_id = _choose_user(findings, me, feishu.user_id, can_ask)
    app.settings_file.set({"feishu.chats": [group.id for group in chosen], "feishu.user_id": user_id})
    for group in chosen:
        say(f"{group.id}\t{group.name}")
    return findings.problems


def _secret(can_ask: bool, *, may_keep: bool) -> str:
    """Return the App Secret that the user gives, or "" to use the one in the environment or the keychain."""
    if by_hand.secret_in_environment():
        return ""
    if not can_ask:
        return sys.stdin.readline().strip()
    if not may_keep:
        return read_secret("App Secret")
    prompt = tr("App Secret (Enter keeps the stored one)")
    return str(click.prompt(prompt, default="", hide_input=True, show_default=False, err=True)).strip()


def _choose_groups(
    offered: list[ChatGroup], named: Sequence[str], earlier: Sequence[str], can_ask: bool
) -> list[ChatGroup]:
    """Return the groups that were named, or else ask. A script keeps the earlier choice, or takes the only group."""

    def find(name: str) -> ChatGroup:
        matches = [group for group in offered if name in (group.id, group.name)]
        if len(matches) == 1 or (not matches and name.startswith("oc_")):
            return matches[0] if matches else ChatGroup(name, name)
        raise KbtrayError(
            tr("{name} is not the name of one group. The bot is in: {groups}", name=name, groups=listing)
        )

    listing = ", ".join(f"{group.name} ({group.id})" for group in offered) or "-"
    if named or (earlier and not can_ask):
        return [find(name) for name in dict.fromkeys(named or earlier)]
    if can_ask and offered:
        default = [number for number, group in enumerate(offered, 1) if group.id in earlier] or [1]
        question = tr("Which groups are inboxes? Give their numbers")
        numbers = _pick([group.name for group in offered], question, default, 1)
        return [offered[number - 1] for number in numbers]
    if len(offered) > 1:
        raise KbtrayError(tr("Choose with --chat. The bot is in: {groups}", groups=listing))
    return offered


def _choose_user(findings: SetupFindings, named: str | None, earlier: str, can_ask: bool) -> str:
    """Return the id of the sender who was named, or else ask. A script keeps the earlier choice."""
    people = findings.people
    if named:
        matches = [person.id for person in people if named in (person.id, person.name)]
        if len(matches) != 1 and not named.startswith("ou_"):
            listing = ", ".join(f"{person.name} ({person.id})" for person in people) or "-"
            message = tr(
                "{name} is not the name of one sender. These have written: {people}",
                name=named,
                people=listing,
            )
            raise KbtrayError(message)
        return matches[0] if matches else named
    if not (can_ask and people):
        return earlier
    default = [n for n, person in enumerate(people, 1) if person.id == earlier] or [0]
    number = _pick([person.name for person in people], tr("Which one is you? Give 0 for none"), default, 0)[0]
    return people[number - 1].id if number else ""


def _pick(names: Sequence[str], question: str, default: Sequence[int], lowest: int) -> list[int]:
    """Show a numbered list, and return the numbers that the user gives."""

    def numbers(answer: str) -> list[int]:
        words = answer.replace(",", " ").replace("，", " ").split() or [""]
        in_range = click.IntRange(lowest, len(names))
        return list(dict.fromkeys(in_range(word) for word in words))

    for number, name in enumerate(names, 1):
        tell(f"  {number}. {name}")
    return list(click.prompt(question, " ".join(map(str, default)), value_proc=numbers, err=True))
