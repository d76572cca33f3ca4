import pytest

from kbtray.capture.intake import adopt_unfinished
from kbtray.vault.identity import random_id
from kbtray.vault.note import Draft


@pytest.mark.parametrize(
    ("note_type", "fields", "job_kind"),
    [
        ("web", {"via": "clipboard"}, "page"),
        ("web", {"via": "import"}, "imported-page"),
        ("file", {"via": "cli", "attachment": "attachments/a.pdf"}, "file"),
        ("feishu_doc", {"via": "clipboard"}, "mirror-link"),
    ],
)
def test_a_note_whose_job_was_lost_gets_the_right_one(app, site, note_type, fields, job_kind):
    app.vault.create(
        random_id(), note_type, Draft("a", "", {"source": site.base, "status": "pending", **fields})
    )
    assert [job.kind for job in adopt_unfinished(app, on_request=False)] == [job_kind]
    assert job_kind in app.job_kinds
