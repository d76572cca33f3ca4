"""`feishu`."""

import click


@click.group()
def feishu() -> None:
    """The Feishu inbox."""


COMMANDS = (feishu,)
