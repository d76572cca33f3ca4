"""This module holds `kbtray extract`, which prints the note that a saved page would give."""

from datetime import datetime
from pathlib import Path

import click

from kbtray.capture import extraction
from kbtray.capture.pages import articles
from kbtray.cli.console import json_option, open_settings, report
from kbtray.core.addresses import for_storing, is_web_address, without_credentials
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE
from kbtray.core.paths import Folders
from kbtray.text.words import Tokenizer
from kbtray.vault.identity import link_id, origin_id
from kbtray.vault.note import Draft, Note


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--url", default="", help="Where the page came from, for its links and its site's rules.")
@json_option
def extract(file: Path, url: str, as_json: bool) -> None:
    """Print the note that a saved page would give. Touches no network and no vault."""
    open_settings()
    if url and not is_web_address(url):
        raise click.BadParameter(tr("This is not a valid web address."), param_hint="--url")
    with click.open_file(file, "rb") as stream:
        page = stream.read(LARGEST_PAGE + 1)
    if not page.strip():
        raise KbtrayError(tr("{file} is empty.", file=file.name))
    article = extraction.extract(page, without_credentials(url))
    draft = articles.draft_of(article, Tokenizer(Folders.locate().cache), file.stem)
    draft = Draft(draft.title, draft.body, {**draft.fields, "source": url and for_storing(url)})
    note_id = link_id(url) if url else origin_id("file", page)
    note = Note.new(note_id, "web", draft, datetime.now().astimezone())
    report(as_json, {**note.front.values, "markdown": note.body}, note.text.rstrip("\n"))
