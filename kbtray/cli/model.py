"""`model install`, and the model's hidden child processes."""

from pathlib import Path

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


@click.command("convert-model", hidden=True)
@click.argument("source", type=Path)
@click.argument("target", type=Path)
@click.argument("name")
@click.argument("fingerprint")
def convert_model(source: Path, target: Path, name: str, fingerprint: str) -> None:
    from kbtray.index.semantic.conversion import convert
    from kbtray.storage.atomic import storage_errors

    with storage_errors(target):
        convert(source, target, name, fingerprint)


@click.command("serve-model", hidden=True)
@click.argument("model_folder", type=Path)
@click.argument("index_folder", type=Path)
def serve_model(model_folder: Path, index_folder: Path) -> None:
    from kbtray.index.semantic.child import serve

    serve(model_folder, index_folder)


COMMANDS = (model, convert_model, serve_model)
