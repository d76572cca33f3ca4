import json
import os
import subprocess

import pytest

from tests.support.instance import wait_for
from tests.support.site import article

pytestmark = pytest.mark.skipif("SWAYSOCK" not in os.environ, reason="run by scripts/check-wayland")


def focused_title():
    nodes = [json.loads(subprocess.run(["swaymsg", "-t", "get_tree"], capture_output=True).stdout)]
    for node in nodes:
        if node["focused"]:
            return node["name"]
        nodes += node["nodes"] + node["floating_nodes"]
    return None


def test_copy_note_second_launch_and_editor(kb, site):
    opened = kb.stand_in_for_editor()
    kb.start()
    wait_for(lambda: focused_title() == "Welcome to kbtray")
    subprocess.run(["wtype", "-k", "Escape"], check=True)
    wait_for(lambda: kb.json("status")[0]["is_running"])
    subprocess.run(["wl-copy", site.serve("/1", article("穿山甲的鳞片"))], check=True)
    note = kb.await_note("穿山甲的鳞片")
    wait_for(lambda: kb.titles_found("鳞片"))
    kb.run()  # what the user binds a key to
    wait_for(lambda: focused_title() == "kbtray search")
    subprocess.run(["wtype", "-s", "200", "穿山甲", "-k", "Return"], check=True)
    assert opened()[0] == note
