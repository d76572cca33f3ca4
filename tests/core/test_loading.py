import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kbtray
from kbtray.core.loading import load

SOURCES = {file: ast.parse(file.read_text("utf-8")) for file in Path(kbtray.__file__).parent.rglob("*.py")}
HEAVY = "PySide6 numpy requests jieba whoosh lxml bs4 keyring chardet websocket mcp pydantic jinja2 huggingface_hub"
HEAVY += " ziamath pygments markdown_it"
# None of this is loaded before its source is switched on, or its first job runs.
FEATURE_CODE = (
    "kbtray.feishu.api.client",
    "kbtray.feishu.inbox.notes",
    "kbtray.feishu.mirror.sync",
    "kbtray.feishu.bitable.sync",
    "kbtray.recall.summaries.summarising",
)
# What each process runs at its start, and the heavy libraries that it may load by then.
STARTS = {
    "--help": ("from kbtray.cli import kbtray; kbtray(['--help'], standalone_mode=False)", ""),
    "search beside the tray": ("import kbtray.cli.search as s; s.open_settings()", ""),
    "config": ("import kbtray.cli.configure as c; c.open_settings()", ""),
    "a second launch": ("import kbtray.cli.tray as t; t.allow_foreground()", ""),
    "status": ("import kbtray.cli.console as c, kbtray.engine.status as s; s.read_status(c.open_app())", ""),
    "the extension's host": (
        "import kbtray.cli.extension_host, kbtray.extension.answers.saving, kbtray.extension.answers.notes",
        "",
    ),
    "the engine": ("import kbtray.cli.daemon as d; d.Engine(d.open_app())", "numpy whoosh"),
    "the tray": ("import kbtray.ui.main", "PySide6 numpy whoosh"),
    "extraction's errors": ("import kbtray.capture.extraction.article", ""),
    "reading UTF-8": ("import kbtray.text.decoding as d; d.decode('中'.encode())", ""),
}


@pytest.mark.parametrize("name", STARTS)
def test_a_process_loads_only_the_libraries_that_it_needs(kb, name):
    code, allowed = STARTS[name]
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.check_output(command, env=kb.env, text=True).splitlines()[-1].split()
    assert "kbtray" in loaded
    assert set(HEAVY.split()) & set(loaded) <= set(allowed.split())
    assert not [module for module in loaded if module.startswith(FEATURE_CODE)]


def test_two_threads_can_load_a_package_and_its_module_at_once(tmp_path):
    (package := tmp_path / "slow").mkdir()
    (package / "__init__.py").write_text("import time; time.sleep(0.5); from slow.part import VALUE")
    (package / "part.py").write_text("import slow; VALUE = 1")
    (tmp_path / "user.py").write_text("from slow.part import VALUE")
    program = """if True:
        import time
        from concurrent.futures import ThreadPoolExecutor
        from kbtray.core.loading import load
        with ThreadPoolExecutor() as pool:
            whole = pool.submit(load, "slow:VALUE")
            time.sleep(0.2)
            assert pool.submit(load, "user:VALUE").result() == whole.result() == 1
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_every_name_in_a_table_leads_to_something():
    constants = (
        node.value for tree in SOURCES.values() for node in ast.walk(tree) if isinstance(node, ast.Constant)
    )
    names = {
        text for text in constants if isinstance(text, str) and re.fullmatch(r"kbtray\.[\w.]+:\w+", text)
    }
    assert len(names) > 80
    for name in names:
        module, attribute = name.split(":")
        path = Path(kbtray.__file__).parent.joinpath(*module.split(".")[1:])
        # The source is read, not imported, since the back ends of other systems cannot load here.
        tree = SOURCES.get(path.with_suffix(".py")) or SOURCES[path / "__init__.py"]
        targets = (target for node in tree.body for target in getattr(node, "targets", [node]))
        assert attribute in {getattr(each, "name", getattr(each, "id", "")) for each in targets}, name


def test_every_handler_takes_the_payload_that_its_kind_declares(app):
    assert len(app.job_kinds) > 30
    for kind in app.job_kinds.values():
        _, key, payload, *_ = inspect.signature(load(kind.handler)).parameters.values()
        assert (key.annotation, payload.annotation) == (str, kind.payload_type), kind.name


def test_an_import_inside_a_function_holds_the_lock_or_is_for_one_system():
    def unguarded(node, is_late=False):
        for child in ast.iter_child_nodes(node):
            guard = child.items[0] if isinstance(child, ast.With) else getattr(child, "test", None)
            if guard and re.match(r"import_lock|sys\.platform", ast.unparse(guard)):
                continue
            if is_late and isinstance(child, ast.Import | ast.ImportFrom):
                yield ast.unparse(child)
            yield from unguarded(child, is_late or isinstance(child, ast.FunctionDef))

    assert list(unguarded(ast.parse("def f():\n    import json"))) == ["import json"]
    assert [found for tree in SOURCES.values() for found in unguarded(tree)] == []


def test_a_module_that_cannot_be_imported_gives_its_own_error(tmp_path, monkeypatch):
    (tmp_path / "half_installed").mkdir()
    (tmp_path / "half_installed/part.py").write_text("import its_missing_library")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ImportError, match="its_missing_library"):
        load("half_installed.part")
