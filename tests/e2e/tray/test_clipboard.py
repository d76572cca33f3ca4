"""Copying, through the real tray on a real desktop."""

import random
import subprocess
import time

import pytest

from tests.support import screen
from tests.support.essays import essay
from tests.support.fixtures.checks import errors_in_log
from tests.support.instance import Instance, wait_for
from tests.support.screen import TOAST, copy
from tests.support.site import Site, article

PROBLEM_RED, PAUSED_GREY = "E0383E", "8A8F99"


def titles(kb, status=""):
    return sorted(note.title for note in kb.notes(status))


def capture(kb, site, title):
    """Copies are handled in order, so when this one is saved, all before it have been dealt with."""
    copy(site.serve(f"/{title}", article(title)))
    wait_for(lambda: title in titles(kb))


def found(kb, query):
    return [hit.title for hit in kb.app.indexer.searcher.search(query, 99, "keyword").hits]


def icon_shows(colour):
    return colour in screen.colours_of(screen.tray_icon())


def test_the_first_run_captures_behind_its_welcome_and_ignores_the_old_clipboard(kb, site):
    copy(site.serve("/old", article("old")))
    screen.start_tray(kb, first_run=True)
    wait_for(lambda: screen.window("Welcome to kbtray"))
    capture(kb, site, "new")
    assert site.paths == ["/new"]


def test_the_menu_pauses_the_clipboard_or_switches_it_off_and_it_stays_off(kb, site, start_tray):
    def choose(*path, is_watching):
        tray.choose_in_menu(*path)
        wait_for(lambda: icon_shows(PAUSED_GREY) != is_watching)

    tray = start_tray(kb)
    choose("Pause the clipboard", "For 15 minutes", is_watching=False)
    copy(site.serve("/paused", article("paused")))
    choose("Resume", is_watching=True)
    capture(kb, site, "resumed")

    choose("Watch the clipboard", is_watching=False)
    assert not kb.app.settings.sources.clipboard
    copy(site.serve("/while-off", article("off")))
    tray.process.terminate()
    assert tray.process.wait() == 0
    tray = start_tray(kb)
    wait_for(lambda: icon_shows(PAUSED_GREY))
    copy(site.serve("/after-restart", article("off")))
    choose("Watch the clipboard", is_watching=True)
    assert kb.app.settings.sources.clipboard
    capture(kb, site, "on")
    assert (site.paths, titles(kb, None)) == (["/resumed", "/on"], ["on", "resumed"])


def test_fifty_quick_copies_give_fifty_notes(kb, site, start_tray):
    tray = start_tray(kb)
    for number in range(50):
        tray.copy(site.serve(f"/{number}", article(f"文章{number:02}")))
    wait_for(lambda: titles(kb) == [f"文章{number:02}" for number in range(50)], seconds=120, interval=0.3)


@pytest.mark.parametrize("delays", [[0.02], pytest.param([0.02, 0.5, 1.5], marks=pytest.mark.slow)])
def test_kills_lose_no_accepted_link_and_leave_no_half_written_note(kb, site, delays):
    chance, accepted = random.Random(2), set()
    for turn, seconds in enumerate(delays):
        tray = screen.start_tray(kb)
        urls = [site.serve(f"/{turn}/{n}", article(f"文章{turn}-{n}", "最后一句。")) for n in range(8)]
        copy("\n".join(urls))
        wait_for(lambda urls=urls: urls[0] in {note.source for note in kb.notes()}, interval=0.002)
        time.sleep(seconds * chance.random())
        tray.kill()
        tray.wait()
        notes = kb.notes()
        assert all(note.id and note.is_untouched for note in notes)
        assert accepted <= {note.source for note in notes}
        accepted = {note.source for note in notes}
    screen.start_tray(kb)
    wait_for(
        lambda: (
            not kb.notes("pending") and not any("url" in job.payload for job in kb.app.ledger.unfinished())
        )
    )
    sources = [note.source for note in kb.notes("")]
    # A link that had reached only the ledger at the last kill is saved too.
    assert accepted <= set(sources) and len(sources) == len(set(sources))
    wait_for(lambda: len(found(kb, "最后一句")) == len(sources))


