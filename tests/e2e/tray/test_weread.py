"""This test sets up WeRead through the real tray, with a real keychain and a fake gateway."""

from tests.support.fake_weread import FakeWeRead
from tests.support.instance import wait_for
from tests.support.screen import type_text

SETTINGS = "kbtray settings"


def test_the_switch_asks_for_a_key_and_a_new_key_cures_an_expired_one(kb, start_tray):
    with FakeWeRead() as weread:
        kb.set(weread__base_url=weread.url)
        weread.underline("三体", "给岁月以文明")
        tray = start_tray(kb)
        tray.choose_in_menu("WeRead")
        tray.await_window(SETTINGS)
        for key, state in (("wrk-expired", "key has expired"), (weread.key, "Books: 1, synced")):
            tray.use(SETTINGS, "API key", "End")
            type_text(f"{key}\n")
            tray.await_text(SETTINGS, state)
        wait_for(lambda: kb.titles_found("岁月") == ["三体"])
        assert (kb.json("status")[0]["problems"], kb.files_holding(weread.key)) == ([], [])
