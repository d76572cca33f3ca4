"""This module runs a command through the real entry point, without the cost of starting another Python."""

import gc
import io
import logging
import os
import subprocess
import sys
import threading
import warnings
from contextlib import ExitStack, contextmanager
from unittest import mock

from kbtray import cli
from kbtray.core.i18n import current_language, set_language

_READ_ONLY_AT_START = ("PYTHON", "LD_", "DBUS_", "QT_", "DISPLAY", "LC_", "TZ", "HOME")
_THREAD_SECONDS = 10


def can_run(arguments, env):
    """Tell whether a command would behave here as in a process with this environment."""
    # To read the clipboard it starts Qt and shuts it down, which would destroy the Qt objects of later tests.
    if arguments[:1] == ["add"] and env.get("DISPLAY"):
        return False
    changed = {name for name, _ in set(env.items()) ^ set(os.environ.items())}
    if any(name.startswith(_READ_ONLY_AT_START) for name in changed):
        return False
    return threading.current_thread() is threading.main_thread()  # the streams are the whole process's


def run(arguments, env, stdin):
    """Return what `subprocess.run` would. An exception that the command does not handle is raised."""
    streams = {
        "stdin": io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8"),
        "stdout": io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True),
        "stderr": io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True),
    }
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, env, clear=True))
        stack.enter_context(mock.patch.multiple(sys, argv=["kbtray", *arguments], **streams))
        stack.enter_context(mock.patch.object(gc, "freeze"))  # or the command's app would never be freed
        stack.enter_context(_own_language())
        stack.enter_context(_own_logging())
        stack.enter_context(_leaving_nothing_running())
        code = _exit_code()
    gc.collect()  # This closes the command's databases, as the end of a process would.
    stdout, stderr = (
        streams[name].buffer.getvalue().decode().replace("\r\n", "\n") for name in ("stdout", "stderr")
    )
    return subprocess.CompletedProcess(arguments, code, stdout, stderr)


def _exit_code():
    try:
        cli.main()
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
            return 1
        return ending.code or 0
    return 0


@contextmanager
def _own_language():
    before = current_language()
    set_language("en")
    try:
        yield
    finally:
        set_language(before)


@contextmanager
def _own_logging():
    loggers = [logging.getLogger(), logging.getLogger("kbtray")]
    before = [(logger, list(logger.handlers), logger.level) for logger in loggers]
    try:
        with warnings.catch_warnings(), mock.patch.object(logging, "raiseExceptions", True):
            try:
                yield
            finally:
                logging.captureWarnings(False)
    finally:
        for logger, handlers, level in before:
            logger.setLevel(level)
            for handler in set(logger.handlers) - set(handlers):
                logger.removeHandler(handler)
                handler.close()


@contextmanager
def _leaving_nothing_running():
    """End the command's children, as its exit would, and wait for its threads."""
    threads, children = [threading.current_thread()], []
    start_thread, start_child = threading.Thread.start, subprocess.Popen.__init__

    def start_noted_thread(thread):
        if threading.current_thread() in threads:
            threads.append(thread)
        start_thread(thread)

    def start_noted_child(child, *arguments, **options):
        start_child(child, *arguments, **options)
        if threading.current_thread() in threads:
            children.append(child)

    try:
        with (
            mock.patch.object(threading.Thread, "start", start_noted_thread),
            mock.patch.object(subprocess.Popen, "__init__", start_noted_child),
        ):
            yield
    finally:
        for child in children:
            child.kill()
            child.wait()
    for thread in threads[1:]:
        thread.join(_THREAD_SECONDS)
        assert not thread.is_alive(), f"the thread {thread.name!r} outlived its command: pass as_process=True"
