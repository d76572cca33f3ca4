"""The mirror reads what the user can read, and waits without harm when their grant ends."""

import pytest

from kbtray.core.errors import Postponed
from kbtray.core.superseding import is_still_wanted
from kbtray.engine.job_waiter import JobWaiter
from kbtray.engine.status import read_status
from kbtray.feishu.api import transport
from kbtray.feishu.api.grant import GrantError
from kbtray.feishu.mirror import subscribing
from kbtray.feishu.mirror.browsing import Browser
from kbtray.feishu.mirror.job_kinds import CALLING_FEISHU
from kbtray.feishu.mirror.settings import MirrorSettings
from tests.support.fake_feishu.blocks import text
from tests.support.fake_feishu.cloud import HOST
from tests.support.feishu_tenant import ROUTES, Tenant


def finish_jobs(kb):
    JobWaiter(kb.app).finish(kinds=CALLING_FEISHU)


def titles(places):
    return [place.title for place in places]


def test_a_link_that_the_app_could_not_read_is_read_once_the_user_has_authorised(
    phone, mirror, kb, fake, cloud
):
    document = cloud.document("我的", text("正文"), is_for_user=True)
    assert "kbtray feishu authorize" in kb.run("add", document.url, code=1).stderr
    fake.scopes.clear()
    phone.authorise()
    finish_jobs(kb)
    note = mirror.note(document)
    assert (note.body, note.status, note.is_private, read_status(kb.app).problems) == ("正文", "", True, [])
    assert (
        "Your Feishu account may not"
        in kb.run("add", cloud.document("他的", is_shared=False).url, code=1).stderr
    )


@pytest.mark.parametrize(
    "route", [route for route in ROUTES if route != "download_medium"]
)  # Each is fetched once.
def test_a_grant_that_ends_at_any_call_is_one_problem_and_changes_no_content(
    phone, mirror, kb, fake, cloud, route
):
    tenant = Tenant(mirror, cloud)
    fake.scopes.clear()
    phone.authorise()
    tenant.sync()
    before = tenant.content()
    tenant.edit()
    fake.faults.add(fake.accounts.revoke, route)
    tenant.sync("--full", code=1)
    assert tenant.content() == before
    (problem,) = read_status(kb.app).problems
    assert problem.code is GrantError.code
    phone.authorise()
    finish_jobs(kb)
    tenant.assert_current()
    assert read_status(kb.app).problems == []


def test_the_tree_has_the_library_the_wikis_and_the_drive(phone, mirror, kb, fake, cloud):
    diary = cloud.document("日记", parent=cloud.library)
    cloud.document("一月", parent=diary)
    cloud.space("手册")
    cloud.document("草稿", parent=cloud.drive)
    cloud.shortcut(diary, cloud.folder("旧文件", cloud.drive))
    assert [section.title for section in Browser(kb.app).top()] == ["Wikis"]
    phone.authorise()
    browser = Browser(kb.app)
    library, wikis, drive = browser.top()
    assert [titles(each.places) for each in (library, wikis, drive)] == [
        ["我的文档库"],
        ["手册"],
        ["旧文件", "草稿"],
    ]
    (page,) = browser.children(library.places[0].link)
    assert (page.link.url, page.has_children) == (diary.url, True)
    assert titles(browser.children(page.link)) == titles(browser.children(page.link, page.space)) == ["一月"]
    assert [place.link.url for place in browser.children(drive.places[0].link)] == [diary.own_url]


def test_a_missing_scope_hides_only_its_own_part_of_the_tree(phone, mirror, kb, fake, cloud):
    cloud.space("手册")
    fake.accounts.withheld = {"space:document:retrieve"}
    phone.authorise()
    _, wikis, drive = Browser(kb.app).top()
    assert titles(wikis.places) == ["手册"] and "space:document:retrieve" in drive.problem


@pytest.mark.parametrize("address", ["own", f"{HOST}/wiki/space/my_library"])
def test_the_cost_that_is_shown_is_what_the_first_sync_takes(phone, mirror, kb, fake, cloud, address):
    for number in range(6):
        page = cloud.document(f"第{number}章", text("一"), parent=cloud.library)
        cloud.document(f"第{number}节", text("二"), parent=page)
    phone.authorise()
    roots = [cloud.library.url if address == "own" else address]
    cost = subscribing.estimate(kb.app, roots)
    assert (kb.notes(), fake.calls_to("list_blocks")) == ([], [])
    used = fake.quota.used
    subscribing.subscribe_and_start(kb.app, roots)
    finish_jobs(kb)
    assert f"read: 12. That takes about {fake.quota.used - used} API calls" in cost
    assert {note.path.split("/")[1] for note in kb.notes()} == {
        "我的文档库"
    } and kb.app.settings.sources.mirror
    subscribing.subscribe_and_start(kb.app, [])
    assert (kb.app.settings.table(MirrorSettings).subscriptions, len(kb.notes())) == ((), 12)


def test_a_count_that_nobody_waits_for_makes_no_more_calls(mirror, kb, fake, cloud):
    space = cloud.space("手册")
    reset = is_still_wanted.set(lambda: not fake.calls)
    try:
        with pytest.raises(Postponed):
            subscribing.estimate(kb.app, [space.url])
    finally:
        is_still_wanted.reset(reset)
    assert fake.quota.used == 1


def test_an_upload_that_outgrows_the_limit_is_a_failure_and_not_a_deletion(mirror, cloud, monkeypatch):
    file = cloud.add("file", "说明.txt", folder := cloud.folder("资料"), content=b"small")
    mirror.sync(folder)
    monkeypatch.setattr(transport, "LARGEST_FILE", 5000)
    file.content = b"large" * 2000
    file.edit()
    assert mirror.sync(folder, code=1)["failed"] == 1
    assert "small" in mirror.note(file).body and not mirror.note(file).get("feishu_state")
