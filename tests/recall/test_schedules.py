import sys
from datetime import date, datetime, timedelta

import pytest

from kbtray.app import App
from kbtray.jobs.kinds import Outcome
from kbtray.recall.digests.writing import Digest, write_scheduled
from kbtray.recall.history import record_opened
from kbtray.recall.notes import never_revisited
from kbtray.recall.periods import MONTH, WEEK, Period
from kbtray.recall.schedules import SCHEDULED_REVIEW, queue_reviews
from kbtray.vault.note import Edit
from kbtray.vault.schedule_owner import take_over_schedules
from tests.support.sample_articles import ARTICLES, capture

TEXT = ARTICLES["手冲咖啡的研磨"]


def tick(app, moment):
    """One minute of the engine at this time. Gives the periods that it took up."""
    now = datetime.fromisoformat(moment).astimezone() if len(moment) < 17 else datetime.fromisoformat(moment)
    queue_reviews(app, now.date())
    jobs = [job for job in app.ledger.unfinished() if job.kind == SCHEDULED_REVIEW.name]
    for job in jobs:
        write_scheduled(app, job.key, SCHEDULED_REVIEW.payload_of(job), now)
        app.ledger.settle(job, Outcome())
    return [job.payload["period"] for job in jobs]


def digests(kb):
    return {note.path.removeprefix("digests/")[:-10]: note for note in kb.notes() if note.kind == "digest"}


def test_every_day_is_in_exactly_one_week_and_one_month():
    for unit in (WEEK, MONTH):
        for day in (date(2019, 12, 1) + timedelta(days) for days in range(3500)):
            period = Period.holding(unit, day)
            assert period.first <= day <= period.last
            assert period.previous.last + timedelta(1) == period.first
            assert period.previous.name < period.name
            assert Period.named(unit, period.name, date(2040, 1, 1)) == period


def test_the_turn_of_the_year_has_one_week_and_one_month(kb, app):
    capture(app, "除夕", TEXT, at="2026-12-31T23:59+08:00")
    capture(app, "元旦", TEXT, at="2027-01-01T00:01+08:00")
    assert tick(app, "2026-12-31T23:59") == []
    assert tick(app, "2027-01-01T00:02") == ["2026-12"]
    assert tick(app, "2027-01-03T23:59") == []
    assert tick(app, "2027-01-04T00:00") == ["2026-W53"]
    month, week = digests(kb)["2026-12-monthly"], digests(kb)["2026-W53-weekly"]
    assert "除夕" in month.body and "元旦" not in month.body
    assert "除夕" in week.body and "元旦" in week.body


def test_weeks_slept_through_are_written_once_and_only_the_last_is_sent(kb, app):
    kb.set(reviews__send_to_feishu=True, reviews__monthly=False)
    assert tick(app, "2027-03-02T09:00") == []
    for day in ("03", "17", "24"):
        capture(app, f"三月{day}", TEXT, at=f"2027-03-{day}T12:00+08:00")
    assert tick(app, "2027-03-31T09:00") == ["2027-W09", "2027-W11", "2027-W12"]
    (sent,) = [job for job in app.ledger.unfinished() if job.kind == "feishu_send"]
    assert "三月24" in sent.payload["text"]
    assert tick(App(kb.folders), "2027-03-31T09:01") == []
    assert len(digests(kb)) == 3


def test_the_first_run_does_not_write_up_the_past(app):
    for day in ("03", "17", "24"):
        capture(app, f"三月{day}", TEXT, at=f"2027-03-{day}T12:00+08:00")
    assert tick(app, "2027-03-31T09:00") == ["2027-W12"]


def test_a_deleted_review_stays_deleted_even_when_the_ledger_is_lost(kb, app):
    capture(app, "一篇", TEXT, at="2027-03-03T12:00+08:00")
    assert tick(app, "2027-03-08T09:00") == ["2027-W09"]
    app.vault.trash(digests(kb)["2027-W09-weekly"].path)
    (kb.folders.data / "ledger.sqlite").unlink()
    assert tick(App(kb.folders), "2027-03-08T09:01") == [] and not digests(kb)


