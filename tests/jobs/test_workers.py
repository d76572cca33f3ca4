import subprocess
import sys

import psutil

from tests.support.instance import wait_for
from tests.support.site import article


def test_two_threads_can_import_a_package_and_its_module_at_once(tmp_path):
    (package := tmp_path / "slow").mkdir()
    (package / "__init__.py").write_text("import time; time.sleep(1); from slow.part import VALUE")
    (package / "part.py").write_text("import slow; VALUE = 1")
    program = """if True:
        import time
        from concurrent.futures import ThreadPoolExecutor
        from kbtray.jobs.imports import import_one_at_a_time
        import_one_at_a_time()
        with ThreadPoolExecutor() as pool:
            whole = pool.submit(exec, "from slow import VALUE")
            time.sleep(0.4)
            pool.submit(exec, "from slow.part import VALUE").result()
            whole.result()
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_a_worker_that_dies_fails_its_job_and_the_next_capture_gets_a_new_one(kb, site):
    daemon = psutil.Process(kb.start_daemon().pid)
    adding = kb.start("add", site.handle("/hang", lambda _: site.closing.wait()))
    wait_for(lambda: site.requests)
    (worker,) = [child for child in daemon.children() if child.cmdline()[-1:] == ["fresh"]]
    worker.kill()
    assert adding.wait() == 1
    assert "stopped unexpectedly" in kb.notes("failed")[0].get("error")
    assert kb.json("add", site.serve("/", article("标题")))[0]["status"] == "ok"

    children = daemon.children()
    daemon.kill()
    wait_for(
        lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children)
    )
