"""These hidden commands are the child processes that kbtray starts for itself."""

from pathlib import Path

import click

from kbtray.cli.console import open_app, say


@click.command("browser-render", hidden=True)
def browser_render() -> None:
    from kbtray.capture.browser import messages, reading
    from kbtray.processes import child

    child.answer(messages.Visit, reading.render)


@click.command("browser-window", hidden=True)
def browser_window() -> None:
    from kbtray.capture.browser import messages, window
    from kbtray.processes import child

    child.answer(messages.Visit, window.show)


@click.command("read-file", hidden=True)
def read_file() -> None:
    from kbtray.capture.files import readers
    from kbtray.processes import child

    child.answer(readers.ReadRequest, readers.read_in_this_process)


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


@click.command("fill-template", hidden=True)
def fill_template() -> None:
    from kbtray.processes import child
    from kbtray.recall.digests import sandbox

    child.answer(list[sandbox.Task], sandbox.fill_in_this_process)


@click.command(hidden=True)
@click.argument("lane")
def worker(lane: str) -> None:
    from kbtray.jobs.kinds import Lane
    from kbtray.jobs.workers import serve

    app = open_app(needs_valid_settings=False)
    serve(Lane(lane), app.job_kinds, app.events)


@click.command("probe-desktop", hidden=True)
def probe_desktop() -> None:
    from kbtray.ui.probe import probe

    say(probe(open_app(needs_valid_settings=False)))


COMMANDS = (
    browser_render,
    browser_window,
    read_file,
    convert_model,
    serve_model,
    fill_template,
    worker,
    probe_desktop,
)
