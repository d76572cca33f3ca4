"""This module notices links that are led to a wall: a paywall, a home page or a notice in place of their article.

One link that lands elsewhere may simply have moved, so its note gets the text, and `redirected_to` says where from.
A second link that lands on the same page shows that both have met a wall.
"""

from collections.abc import Sequence
from contextlib import suppress

from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import page_job
from kbtray.capture.pages.redirects import (
    asked_for,
    is_home_page,
    is_wall_page,
    landing_of,
    looks_like_an_article,
    names_same_article,
)
from kbtray.context import Context
from kbtray.core.addresses import is_web_address, site_of
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.links.one_time import is_secret
from kbtray.text.overlap import is_same_text
from kbtray.vault.catalogue import landing_key, own_addresses
from kbtray.vault.edits import offer_fields
from kbtray.vault.fields import changes_for, is_kbtrays
from kbtray.vault.identity import link_id
from kbtray.vault.note import FAILED, Edit, Note
from kbtray.vault.store import Vault
from kbtray.vault.twins import is_kbtrays_file


class WallError(KbtrayError):
    """A link was led to a general page of the site, and not to its article."""

    code = ErrorCode.WALL

    def __init__(self, wall: str) -> None:
        super().__init__(
            tr(
                "The link leads to a general page of {site} in place of its article. Try again later, or sign in.",
                site=site_of(wall),
            )
        )


def check_landing(context: Context, note: Note, route: Sequence[str], markdown: str) -> None:
    """Raise if the link has met a wall, and make the earlier notes that met it wait for their articles too.

    Call it with the vault locked, since links arrive side by side.
    """
    vault, asked, landing = context.vault, asked_for(route), landing_of(route)
    if any(is_such(landing) and not is_such(asked) for is_such in (is_wall_page, is_home_page)):
        raise WallError(landing)
    if names_same_article(asked, landing) or not is_article_address(landing):
        return
    if not (others := _also_misled(vault, note, asked, landing, markdown)):
        return
    for other in others:
        if not has_met_wall(other):
            with suppress(KbtrayError):  # It cannot be edited just now, and still has all its words.
                _reopen(context, other, landing)
    if note.awaits_content:
        offer_fields(vault, note.path, {"redirected_to": landing})
    raise WallError(landing)


def has_met_wall(note: Note) -> bool:
    """Say whether the page that its link was led to has proved to be a wall, and so is none of its addresses."""
    return note.get("redirected_to") not in ("", *note.items("urls"))


def holds_a_wall(note: Note, route: Sequence[str], markdown: str) -> bool:
    """Say whether the note has only the text of what stood in the way of the article that has now been fetched."""
    if has_met_wall(note):
        return True
    if not names_same_article(asked_for(route), route[-1]):
        return False
    if any(map(is_wall_page, own_addresses(note)[1:])):
        return True
    # An article that had moved looks much the same once its old domain is put up for sale.
    landing = note.get("redirected_to")
    return (
        is_web_address(landing) and not looks_like_an_article(landing) and len(markdown) > len(note.bare_body)
    )


def record_route(vault: Vault, note: Note, route: Sequence[str]) -> Note:
    """Write down the other addresses of a link that has met no wall, and where it was led if that is in doubt."""
    asked, landing = landing_of(route[: route.index(asked_for(route)) + 1]), landing_of(route)

    def change(now: Note) -> Edit:
        if now.front.is_broken:
            return Edit()
        outdated = [url for url in own_addresses(now) if is_wall_page(url)]
        if is_kbtrays(now.front, "redirected_to") and now.get("redirected_to") != landing:
            outdated.append(now.get("redirected_to"))
        urls = [url for url in now.items("urls") if url not in outdated]
        known = set(map(link_id, filter(is_web_address, [now.source, *urls])))
        new = {link_id(url): url for url in (asked, landing) if is_article_address(url)}
        urls += [url for key, url in new.items() if key not in known]
        is_in_doubt = landing in urls and not names_same_article(asked, landing)
        fields = changes_for(now.front, {"redirected_to": landing if is_in_doubt else None})
        return Edit(fields if urls == now.items("urls") else {**fields, "urls": urls or None})

    return vault.edit(note.path, change)


def is_article_address(url: str) -> bool:
    """Say whether the address may be written down as an article's. Dead links are often sent to the home page."""
    return is_web_address(url) and not (is_home_page(url) or is_wall_page(url) or is_secret(url))


def proven_addresses(note: Note) -> list[str]:
    """Return those of a note's addresses that are known to be its article's. The others are only where it was led."""
    if not (addresses := own_addresses(note)):
        return []
    asked = asked_for(addresses)
    on_the_way = addresses[: addresses.index(asked)]
    return [*on_the_way, *(url for url in addresses if names_same_article(asked, url))]


def _also_misled(vault: Vault, note: Note, asked: str, landing: str, markdown: str) -> list[Note]:
    """Return the notes of other articles' links that were led to this landing too, which shows it to be a wall."""
    paths = {*vault.catalogue.paths_for(link_id(landing)), *vault.catalogue.paths_for(landing_key(landing))}
    notes = vault.read_all(sorted(paths))

    def has_landed_here(other: Note) -> bool:
        addresses = filter(is_web_address, [*own_addresses(other), other.get("redirected_to")])
        # A wall may give each visitor an address of their own, and then only its text is the same.
        return link_id(landing) in map(link_id, addresses) or is_same_text(other.body, markdown)

    def is_of(other: Note, url: str) -> bool:
        return link_id(url) in map(link_id, proven_addresses(other))

    misled = [
        other
        for other in notes
        if has_landed_here(other) and not is_of(other, landing) and is_kbtrays_file(vault, other)
        if not other.is_from_browser
        if has_met_wall(other) or not (other.id == note.id or is_of(other, asked))
    ]
    # A page that the user saved by its own address is an article, unless it is a section that has proved a wall.
    is_saved = any(other.is_of_a_link and link_id(other.source) == link_id(landing) for other in notes)
    if is_saved and (looks_like_an_article(landing) or not any(map(has_met_wall, misled))):
        return []
    return misled


def _reopen(context: Context, note: Note, wall: str) -> None:
    """Make a note wait for its article again. The wall's text stays in it until that comes."""

    def change(now: Note) -> Edit:
        own_wall = now.get("redirected_to") or wall
        failure = {"status": FAILED, "error": str(WallError(wall)), "redirected_to": own_wall}
        walls = [url for url in own_addresses(now) if url == own_wall or link_id(url) == link_id(wall)]
        urls = [url for url in now.items("urls") if url not in walls]
        return Edit({**changes_for(now.front, failure), "urls": urls or None})

    context.vault.edit(note.path, change)
    context.ledger.add(page_job(Capture.of_note(note, is_bulk=True), note.id))
