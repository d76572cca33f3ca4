"""The runner is tested with real children, which run the functions in `tasks.py`."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from kbtray.cli.child import CHILDREN
from kbtray.core.errors import ErrorCode, KbtrayError, OfflineError, Postponed, PrivateAddressError
from kbtray.net.http_client import StatusError
from kbtray.processes import child
from kbtray.processes.channel import StoppedError
from tests.support.instance import wait_for

ROOT = Path(__file__).parents[2]
SERVE = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from kbtray.processes.parent import serve; serve(sys.argv[1])"
# Like the python.exe of a Windows virtual environment, this only starts the real one.
LAUNCHER = [sys.executable, "-S", "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
SECRET = "https://example.invalid/?token=hunter2"


def command(_, name):
    return [sys.executable, "-c", SERVE, f"tests.processes.tasks:{name}"]


@pytest.fixture
def ask(monkeypatch):
    monkeypatch.setattr(child, "own_command", command)
    return lambda *arguments, **options: child.ask(
        *arguments, **{"answer_type": object, "seconds": 60} | options
    )


def test_bytes_and_names_that_are_not_utf8_cross_both_ways(ask, caplog):
    data = bytes(range(256)) * 4000
    assert ask("echo", Path("a/\udcff中.pdf"), data, answer_type=tuple[str, bytes]) == ("\udcff中.pdf", data)
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("how", "kind", "message", "code", "attributes"),
    [
        ("offline", OfflineError, "no network \udcff", ErrorCode.OFFLINE, {"seconds": 7}),
        ("postponed", Postponed, "", ErrorCode.NONE, {"seconds": 2.5}),
        ("status", StatusError, "refused", ErrorCode.SIGN_IN, {"status": 403}),
        ("redirected", PrivateAddressError, "private", ErrorCode.PRIVATE_REDIRECT, {}),
    ],
)
def test_an_error_keeps_its_class_code_and_attributes(ask, caplog, how, kind, message, code, attributes):
    with pytest.raises(KbtrayError) as raised:
        ask("fail", how)
    assert (type(raised.value), str(raised.value)) == (kind, message)
    assert raised.value.code is code
    assert attributes.items() <= vars(raised.value).items()
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("task", "message"), [("meet_a_bug", r"fault of its own \(KeyError\)"), ("read_with_a_bug", "is damaged")]
)
@pytest.mark.logs_errors("The meet_a_bug child failed")
def test_a_bug_is_logged_with_its_traceback_and_without_its_data(ask, caplog, task, message):
    with pytest.raises(KbtrayError, match=message):
        ask(task, SECRET)
    assert "in meet_a_bug" in caplog.text and "KeyError" in caplog.text
    assert "hunter2" not in caplog.text


@pytest.mark.logs_errors("The fill-template child failed")
def test_a_malformed_request_is_logged(caplog):
    with pytest.raises(StoppedError, match="fault of its own"):
        child.ask("fill-template", SECRET, answer_type=object, seconds=60)
    assert "The fill-template child failed" in caplog.text and "ValidationError" in caplog.text


def test_a_missing_library_is_named_and_logged(ask, caplog):
    with pytest.raises(KbtrayError, match="A library cannot be loaded: libnothing"):
        ask("lack_a_library")
    assert "ImportError" in caplog.text


@pytest.mark.parametrize("code", [0, 70])
def test_a_crash_is_logged_with_its_exit_code(ask, caplog, code):
    with pytest.raises(StoppedError, match="stopped unexpectedly"):
        ask("crash", code)
    assert caplog.messages == [f"The crash child crashed with exit code {code}"]


def test_a_child_that_passes_its_time_limit_is_stopped_and_logged(ask, caplog, tmp_path):
    before = psutil.Process().children()
    with pytest.raises(child.TooSlowError):
        ask("hang", tmp_path / "pid", seconds=0.2)
    assert set(psutil.Process().children()) <= set(before)
    assert caplog.messages == ["The hang child passed its time limit"]


def test_the_time_spent_on_a_question_is_not_the_childs(ask, monkeypatch):
    skipped = []

    def double_slowly(number):
        skipped.append(1000)
        return 2 * number

    class Clock:
        def monotonic(self):
            return time.monotonic() + sum(skipped)

    monkeypatch.setattr(child, "time", Clock())
    monkeypatch.setattr(child, "_CHECK_SECONDS", 0)
    assert ask("add_up", [1, 2, 3], on_question=double_slowly) == 12


def test_the_memory_cap_holds_behind_a_launcher_and_is_logged(ask, monkeypatch, caplog):
    family, stop = [], child.Child.stop
    before = psutil.Process().children(recursive=True)

    def note_family(self):
        family.extend(set(psutil.Process().children(recursive=True)) - set(before))
        stop(self)

    monkeypatch.setattr(child.Child, "stop", note_family)
    monkeypatch.setattr(child, "own_command", lambda *words: [*LAUNCHER, *command(*words)])
    with pytest.raises(StoppedError, match="too much memory"):
        ask("hold_memory", memory=250_000_000)
    assert caplog.messages == ["The hold_memory child passed its memory limit"]
    assert len(family) >= 2
    wait_for(lambda: all(map(has_ended, family)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_busy_child_ends_with_its_parent(tmp_path):
    program = f"""if True:
        from kbtray.processes import child
        child.own_command = lambda *_: {command("child", "hang")!r}
        child.ask("hang", {str(tmp_path / "pid")!r}, answer_type=object, seconds=600)
    """
    with subprocess.Popen([sys.executable, "-c", program]) as parent:
        try:
            pid = wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
            orphan = psutil.Process(int(pid))
        finally:
            parent.kill()
    wait_for(lambda: has_ended(orphan))


@pytest.mark.parametrize("name", CHILDREN)
def test_each_child_names_an_annotated_function_and_loads_no_app_for_it(name):
    program = f"""if True:
        import inspect, sys, kbtray.cli.child
        function = kbtray.cli.child.load({CHILDREN[name]!r})
        assert all(each.annotation is not each.empty for each in inspect.signature(function).parameters.values())
        assert "kbtray.app" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True)
