"""This hidden command is how kbtray starts each of its child processes. `kbtray.processes.child` runs it."""

import threading

import click

from kbtray.cli.console import open_app
from kbtray.core.loading import load, load_at_start
from kbtray.processes import parent

# Each function's parameters must be annotated, since the parent's arguments are converted to those types.
CHILDREN = {
    "fresh": "kbtray.cli.child:serve_lane",
    "background": "kbtray.cli.child:serve_lane",
    "browser-render": "kbtray.capture.browser.reading:render",
    "browser-window": "kbtray.capture.browser.window:show",
    "read-file": "kbtray.capture.files.readers.in_child:read",
    "read-pictures": "kbtray.capture.files.readers.ocr:read_pictures",
    "video-subtitles": "kbtray.capture.transcripts.in_child:read_subtitles",
    "video-sound": "kbtray.capture.transcripts.in_child:save_sound",
    "decode-sound": "kbtray.speech.decoding:decode",
    "download-model": "kbtray.index.semantic.hub_files:download",
    "convert-model": "kbtray.index.semantic.conversion:convert",
    "serve-model": "kbtray.index.semantic.server:serve",
    "fill-template": "kbtray.recall.digests.sandbox:fill_in_this_process",
    "typeset": "kbtray.ui.reader.typesetting:serve",
    "probe-desktop": "kbtray.cli.child:probe_desktop",
}


@click.command(hidden=True)
@click.argument("name", type=click.Choice(CHILDREN))
def child(name: str) -> None:
    parent.serve(CHILDREN[name])


def serve_lane(lane: str) -> None:
    """Run the jobs of this lane for the engine."""
    if lane == "fresh":  # The user is waiting, and each of its jobs extracts a page.
        load_at_start("kbtray.app", "kbtray.capture.pages.drawn_pages", "kbtray.capture.extraction.pipeline")
    app = open_app(needs_valid_settings=False)
    if lane == "fresh":  # The dictionary loads while the first page is on its way.
        threading.Thread(target=app.tokenizer.load, daemon=True).start()
    load("kbtray.jobs.workers:serve")(load("kbtray.jobs.kinds:Lane")(lane), app.attempt, app.events)


def probe_desktop() -> object:
    """Try the clipboard, the hotkey and the tray for `kbtray doctor`."""
    return load("kbtray.ui.probe:probe")(open_app(needs_valid_settings=False))
