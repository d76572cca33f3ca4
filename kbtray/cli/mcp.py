"""This module holds `kbtray mcp`, which serves the vault to an assistant."""

import click

from kbtray.cli.console import open_app
from kbtray.mcp.server import serve


@click.command()
def mcp() -> None:
    """Serve the vault to an assistant over MCP, on standard input and output."""
    serve(open_app())
