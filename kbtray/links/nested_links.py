"""This module finds the addresses that mail filters, click trackers and redirectors wrap inside their own."""

import base64
import binascii
import re
from urllib.parse import unquote, urlsplit

from kbtray.core.addresses import host_of, is_web_address

# This matches the start of an address, which may have been percent-encoded any number of times.
START = re.compile(r"https?(?::|%(?:25)*3A)(?:/|%(?:25)*2F)", re.IGNORECASE)
# In Base64, `http` starts with the first of these, and a JSON object with the second.
_BASE64 = re.compile(r"(?:aHR0c|eyJ)[\w+-]{16,}", re.ASCII)
_ADDRESS_IN_TEXT = re.compile(r"https?://[^\s\"<>]+")
_WITHOUT_SCHEME = re.compile(r"(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,10}/")
_PROOFPOINT_ESCAPE = re.compile("-([0-9A-F]{2})")
_MOST_ENCODINGS = 4


def nested_links(url: str) -> list[str]:
    """Return the addresses that are one level down, in the path, a parameter or the fragment."""
    parts = urlsplit(url)
    found = []
    if start := START.search(parts.path):
        # Proofpoint closes the address with `__;`. The query belongs to the inner address.
        inner = f"{parts.path[start.start() :]}?{parts.query}#{parts.fragment}"
        found.append(_decoded(inner.partition("__;")[0].rstrip("?#")))
    for pair in f"{parts.query}&{parts.fragment}".split("&"):
        if "/" in pair or "%" in pair or "-3A_" in pair:
            found.append(_in_parameter(pair, host_of(url)))
    for packed in _BASE64.findall(url):
        found += _ADDRESS_IN_TEXT.findall(_unpacked(packed))
    return [link for link in dict.fromkeys(found) if is_web_address(link)]


def _in_parameter(pair: str, host: str) -> str:
    """Return the address that a `name=value` pair holds, made absolute, or an empty string if it holds none."""
    value = pair.partition("=")[2]
    if value.startswith(("http-3A_", "https-3A_")):
        return unquote(_PROOFPOINT_ESCAPE.sub(r"%\1", value).replace("_", "/"))
    if start := START.search(pair):
        return _decoded(pair[start.start() :])
    value = unquote(value)
    if value.startswith("/"):
        return f"https:{value}" if value.startswith("//") else f"https://{host}{value}"
    return f"https://{value}" if _WITHOUT_SCHEME.match(value) else ""


def _decoded(text: str) -> str:
    """Take off the wrapper's layers of percent-encoding. Some leave `://` as it is, and encode only the query."""
    for _ in range(_MOST_ENCODINGS):
        if text.partition(":")[2].startswith("/") and "?" in text and "=" in text:
            break
        text = unquote(text)
    return re.sub(r"(?i)^(https?):/+", r"\1://", text)


def _unpacked(packed: str) -> str:
    whole = packed[:-1] if len(packed) % 4 == 1 else packed
    try:
        return base64.urlsafe_b64decode(f"{whole}==").decode(errors="replace").replace("\\/", "/")
    except binascii.Error:
        return ""
