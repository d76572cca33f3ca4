"""This module opens the ZIP files of XML that Office and EPUB use, and reads their parts.

Elements lose their namespaces, and attributes are found by their local names. Strict and transitional Office files
differ in their namespaces alone, so they read the same.
"""

import functools
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

from lxml import etree

from kbtray.capture.files.readers.reading import password_error
from kbtray.core.limits import LARGEST_UNPACKED, check_unpacked_size

Element: TypeAlias = Any

_ENCRYPTED_MARK = "EncryptedPackage".encode("utf-16-le")
_ENCRYPTED_FLAG = 1


@dataclass(frozen=True)
class Relation:
    """A Relation leads from a part to another part, or to an address outside the file."""

    kind: str  # the last word of its type, such as "image"
    target: str
    is_external: bool = False


class Package:
    """A Package is an open ZIP file whose size has been checked. Names ignore case, and empty parts are missing."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        members = archive.infolist()
        check_unpacked_size(sum(member.file_size for member in members), LARGEST_UNPACKED)
        if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
            raise password_error()
        self._archive = archive
        self._members = {_key(member.filename): member for member in members if member.file_size}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """Yield these elements of a part that may be too large to hold, and empty each one after its turn."""
        with self._archive.open(self._members[_key(name)]) as file:
            wanted = [f"{{*}}{tag}" for tag in tags]
            for _, element in etree.iterparse(file, tag=wanted, resolve_entities=False, huge_tree=True):
                yield element
                element.clear()

    def read(self, name: str) -> bytes:
        """Return a part's bytes, or none if it is missing."""
        if not (member := self._members.get(_key(name))):
            return b""
        with self._archive.open(member) as file:
            # Without a size, a part that understates its own would be unpacked whole before the check.
            return file.read(member.file_size)

    def main_part(self, usual_name: str) -> "Part":
        return Part(self, "").first("officeDocument") or Part(self, usual_name)


class Part:
    """A Part is one XML file of a package, with its relations to the others."""

    def __init__(self, package: Package, name: str, *, may_be_untidy: bool = False) -> None:
        self._may_be_untidy = may_be_untidy
        self.package = package
        self.name = name

    @functools.cached_property
    def root(self) -> Element:
        # WORKAROUND: Some programs use a prefix without declaring it, which lxml bears only if it may recover.
        parser = etree.XMLParser(
            recover=True, resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
        )
        root: Element = etree.fromstring(self.package.read(self.name).lstrip(b" \r\n"), parser)
        if root is None or (parser.error_log.filter_from_fatals() and not self._may_be_untidy):
            raise ValueError(f"{self.name} is not XML")
        drop_namespaces(root)
        for choices in reversed(list(root.iter("AlternateContent"))):
            _choose(choices)
        etree.strip_tags(root, "AlternateContent", "Choice", "Fallback")
        return root

    @functools.cached_property
    def relations(self) -> dict[str, Relation]:
        folder, name = posixpath.split(self.name)
        listing = Part(self.package, posixpath.join(folder, "_rels", f"{name}.rels"))
        found = {}
        for each in listing.root if listing.name in self.package else ():
            target, is_external = each.get("Target", ""), each.get("TargetMode") == "External"
            target = target if is_external else resolved(target, self.name)
            found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target, is_external)
        return found

    def relation(self, element: Element | None, *names: str) -> Relation | None:
        """Return the relation that the first of these attributes names, such as `r:id`."""
        items = () if element is None else element.items()
        ids = {local_name(key): value for key, value in items if "relationships}" in key}
        return next((self.relations[ids[name]] for name in names if ids.get(name) in self.relations), None)

    def follow(self, element: Element | None, name: str = "id") -> "Part | None":
        """Return the part that an element refers to, if the package has it."""
        return self._part(self.relation(element, name))

    def related(self, *kinds: str) -> list["Part"]:
        parts = (self._part(each) for each in self.relations.values() if each.kind in kinds)
        return [part for part in parts if part]

    def first(self, kind: str) -> "Part | None":
        return next(iter(self.related(kind)), None)

    def _part(self, relation: Relation | None) -> "Part | None":
        is_there = relation and not relation.is_external and relation.target in self.package
        return Part(self.package, relation.target) if relation and is_there else None


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    refuse_encrypted(path)
    with zipfile.ZipFile(path) as archive:
        yield Package(archive)


def refuse_encrypted(path: Path) -> None:
    """Refuse an Office file that has a password. Its package is then wrapped in a container of another kind."""
    if not zipfile.is_zipfile(path) and _ENCRYPTED_MARK in path.read_bytes():
        raise password_error()


def resolved(address: str, part_name: str) -> str:
    """Return the name of the part that a relative address in another part leads to."""
    path = posixpath.join(posixpath.dirname(part_name), address.replace("\\", "/"))
    return posixpath.normpath(path).lstrip("/")


def drop_namespaces(root: Element) -> None:
    for element in root.iter(etree.Element):
        element.tag = local_name(element.tag)


@functools.lru_cache(maxsize=4096)
def local_name(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


def attribute(element: Element | None, name: str = "val", default: str = "") -> str:
    for key, value in () if element is None else element.items():
        if local_name(key) == name:
            return str(value)
    return default


def number(element: Element | None, name: str = "val", default: int = 0) -> int:
    """Return an attribute as a whole number, or the default if it is missing or is something else."""
    try:
        return int(attribute(element, name))
    except ValueError:
        return default


def is_on(switch: Element | None) -> bool:
    """Tell whether a switch such as `<w:b/>` is there, and is not set to off."""
    return switch is not None and attribute(switch) not in ("0", "false", "off")


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _choose(choices: Element) -> None:
    """Keep one of the forms in which something is stored. The fallback is often only a picture of it."""
    readable = choices.xpath("Choice[.//oMath or .//txbxContent or .//chart or .//oleObj]")
    choices[:] = (readable or choices.xpath("Fallback[*]") or list(choices))[:1]
