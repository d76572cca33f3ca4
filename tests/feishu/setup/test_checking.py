"""What `kbtray doctor` says of a Feishu app."""

from kbtray.feishu.api.addresses import grant_link_in
from kbtray.feishu.setup.checking import document_problems, find_problems


def test_the_missing_scopes_are_named_with_one_link_and_nothing_is_sent(inbox, kb, fake, chat):
    chat.text("你好")
    assert find_problems(kb.app) == []
    fake.scopes.remove("im:message:readonly")
    kb.set(reviews__send_to_feishu=True)
    (problem,) = find_problems(kb.app)
    assert "permission: im:message:readonly, im:message:send_as_bot. " in problem
    fake.accounts.follow(grant_link_in(problem, kb.app.settings.feishu))
    assert find_problems(kb.app) == []
    assert len(chat.messages) == 1


def test_an_app_for_the_inbox_alone_is_told_that_it_cannot_read_document_links(inbox, kb, fake, cloud):
    assert document_problems(kb.app) == []
    fake.scopes -= {"docx:document:readonly", "wiki:wiki:readonly"}
    (problem,) = document_problems(kb.app)
    assert "kbtray feishu authorize" in problem and find_problems(kb.app) == []
    fake.accounts.follow(grant_link_in(problem, kb.app.settings.feishu))
    assert document_problems(kb.app) == []


def test_a_refused_long_connection_is_a_problem(inbox, kb, fake):
    fake.is_other_brands_host = True
    (problem,) = find_problems(kb.app)
    assert "belongs to Lark" in problem
    kb.set(feishu__long_connection=False)
    assert find_problems(kb.app) == []
