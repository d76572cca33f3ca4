"""Whatever Feishu refuses, the mirror keeps what it has, says that it failed, and heals at the next sync."""

import itertools
import math
import shutil

import pytest

from kbtray.engine import job_waiter
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.mirror.job_kinds import CAUSED_BY_LISTING, TREE, Order
from kbtray.jobs.kinds import JobState
from tests.support.fake_feishu import ApiError, Reply
from tests.support.fake_feishu.blocks import block, text
from tests.support.feishu_tenant import ROUTES, Tenant, without_versions
from tests.support.sample_files import png

UNKNOWN = 7654321
# Each is (code, HTTP status). A code of None is a bare status, with a page of HTML in place of JSON.
PASSING = [(code, 200) for code in (90203, 90217, 90235, 90242, 1254002, 1254290, 1254291, 1255001, 1255002)]
PASSING += [(131001, 400), (1254036, 400), (1254607, 400), (1255040, 504), (99991400, 429), (230020, 400)]
NOT_KNOWN = [(code, status) for code in (UNKNOWN, None) for status in (200, 400, 403, 404, 500)]


def refuse(fake, route, code=UNKNOWN, status=400, **when):
    error = ApiError(code, status=status)
    if code is None:
        error.reply = Reply(b"<html>No</html>", status, {"Content-Type": "text/html"})
    fake.faults.add(error, route, **when)


@pytest.fixture
def tenant(mirror, cloud):
    tenant = Tenant(mirror, cloud)
    tenant.sync()
    return tenant


def go_through(tenant, route, code, status, *, times, is_edited, is_full):
    fake, before = tenant.fake, tenant.content()
    if is_edited:
        tenant.edit()
    else:
        fake.clock.advance(3601)
    is_new_image = route == "download_medium" and is_edited
    if is_new_image:  # A picture that has its file is never asked for again.
        tenant.child.edit(text(f"child{tenant.version}"), block("image", token=tenant.cloud.medium(png())))
    refuse(fake, route, code, status, times=times)
    injected = len(fake.faults.injected)
    result = tenant.sync(*["--full"] * is_full, code=None)
    was_met = len(fake.faults.injected) > injected
    fake.faults.clear()

    is_retried = (code, status) in PASSING or status == 500 or (code, status) == (None, 200)
    is_retried &= not (route.startswith("download") and (code, status) == (None, 200))
    is_documented = is_new_image and code is None and status in (403, 404)
    assert was_met or not is_edited
    assert bool(result["failed"]) == (was_met and not is_documented and (times > 1 or not is_retried))
    assert not result["gone"]
    assert all(job.state is JobState.QUEUED for job in tenant.mirror.kb.app.ledger.unfinished())
    after = tenant.content()
    if is_new_image:
        child = tenant.mirror.note(tenant.child).path
        assert after[child][2].startswith("child\n")
        after[child] = before[child]
    assert after == before
    tenant.assert_replay_agrees()

    fake.clock.advance(60)
    tenant.sync()
    tenant.assert_current()
    if is_new_image:
        assert "![](" in tenant.mirror.note(tenant.child).body
        tenant.child.edit(text(f"child{tenant.version}"))
        tenant.sync()
    assert tenant.content() == before


@pytest.mark.parametrize("route", ROUTES)
def test_a_refusal_loses_nothing(tenant, route):
    kinds = [(UNKNOWN, 200), (None, 404), (1254002, 200), (None, 403), (None, 200)]
    place = list(ROUTES).index(route)
    go_through(tenant, route, *kinds[place % 5], times=math.inf, is_edited=True, is_full=bool(place % 2))
    tenant.mirror.run("verify")


@pytest.mark.slow
@pytest.mark.parametrize(("code", "status"), PASSING + NOT_KNOWN)
@pytest.mark.parametrize("route", ROUTES)
def test_no_refusal_on_any_endpoint_loses_anything(mirror, cloud, monkeypatch, route, code, status):
    monkeypatch.setattr(job_waiter, "_STEP_SECONDS", 0.005)  # Idle steps would take half of the time.
    tenant = Tenant(mirror, cloud, ROUTES[route])
    tenant.sync()
    for times, is_edited, is_full in itertools.product((1, math.inf), (False, True), (False, True)):
        go_through(tenant, route, code, status, times=times, is_edited=is_edited, is_full=is_full)
    tenant.mirror.run("verify")


@pytest.mark.parametrize(
    "route", ["list_children", "get_user", "sheet_values", "download_board", "batch_metas"]
)
def test_having_to_wait_leaves_no_placeholder_and_no_mark(tenant, route):
    before = tenant.content()
    tenant.edit()
    refuse(tenant.fake, route, 99991403, 429)
    tenant.sync("--full", code=1)
    assert tenant.content() == before


@pytest.mark.parametrize("loss", ["scopes", "sharing", "advanced permissions"])
def test_lost_access_to_what_a_document_embeds_keeps_it_and_is_named(tenant, mirror, fake, loss):
    before = without_versions(mirror.note(tenant.page).body)
    tenant.edit()
    if loss == "scopes":
        fake.scopes = {"docx:document:readonly", "wiki:wiki:readonly"}
    elif loss == "sharing":
        tenant.base.shared = tenant.embedded.is_shared = tenant.source.is_shared = False
    else:
        tenant.base.hides_rows = True
    cause = {"scopes": "lacks a permission", "sharing": "not shared"}.get(loss, loss)
    for _ in range(2):
        assert cause in mirror.run("sync", tenant.page.url, code=1).stderr
        body = mirror.note(tenant.page).body
        assert without_versions(body) == before and "paragraph1" in body and "record0" in body
    assert cause in mirror.run("verify", tenant.page.url, code=1).stdout
    tenant.assert_replay_agrees()


