"""How the real tray shows problems."""

import socket

from tests.support.essays import essay
from tests.support.instance import eventually, wait_for
from tests.support.screen import TOAST
from tests.support.site import Site


def test_a_proxy_that_is_down_is_one_problem_and_its_links_follow_when_it_is_back(kb, start_tray):
    kb.set(capture__use_browser=False, reviews__summaries=False)
    with socket.socket() as reserved:  # Nothing listens on it.
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        tray = start_tray(kb, env={"all_proxy": f"http://127.0.0.1:{port}"})
        urls = [f"http://site{number}.example/story" for number in range(4)]
        tray.copy("\n".join(urls[:3]))
        wait_for(lambda: len(kb.app.ledger.problems()) == 3)
        cause = f"The proxy 127.0.0.1:{port} is down. Saved links wait until it is back."
        tray.await_text(TOAST, cause)
        assert ".example" not in " ".join(tray.labels(TOAST))
        assert [line for line in kb.run("status").stdout.splitlines() if line[0] == "!"] == [
            f"! 3 waiting: {cause}"
        ]
        tray.choose_in_menu("Problems (1)", "Retry all")
        wait_for(lambda: kb.app.ledger.counts().get("retrying") == 3)
    with Site(port=port) as proxy:
        for number, url in enumerate(urls):
            proxy.serve(url, essay(f"story {number}"))
        tray.copy(urls[3])
        wait_for(lambda: len(kb.notes("")) == 4)
    eventually(kb.app.ledger.problems, [])  # A job leaves the ledger only after its note is written.


def test_the_menu_gives_a_cause_at_its_second_level_and_leads_on_to_the_library(kb, site, tray):
    tray.copy("\n".join(f"{site.base}/gone/{number}" for number in range(10)))
    tray.choose_in_menu("Problems (10)", "This address does not exist (HTTP 404).")
    tray.await_text(TOAST, "HTTP 404")
    tray.choose_in_menu("Problems (10)", "2 more in the library…")
    wait_for(tray.active_window)
