"""The index and the model are shared by several processes."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support.instance import wait_for


def test_each_line_of_input_is_answered_as_it_comes(kb):
    file = kb.write("one.md", "# 标题\n## 小节\n混合检索")
    search = kb.start(
        "search", "-", "--json", stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    )
    answers = []
    for line in ("检索", "", "zzqx"):
        print(line, file=search.stdin, flush=True)
        answers.append(json.loads(search.stdout.readline()))
    assert [(hit["path"], hit["heading"]) for hit in answers[0]] == [(str(file), "标题 › 小节")]
    assert answers[1:] == [[], []]


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete open files")
def test_a_cache_deleted_under_the_daemon_is_built_again(kb):
    kb.write("知识图谱.md", "# 知识图谱\n混合检索")
    kb.start_daemon()
    kb.run("index")
    assert kb.titles_found("检索") == ["知识图谱"]
    shutil.rmtree(kb.folders.cache)
    assert "being rebuilt" in kb.run("search", "检索", code=1).stderr
    wait_for(lambda: kb.titles_found("检索") == ["知识图谱"])
