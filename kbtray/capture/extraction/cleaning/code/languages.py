"""This module finds the language of a block of code, in its attributes or in the label that is shown above it."""

import re
from itertools import islice

from kbtray.capture.extraction.dom import Element

_ATTRIBUTES = (
    *("data-lang", "data-language", "data-code-language", "data-code-lang", "data-enlighter-language"),
    *("data-tagsearch-lang", "data-mode-id"),
)
_NAMED_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-text-|highlight-|brush:\s*|code-snippet__(?=js\b))"
    r"([a-z][\w+#-]*)",
    re.IGNORECASE,
)
_LANGUAGE_NAME = re.compile(r"[a-z][\w+#.-]{0,24}")
_BARE_LANGUAGES = frozenset(
    """bash c cpp csharp css diff dockerfile go haskell html ini java javascript js json jsx kotlin lua perl php
    powershell python r ruby rust scala sh shell sql swift toml ts tsx typescript xml yaml""".split()  # noqa: SIM905
)
_NO_LANGUAGE = frozenset(
    ["default", "none", "nohighlight", "plain", "plaintext", "undefined", "auto", "null"]
)
# A label may show these too, but in a class they often mean something else.
_LABELS = _BARE_LANGUAGES | frozenset(
    """c# c++ clojure cmake cmd console dart elixir erlang fish golang graphql groovy hcl http jsonc julia latex lisp
    makefile markdown matlab md nginx nix objective-c ocaml plain plaintext protobuf py rb rs scss shellscript solidity
    svelte terminal text txt vue yml zig zsh""".split()  # noqa: SIM905
)
_CONTROLS = re.compile(
    r"\b(?:copy(?: code| to clipboard)?|copied!?|code|download|edit|run|try(?: it)?)(?!\S)"
    r"|复制代码|复制|代码|下载|运行",
    re.IGNORECASE,
)


def is_language(name: str) -> bool:
    return name.lower() in _LABELS


def read_label(text: str) -> str | None:
    """Return the language in a label such as "Python Copy", "" if it has only controls, or None if it says more."""
    rest = _CONTROLS.sub("", text).strip().lower()
    if rest and rest not in _LABELS:
        return None
    return "" if rest in _NO_LANGUAGE else rest


def language_of(pre: Element) -> str:
    """Return the language that a block, its <code> or its nearest ancestors name, or ""."""
    holders = [*islice(pre.iter("code"), 1), pre, *islice(pre.iterancestors(), 5)]
    for holder in holders:
        classes = holder.get("class", "")
        names = list(map(holder.get, _ATTRIBUTES))

        if holder.tag in ("pre", "code"):
            names += [holder.get("language"), holder.get("syntax"), holder.get("lang")]
        names += _NAMED_LANGUAGE.findall(classes)
        names += [name for name in classes.lower().split() if name in _BARE_LANGUAGES]
        if holder.tag in ("pre", "code"):
            names += [name for name in re.findall(r"-(\w{3,})(?!\S)", classes) if name in _BARE_LANGUAGES]
        for name in (name.lower() for name in names if name):
            if name in _NO_LANGUAGE:
                return ""
            if _LANGUAGE_NAME.fullmatch(name) and not re.fullmatch(r"(?:en|zh)(?:[-_]\w+)?", name):
                return str(name)
    return ""
