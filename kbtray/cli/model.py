"""This module holds `kbtray model`, which installs the model for search by meaning."""

import click

from kbtray.cli.console import ProgressBar, open_app, say
from kbtray.core.errors import KbtrayError, OfflineError, PassingError
from kbtray.core.i18n import tr


@click.group()
def model() -> None:
    """The embedding model, for search by meaning."""


@model.command()
@click.option("--mirror", is_flag=True, help="Download from hf-mirror.com, checked against pinned hashes.")
def install(mirror: bool) -> None:
    """Download the model that search.model names, or read it from its folder."""
    app = open_app()
    try:
        with ProgressBar(tr("Downloading the model (MB)")) as bar:
            app.indexer.install_model(
                mirror=mirror, progress=lambda done, total: bar.show(done >> 20, total >> 20)
            )
    except (OfflineError, PassingError) as error:
        advice = "" if mirror else tr("If Hugging Face cannot be reached from here, add --mirror.")
        raise KbtrayError(f"{error} {advice}".strip()) from None
    say(tr("The model is installed. The tray, or `kbtray index`, now makes the notes' vectors."))
