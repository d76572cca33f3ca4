"""A real daemon writes summaries beside other work."""

from tests.support.instance import wait_for
from tests.support.sample_articles import capture
from tests.support.site import article

INTRO = "混合检索入门"


CHOSEN = "混合检索的两路分数必须先归一化"


def test_a_capture_finishes_while_the_model_hangs(kb, app, model, site):
    model.replies = [model.hang_after("")]
    first = capture(app, INTRO)
    kb.start_daemon()
    wait_for(lambda: model.asked)
    assert kb.json("add", site.serve("/a", article("第二篇文章")))[0]["status"] == "ok"
    assert "第二篇文章" in kb.titles_found("第二篇文章")
    assert [job.state for job in app.ledger.about([first.id])] == ["running"]
    assert app.vault.read(first.path).get("summary").startswith(CHOSEN)
