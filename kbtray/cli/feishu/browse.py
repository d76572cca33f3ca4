"""This module holds `kbtray feishu browse`, which lists what there is to mirror."""

import click

from kbtray.cli.console import json_option, open_app, report
from kbtray.cli.feishu.scanning import exit_on_problems
from kbtray.feishu.mirror.browsing import Browser, Section
from kbtray.feishu.mirror.links import parse_link


@click.command()
@click.argument("url", required=False)
@json_option
def browse(url: str | None, as_json: bool) -> None:
    """List your personal library, wikis and Drive, or what lies directly below URL.

    Give an address to `kbtray feishu sync --dry-run` to see its cost. A title that ends in / has more below it.
    """
    browser = Browser(open_app())
    sections = [Section("", browser.children(parse_link(url)))] if url else browser.top()
    for place in (place for section in sections for place in section.places):
        link = place.link
        record = {
            "url": link.url,
            "title": place.title,
            "kind": link.kind,
            "has_children": place.has_children,
        }
        report(as_json, record, f"{link.url}\t{place.title}{'/' * place.has_children}")
    exit_on_problems([section.problem for section in sections if section.problem])
