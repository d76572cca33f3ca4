import threading

from kbtray.core.superseding import SupersededError
from kbtray.ui.common.background import WorkQueue


def test_a_search_that_has_begun_makes_way_for_the_next(index, app):
    index.put(whale="The narwhal dives.")
    queue, has_begun, may_go_on, outcomes = (
        WorkQueue("test", latest_only=True),
        threading.Event(),
        threading.Event(),
        [],
    )

    def search():
        has_begun.set()
        may_go_on.wait()
        try:
            outcomes.append([hit.path for hit in app.indexer.searcher.search("narwhal", 5, "keyword").hits])
        except SupersededError:
            outcomes.append("stopped")

    queue.submit(search)
    has_begun.wait()
    queue.submit(search)
    may_go_on.set()
    queue.finish()
    queue.close()
    assert outcomes == ["stopped", ["whale.md"]]
