"""This package is the command line. The table below lists every command, and names the module that has it."""

import io
import os
import sys
import warnings

import click

from kbtray.cli.command_table import CommandTable
from kbtray.core.errors import KbtrayError
from kbtray.core.loading import load

_COMMANDS = {
    "add": ("kbtray.cli.capture:add", "Capture links, files, text or the clipboard."),
    "ask": ("kbtray.cli.recall:ask", "Answer a question from the vault, with citations."),
    "child": ("kbtray.cli.child:child", ""),
    "config": ("kbtray.cli.configure:config", "Read and change settings."),
    "daemon": ("kbtray.cli.daemon:daemon", "Run the jobs and the sources that need no display."),
    "digest": ("kbtray.cli.recall:digest", "Write a review or a brief to digests/."),
    "doctor": ("kbtray.cli.doctor:doctor", "Check the installation, and say how to cure it."),
    "edit": ("kbtray.cli.editing:edit", "Change the tags, marks, remark or title of notes."),
    "extension": ("kbtray.cli.extension:extension", "Set up the browser extension, or remove it."),
    "extension-host": ("kbtray.cli.extension_host:extension_host", ""),
    "extract": ("kbtray.cli.extract:extract", "Print the note that a saved page would give."),
    "feishu": ("kbtray.cli.feishu:feishu", "Use the Feishu inbox, documents and Bitable."),
    "highlight": ("kbtray.cli.highlighting:highlight", "Highlight a passage, or remove a highlight."),
    "highlights": ("kbtray.cli.listing:highlights", "List highlights and their comments."),
    "import": ("kbtray.cli.importing:import_", "Import bookmarks, links or book highlights."),
    "index": ("kbtray.cli.indexing:index", "Bring the index up to date, and wait for it."),
    "library": ("kbtray.cli.tray:library", "Open the library window."),
    "list": ("kbtray.cli.listing:list_", "List notes, with their dates, tags and summaries."),
    "mcp": ("kbtray.cli.mcp:mcp", "Serve the vault to an assistant over MCP."),
    "model": ("kbtray.cli.model:model", "Install the model for search by meaning."),
    "refetch": ("kbtray.cli.editing:refetch", "Fetch a note's page again, and wait."),
    "related": ("kbtray.cli.indexing:related", "List the notes on the same subject as a note."),
    "retry": ("kbtray.cli.queue:retry", "Run failed jobs now."),
    "search": ("kbtray.cli.search:search", "Search the vault."),
    "secret": ("kbtray.cli.secret:secret", "Keep secrets in the system keychain."),
    "sign-in": ("kbtray.cli.sign_in:sign_in", "Open a site to sign in to it."),
    "status": ("kbtray.cli.queue:status", "Show the queue, the sources and any problems."),
    "transcribe": ("kbtray.cli.transcribing:transcribe", "Add the words of a video, podcast or sound file."),
    "versions": ("kbtray.cli.editing:versions", "List or restore a note's earlier texts."),
    "weread": ("kbtray.cli.weread:weread", "Sync your highlights and thoughts from WeRead."),
}


@click.group(
    cls=CommandTable,
    table=_COMMANDS,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="kbtray")
@click.option(
    "--home", metavar="FOLDER", help="Run a separate instance from this folder, as KBTRAY_HOME does."
)
@click.pass_context
def kbtray(context: click.Context, home: str | None) -> None:
    """Save first, organise later.

    With no command, starts the tray. If it is already running, opens the search popup.
    """
    if home:
        os.environ["KBTRAY_HOME"] = home
    if context.invoked_subcommand is None:
        load("kbtray.cli.tray:start_tray")()


def main() -> None:
    warnings.simplefilter("ignore", SyntaxWarning)  # WORKAROUND: jieba raises some when it is first compiled.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows, a pipe would be in a local code page.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # On Windows, click would otherwise expand %name%, $name and ? in the user's text.
        kbtray(prog_name="kbtray", windows_expand_args=False)
    except (KbtrayError, OSError) as error:  # An OSError may be a data folder that cannot be made.
        load("kbtray.cli.console:warn")(str(error))
        sys.exit(1)
    except ImportError as error:
        sys.exit(f"kbtray: {load('kbtray.core.installation:explain')(error)}")