@pytest.mark.parametrize("count", [60, pytest.param(200, marks=pytest.mark.slow)])
def test_a_copy_of_many_links_outlasts_a_kill_and_holds_up_no_later_link(kb, site, start_tray, count):
    tray = start_tray(kb)
    urls = [site.serve(f"/{n}", article(f"文章{n}")) for n in range(count)]
    tray.copy("\n".join([*urls, f"{site.base}/reset-password?token=one-time-token", "https://zoom.us/j/1"]))
    wait_for(kb.notes, interval=0.005)
    tray.kill()
    screen.start_tray(kb)
    wait_for(lambda: sorted(note.source for note in kb.notes()) == sorted(urls), interval=0.5)
    capture(kb, site, "later")
    assert len(site.paths) < len(urls) / 2
    assert kb.files_holding("one-time-token") == []


def test_each_undo_says_what_it_takes_back(kb, site, start_tray):
    # On the first day of a week or month, a review would wait in the ledger too.
    kb.set(reviews__summaries=False, reviews__weekly=False, reviews__monthly=False)
    tray = start_tray(kb)
    for title in ("one", "two", "three"):
        copy(site.serve(f"/{title}", essay(title)))
        tray.await_text(TOAST, title)
    tray.click_in_notice("Undo this save")
    wait_for(lambda: titles(kb) == ["one", "two"])
    tray.click_in_notice("Put back")
    wait_for(lambda: titles(kb) == ["one", "three", "two"])

    copy("\n".join([site.base + "/one", *(f"{site.base}/many/{n}" for n in range(29))]))
    wait_for(lambda: len(kb.notes()) > 5)
    tray.click_in_notice("Undo all 30")
    wait_for(lambda: titles(kb, None) == ["one", "three", "two"] and not kb.app.ledger.unfinished())


def test_a_link_that_leads_to_a_secret_one_is_offered_and_then_private(kb, site, tray):
    site.serve("/results", article("results"))
    copy(site.redirect("/click", "/results?token=Zk8fQ2mXw7Lp0aB4cD9eR1tY"))
    wait_for(lambda: kb.notes("failed"))
    assert site.paths == ["/click"]
    tray.click_in_notice("Capture anyway")
    assert wait_for(lambda: kb.notes(""))[0].is_private


def test_bad_sites_fail_clearly_and_delay_no_other(kb, site, tray):
    with Site() as bad:
        hanging = [bad.handle(f"/hang{n}", lambda _: bad.closing.wait()) for n in range(8)]
        loop = site.redirect("/loop", "/loop")
        huge = site.serve("/huge", b"<p>" + b"0" * 21_000_000)
        copy("\n".join([*hanging, loop, huge]))
        wait_for(lambda: len(kb.notes("failed")) == 2)
        capture(kb, site, "fine")
        assert len(kb.notes("pending")) == len(hanging)
        errors = {note.source: note.get("error") for note in kb.notes("failed")}
    assert ("more than 10 times" in errors[loop], "20 MB" in errors[huge]) == (True, True)
    wait_for(lambda: icon_shows(PROBLEM_RED))


def test_text_secrets_and_one_time_links_reach_no_file_and_no_server(kb, site, tray, other_program):
    tray.copy("my-private-words")
    tray.copy(f"my-private-words around {site.serve('/in-a-sentence')} and more")
    other_program.offer(text=site.serve("/marked-secret"), raw={"x-kde-passwordManagerHint": b"secret"})
    other_program.await_reader()
    copy(site.serve("/reset-password") + "?token=one-time-token")
    tray.await_text(TOAST, "one-time link")
    capture(kb, site, "fine")
    assert (site.paths, other_program("fetched")) == (["/fine"], [])
    for private in ("my-private-words", "in-a-sentence", "marked-secret", "one-time-token"):
        assert kb.files_holding(private) == []


def test_a_text_message_gives_a_private_link_and_none_of_its_words(kb, web, start_tray):
    tray = start_tray(kb)
    tray.copy("【市一医院】您的乙肝检测结果为阳性，点击链接查看 http://clinic.example/r/1")
    (note,) = wait_for(lambda: kb.notes("failed"))
    assert (note.is_private, "乙肝" in note.path, kb.files_holding("乙肝检测结果")) == (True, False, [])