def test_crossing_the_date_line_neither_repeats_a_review_nor_counts_a_note_twice(kb, app):
    tick(app, "2027-03-02T09:00")
    capture(app, "周日在檀香山", TEXT, at="2027-03-07T23:00-10:00")
    capture(app, "周一在奥克兰", TEXT, at="2027-03-08T01:00+13:00")  # the earlier of the two
    assert tick(app, "2027-03-08T08:00+13:00") == ["2027-W09"]
    assert tick(app, "2027-03-07T20:00-10:00") == []
    assert tick(app, "2027-03-08T08:00-10:00") == []
    assert tick(app, "2027-03-15T08:00-10:00") == ["2027-W10"]
    first, second = (
        digests(kb)[f"2027-W{week}-weekly"].body.partition("never opened")[0] for week in ("09", "10")
    )
    assert "檀香山" in first and "奥克兰" not in first
    assert "奥克兰" in second and "檀香山" not in second


@pytest.mark.parametrize("wrong", ["2035-06-01T00:00", "1999-06-01T00:00"])
def test_a_clock_that_was_wrong_holds_nothing_up(app, wrong):
    tick(app, wrong)
    capture(app, "一篇", TEXT, at="2027-03-03T12:00+08:00")
    assert tick(app, "2027-03-04T09:00") == []
    assert tick(app, "2027-03-08T09:00") == ["2027-W09"]


def test_asking_in_midweek_does_not_stand_in_for_the_weeks_review(kb, app):
    capture(app, "一篇", TEXT, at="2027-03-03T12:00+08:00")
    Digest(app, app.indexer.searcher, "weekly", "2027-W09", datetime(2027, 3, 4).astimezone()).write()
    assert tick(app, "2027-03-08T09:00") == ["2027-W09"] and len(digests(kb)) == 2


def test_only_the_owner_writes_reviews(kb, app, new_instance):
    capture(app, "一篇", TEXT, at="2027-03-03T12:00+08:00")
    take_over_schedules(app.vault)
    other = new_instance("other")
    other.set(vault=str(kb.vault))
    other.app.vault.scan()
    assert tick(other.app, "2027-03-08T09:00") == []
    take_over_schedules(other.app.vault)
    assert tick(other.app, "2027-03-08T09:01") == ["2027-W09"]
    assert tick(app, "2027-03-08T09:02") == []


def test_sleeping_notes_are_the_last_30_days_captures_that_were_never_revisited(app):
    now = datetime.now().astimezone()

    def saved(title, days=5, **fields):
        return capture(app, title, TEXT, at=(now - timedelta(days)).isoformat(), **fields)

    saved("newer"), saved("older", 29), saved("too old", 31), saved("read on the phone", read=True)
    (
        saved("imported", via="import"),
        saved("mirrored", kind="feishu_doc", via="mirror"),
        saved("short", status="review"),
    )
    saved("a digest", kind="digest")
    record_opened(app, saved("opened").path)
    app.vault.edit(saved("edited").path, lambda note: Edit(body=f"{note.body}\n\n我的批注"))
    assert [note.title for note in never_revisited(app, now)] == ["older", "newer"]


def test_a_week_that_seemed_empty_is_written_when_its_notes_arrive_late(kb, app):
    capture(app, "周一一早", TEXT, at="2027-03-08T08:00+08:00")
    tick(app, "2027-03-08T09:00")
    assert tick(app, "2027-03-08T09:01") == [] and not digests(kb)
    capture(app, "周末发到群里的", TEXT, at="2027-03-06T12:00+08:00")
    assert tick(app, "2027-03-08T10:00") == ["2027-W09"]
    assert "周末发到群里的" in digests(kb)["2027-W09-weekly"].body


def test_a_review_whose_writing_was_cut_short_is_not_sent_again(kb, app, monkeypatch):
    kb.set(reviews__send_to_feishu=True)
    capture(app, "一篇", TEXT, at="2027-03-03T12:00+08:00")
    with monkeypatch.context() as broken, pytest.raises(SystemExit):
        broken.setattr(Digest, "write", lambda _: sys.exit())
        tick(app, "2027-03-08T09:00")
    (sending,) = [job for job in app.ledger.unfinished() if job.kind == "feishu_send"]
    app.ledger.settle(sending, Outcome())
    assert tick(app, "2027-03-09T09:00") == ["2027-W09"]
    assert digests(kb) and not app.ledger.unfinished()
