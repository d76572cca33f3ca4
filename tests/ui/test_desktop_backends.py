"""Most back ends cannot be imported on this system, so their names are checked against the source."""

import re
from pathlib import Path

import kbtray

ROOT = Path(kbtray.__file__).parent.parent


def test_every_named_back_end_exists():
    tables = "".join(file.read_text("utf-8") for file in ROOT.glob("kbtray/ui/desktop/*/__init__.py"))
    names = re.findall(r'"(kbtray\.[\w.]+):(\w+)"', tables)
    assert {module.split(".")[3] for module, _ in names} == {"autostart", "clipboard", "focus", "hotkey"}
    for module, name in names:
        assert f"\nclass {name}(" in (ROOT / f"{module.replace('.', '/')}.py").read_text("utf-8")