def test_an_embedded_table_that_was_deleted_keeps_its_rows_and_is_no_failure(tenant, mirror):
    tenant.embedded.is_deleted = True
    assert "embedded0" in mirror.body_of(tenant.page)
    mirror.run("verify")


def test_a_table_that_was_emptied_is_shown_empty(tenant, mirror):
    tenant.table.delete(tenant.record)
    assert "record0" not in mirror.body_of(tenant.page)


def test_a_first_reading_saves_the_rest_and_heals(mirror, cloud, fake):
    tenant = Tenant(mirror, cloud)
    for route in (
        "list_spaces",
        "batch_metas",
        "get_user",
        "list_children",
        "query_sheets",
        "download_medium",
    ):
        refuse(fake, route, times=math.inf)
    assert tenant.sync(code=1)["added"] == 5
    body = mirror.note(tenant.page).body
    assert all(words in body for words in ("paragraph0 @ou_2", str(UNKNOWN), "record0"))
    fake.faults.clear()
    tenant.sync()
    tenant.assert_current()
    assert {(path.split("/")[1], note.get("owner")) for path, note in tenant.notes().items()} == {
        ("库", "林"),
        ("资料", "林"),
    }


@pytest.mark.parametrize("route", ["sheet_values", "download_board"])
def test_the_schedule_tries_again_what_was_refused(tenant, mirror, fake, route):
    tenant.edit()
    refuse(fake, route, times=math.inf)
    tenant.sync(code=1)
    fake.faults.clear()
    app = mirror.kb.app
    mirror.kb.set(sources__mirror=True)
    app.ledger.add(*(Order(root.url).job() for root in (tenant.page, tenant.folder)))
    JobWaiter(app).finish(kinds=[TREE, *CAUSED_BY_LISTING])
    tenant.assert_current()


def test_one_refused_folder_does_not_hold_up_the_others(tenant, mirror, fake):
    tenant.edit()
    refuse(fake, "list_folder", after=1)
    assert mirror.sync(tenant.folder, code=1)["gone"] == 0
    assert "file1" in mirror.note(tenant.file).body


@pytest.mark.parametrize("lost", ["*/raw/*/r*.gz", "*/raw/*/card.json"])
def test_a_note_whose_stored_replies_are_lost_is_not_replaced_by_less(tenant, mirror, fake, lost):
    before = tenant.content()
    for file in (mirror.kb.folders.data / "mirror").glob(lost):
        file.unlink()
    for route in ("sheet_values", "list_tables"):
        refuse(fake, route, times=math.inf)
    tenant.sync("--full", code=1)
    assert tenant.content() == before


@pytest.mark.parametrize("scope", ["contact:contact.base:readonly", "contact:user.base:readonly"])
def test_a_name_needs_both_scopes_and_outlasts_them(mirror, cloud, fake, scope):
    cloud.users["ou_owner"] = "林"
    earlier, later = cloud.document("先"), cloud.document("后")
    mirror.sync(earlier)
    fake.scopes.remove(scope)
    fake.clock.advance(3601)
    mirror.sync(earlier, later, "--full")
    assert [mirror.note(each).get("owner") for each in (earlier, later)] == ["林", "ou_owner"]


@pytest.mark.parametrize(
    ("route", "code", "status"),
    [
        ("sheet_values", 90213, 200),
        ("sheet_values", None, 403),
        ("list_records", 99991672, 400),
        ("list_children", 1770032, 403),
        ("download_medium", UNKNOWN, 400),
        ("download_board", None, 403),
    ],
)
def test_a_second_computer_that_may_read_less_leaves_the_notes_whole(
    tenant, mirror, fake, route, code, status
):
    tenant.edit()  # The board now differs from the image, and has a file of its own.
    tenant.sync()
    before = tenant.content()
    forget_replies(mirror)
    refuse(fake, route, code, status, times=math.inf)
    tenant.sync(code=1)
    assert tenant.content() == before
    fake.faults.clear()
    tenant.edit()
    tenant.sync()
    tenant.assert_current()


def test_a_second_computer_goes_on_with_a_note_that_lacked_the_same_parts(mirror, cloud, fake):
    tenant = Tenant(mirror, cloud, roots=("page",))
    fake.scopes -= {"sheets:spreadsheet:readonly", "board:whiteboard:node:read"}
    tenant.sync()
    forget_replies(mirror)
    tenant.edit()
    tenant.sync()
    assert "paragraph1" in mirror.note(tenant.page).body


@pytest.mark.parametrize(
    "route", ["sheet_values", "query_sheets", "list_tables", "list_fields", "list_children", "sheet_metainfo"]
)
def test_an_empty_success_is_not_believed(tenant, fake, route):
    before, empty = tenant.content(), ApiError(0, status=200)
    empty.reply.body["data"] = {}
    tenant.edit()
    fake.faults.add(empty, route, times=math.inf)
    tenant.sync(code=1)
    assert tenant.content() == before


def forget_replies(mirror):
    for folder in mirror.kb.folders.data.glob("mirror/*/raw"):
        shutil.rmtree(folder)
