"""pyproject.toml declares each library that kbtray imports, and no other."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[2]
# The installed packages cannot say where these come from: they are for one system, or in a package's parts.
PROVIDERS = {
    "AppKit": "pyobjc-framework-cocoa",
    "Foundation": "pyobjc-framework-cocoa",
    "PySide6": "pyside6",
    "Xlib": "python-xlib",
}
USED_WITHOUT_AN_IMPORT = {
    "cssselect",  # lxml.cssselect needs it.
    "pypinyin",  # kbtray reads only its data file.
    *("sentencepiece", "tiktoken", "tokenizers"),  # Only the one that a model needs is loaded, by its name.
    "symspellpy",  # kbtray reads only its list of English words.
}


def normalised(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_libraries():
    modules = set()
    for file in (ROOT / "kbtray").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - {"kbtray", *sys.stdlib_module_names}


def test_the_declared_dependencies_are_those_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = [*project["dependencies"], *chain(*project["optional-dependencies"].values())]
    providers = {module: names[0] for module, names in packages_distributions().items()} | PROVIDERS
    used = {normalised(providers.get(module, module)) for module in imported_libraries()}
    assert sorted(map(normalised, declared)) == sorted(used | USED_WITHOUT_AN_IMPORT)
