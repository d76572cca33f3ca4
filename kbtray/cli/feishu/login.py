"""This module holds `kbtray feishu login`, which sets Feishu up from a terminal or a script."""

import os
import sys
from collections.abc import Sequence
from datetime import datetime

import click

from kbtray.cli.console import open_app, say, warn
from kbtray.cli.secret import read_secret
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu import setup
from kbtray.feishu.setup import ChatGroup, SetupFindings
from kbtray.settings.credentials import FEISHU_APP_SECRET, variable_name
from kbtray.settings.feishu import LARK_URL
from kbtray.text.folding import printable


@click.command()
@click.option("--app-id", help="From the developer console. It begins with cli_.")
@click.option("--lark", is_flag=True, help="The app belongs to Lark, not Feishu.")
@click.option("--base-url", help="The API's address, for a private deployment.")
@click.option("--chat", "chats", multiple=True, help="A group's name or id. Repeat it for several.")
@click.option("--me", help="Your name or open_id, among the senders in those groups.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), help="Leave earlier messages alone.")
@click.option("--react/--no-react", default=None, help="Mark each saved message with a reaction.")
@click.option("--direct/--no-direct", default=None, help="Save your direct messages to the bot too.")
def login(
    app_id: str | None,
    lark: bool,
    base_url: str | None,
    chats: tuple[str, ...],
    me: str | None,
    since: datetime | None,
    react: bool | None,
    direct: bool | None,
) -> None:
    """Set Feishu up, and test it.

    On a terminal, what is missing is asked for. In a script, the App Secret comes from
    KBTRAY_FEISHU_APP_SECRET or standard input, and is never an argument.
    """
    app, can_ask = open_app(), sys.stdin.isatty()
    before = app.settings.feishu
    base_url = base_url or (LARK_URL if lark else before.base_url)
    reaction: str = before.reaction
    if react is not None:
        reaction = (before.reaction or "DONE") if react else ""
    direct = before.direct_messages if direct is None else direct
    if not app_id and (can_ask or not before.app_id):
        for number, step in enumerate(setup.steps_before_login(base_url), 1):
            _tell(f"{number}. {step}")
        _tell("\n    " + "\n    ".join(setup.scopes(direct_messages=direct, reaction=bool(reaction))) + "\n")
        if not can_ask:
            raise click.UsageError(tr("Give the App ID with --app-id."))
        app_id = click.prompt("App ID", default=before.app_id or None, err=True)
    app_id = (app_id or before.app_id).strip()
    # The choices come first, since a running engine starts to read as soon as it can.
    choices = {"feishu.reaction": reaction, "feishu.direct_messages": direct}
    app.settings_file.set(choices | ({"feishu.since": f"{since:%Y-%m-%d}"} if since else {}))
    setup.log_in(app, base_url, app_id, _secret(can_ask, may_keep=app_id == before.app_id))
    _tell(tr("Feishu accepted the App ID and App Secret."))
    chosen = _choose_groups(setup.list_groups(app), chats, before.chats, can_ask)
    findings = setup.try_chats(app, chosen)
    user_id = _choose_user(findings, me, app.settings.feishu.user_id, can_ask)
    app.settings_file.set({"feishu.chats": [group.id for group in chosen], "feishu.user_id": user_id})
    for group in chosen:
        say(f"{group.id}\t{group.name}")
    if not (user_id or can_ask):
        _tell(tr("For your own links to use the browser's sign-ins, log in again with --me YOUR_NAME."))
    for problem in findings.problems:
        warn(problem)
    if findings.problems:
        sys.exit(1)
    _tell(tr("The inbox is on. Start kbtray, or run: kbtray feishu poll") if chosen else setup.no_groups())
    _tell(setup.step_after_login())


def _secret(can_ask: bool, *, may_keep: bool) -> str:
    """Return the App Secret that the user gives, or "" to use the one in the environment or the keychain."""
    if os.environ.get(variable_name(FEISHU_APP_SECRET)):
        return ""
    if not can_ask:
        return sys.stdin.readline().strip()
    if not may_keep:
        return read_secret("App Secret")
    prompt = tr("App Secret (Enter keeps the stored one)")
    return str(click.prompt(prompt, default="", hide_input=True, show_default=False, err=True)).strip()


def _choose_groups(
    groups: list[ChatGroup], named: Sequence[str], earlier: Sequence[str], can_ask: bool
) -> list[ChatGroup]:
    """Return the groups that were named, or else ask. A script keeps the earlier choice, or takes the only group."""

    def find(name: str) -> ChatGroup:
        matches = [group for group in groups if name in (group.id, group.name)]
        if len(matches) == 1 or (not matches and name.startswith("oc_")):
            return matches[0] if matches else ChatGroup(name, name)
        raise KbtrayError(
            tr("{name} is not the name of one group. The bot is in: {groups}", name=name, groups=listing)
        )

    listing = ", ".join(f"{group.name} ({group.id})" for group in groups) or "-"
    if named or (earlier and not can_ask):
        return [find(name) for name in dict.fromkeys(named or earlier)]
    if can_ask and groups:
        default = [number for number, group in enumerate(groups, 1) if group.id in earlier] or [1]
        question = tr("Which groups are inboxes? Give their numbers")
        numbers = _pick([group.name for group in groups], question, default, 1)
        return [groups[number - 1] for number in numbers]
    if len(groups) > 1:
        raise KbtrayError(tr("Choose with --chat. The bot is in: {groups}", groups=listing))
    return groups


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
        _tell(f"  {number}. {name}")
    return list(click.prompt(question, " ".join(map(str, default)), value_proc=numbers, err=True))


def _tell(text: str) -> None:
    """Print guidance to stderr, which leaves stdout to the chosen groups."""
    click.echo(printable(text), err=True)
