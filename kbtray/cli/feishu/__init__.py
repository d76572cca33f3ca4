"""This package holds the `kbtray feishu` commands."""

import click

from kbtray.cli.command_table import CommandTable

_COMMANDS = {
    "audit": ("kbtray.cli.feishu.reports:audit", "Find what needs attention in the documents."),
    "authorize": ("kbtray.cli.feishu.authorize:authorize", "Let the mirror read what you can read."),
    "bitable": ("kbtray.cli.feishu.bitable:bitable", "Sync the notes with a Bitable, both ways."),
    "browse": ("kbtray.cli.feishu.browse:browse", "List the wikis and folders that can be mirrored."),
    "export": ("kbtray.cli.feishu.reports:export", "Copy mirrored documents into a directory."),
    "login": ("kbtray.cli.feishu.login:login", "Set Feishu up, and test it."),
    "poll": ("kbtray.cli.feishu.inbox:poll", "Save the new messages, and wait for them."),
    "replay": ("kbtray.cli.feishu.mirror:replay", "Rebuild the mirrored notes without calling Feishu."),
    "stats": ("kbtray.cli.feishu.reports:stats", "Count the documents, or the uses of a term."),
    "sync": ("kbtray.cli.feishu.mirror:sync", "Mirror documents, wikis or Drive folders."),
    "verify": ("kbtray.cli.feishu.mirror:verify", "Check the mirror against Feishu."),
}


@click.group(cls=CommandTable, table=_COMMANDS)
def feishu() -> None:
    """The Feishu inbox, documents and Bitable."""