def test_a_link_that_is_held_back_is_offered_in_a_notice_and_in_the_popups_menu(kb, site, tray):
    tray.copy("https://zoom.us/j/1")  # an ignored site, which is never visited
    tray.await_text(TOAST, "zoom.us is among the ignored sites")
    assert ("Capture anyway" in tray.buttons(TOAST), kb.notes()) == (True, [])

    tray.copy(site.serve("/verify", article("after all")) + "?code=a1b2c3d4")
    tray.await_text(TOAST, "one-time link")
    tray.open_popup()
    tray.choose_in_popup("Not captured", "Capture anyway")
    wait_for(lambda: titles(kb) == ["after all"])
    tray.await_text(TOAST, "after all")

    tray.copy(site.serve("/confirm", essay("clicked")) + "?code=e5f6a7b8")
    tray.await_text(TOAST, "one-time link")
    tray.click_in_notice("Capture anyway")
    wait_for(lambda: titles(kb) == ["after all", "clicked"])


def test_a_private_host_is_asked_about_once(kb, site, tray):
    with Site("127.0.0.2") as intranet:
        copy(intranet.serve("/1", article("intranet")))
        tray.await_text(TOAST, "is on a private network")
        assert (intranet.paths, kb.notes()) == ([], [])
        tray.click_in_notice("Always capture")
        assert wait_for(lambda: kb.notes(""))[0].is_private
        wait_for(lambda: "127.0.0.2" in kb.app.settings.capture.trusted_hosts)


def test_never_for_this_site_undoes_the_capture_too(kb, site, tray):
    capture(kb, site, "unwanted")
    tray.click_in_notice("Never for this site")
    wait_for(lambda: not kb.notes())
    assert kb.app.settings.capture.ignored_hosts[-1] == "127.0.0.1"


def test_copying_a_saved_link_offers_its_note(kb, site, opened, start_tray):
    (saved,) = kb.json("add", url := site.serve("/1", article("标题")))
    tray = start_tray(kb)
    copy(f"{url}?utm_source=x")
    tray.click_in_notice("Open")
    assert (opened(), site.paths) == (saved["path"], ["/1"])


def test_a_missing_vault_is_a_visible_problem_that_loses_nothing(kb, site, tray):
    capture(kb, site, "before")
    kb.vault.rename(away := kb.home / "unplugged")
    wait_for(lambda: icon_shows(PROBLEM_RED))
    copy(site.serve("/during", article("during")))
    wait_for(lambda: any(job.payload.get("url", "").endswith("during") for job in kb.app.ledger.unfinished()))
    tray.kill()
    screen.start_tray(kb)
    wait_for(lambda: icon_shows(PROBLEM_RED))
    assert not kb.vault.exists()
    away.rename(kb.vault)
    wait_for(lambda: titles(kb) == ["before", "during"] and not icon_shows(PROBLEM_RED))
    wait_for(lambda: found(kb, "before") == ["before"])  # it may have left before it was indexed


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    instance = Instance(disk)
    yield instance
    instance.close()
    errors = [entry for file in instance.folders.data.glob("kbtray.log") for entry in errors_in_log(file)]
    subprocess.run(["umount", "--lazy", disk], check=True)
    assert errors == []


def test_a_full_disk_is_a_visible_problem_that_loses_nothing(small_disk, site, start_tray):
    kb = small_disk
    kb.set(capture__trusted_hosts=["127.0.0.1"])
    tray = start_tray(kb)
    capture(kb, site, "before")
    filler = kb.home / "filler"
    expected = ["before"]
    for turn in range(2):  # the second time, the ledger's reserve is gone too
        subprocess.run(f"cat /dev/zero >> '{filler}'", shell=True, capture_output=True)
        expected.append(f"during{turn}")
        tray.copy(site.serve(f"/{turn}", article(expected[-1])))
        tray.settle()
    wait_for(lambda: icon_shows(PROBLEM_RED))
    filler.unlink()
    wait_for(lambda: titles(kb, None) == titles(kb) == expected, seconds=90)
    wait_for(lambda: not icon_shows(PROBLEM_RED))
    assert all(note.is_untouched for note in kb.notes())


def test_a_tray_beside_a_daemon_still_watches_and_takes_over(kb, site):
    daemon = kb.start_daemon()
    screen.start_tray(kb)
    capture(kb, site, "beside")
    wait_for(lambda: screen.window(screen.TOAST))
    daemon.kill()
    capture(kb, site, "alone")
