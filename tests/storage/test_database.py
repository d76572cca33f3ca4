import gc
import threading

import psutil
import pytest

from kbtray.core.events import Events
from kbtray.storage.database import Database

SCHEMA = ["CREATE TABLE numbers (number INTEGER)"]


@pytest.fixture(autouse=True)
def no_collections():
    gc.disable()
    yield
    gc.enable()


def open_files(folder):
    return [file for file in psutil.Process().open_files() if file.path.startswith(str(folder))]


def in_a_thread(work):
    (thread := threading.Thread(target=work)).start()
    thread.join()


def test_threads_that_have_ended_leave_no_files_open(tmp_path):
    db = Database(tmp_path / "a.sqlite", SCHEMA, Events())
    db.rows("INSERT INTO numbers VALUES (0)")
    before = len(open_files(tmp_path))
    for _ in range(30):
        in_a_thread(lambda: db.rows("INSERT INTO numbers VALUES (1)"))
    assert (db.value("SELECT sum(number) FROM numbers"), len(open_files(tmp_path))) == (30, before)
    db = None
    assert open_files(tmp_path) == []


def test_resting_closes_the_spare_connections(tmp_path):
    db = Database(tmp_path / "a.sqlite", SCHEMA, Events())
    with db.transaction():
        in_a_thread(lambda: db.rows("SELECT * FROM numbers"))
    before = len(open_files(tmp_path))
    db.free_memory()
    assert 0 < len(open_files(tmp_path)) < before


def test_a_transaction_belongs_to_its_thread(tmp_path):
    db, seen = Database(tmp_path / "a.sqlite", SCHEMA, Events()), []

    def count():
        seen.append(db.value("SELECT count(*) FROM numbers"))

    with pytest.raises(ZeroDivisionError), db.transaction() as connection:
        connection.execute("INSERT INTO numbers VALUES (1)")
        count()
        in_a_thread(count)
        raise ZeroDivisionError
    count()
    assert seen == [1, 0, 0]
