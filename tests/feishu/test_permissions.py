"""What `kbtray doctor` says of a Feishu app."""

from kbtray.feishu.permissions import missing_permissions


def test_each_missing_scope_is_named_and_nothing_is_sent(inbox, kb, fake, chat):
    chat.text("你好")
    assert missing_permissions(kb.app) == []
    fake.scopes.remove("im:message:readonly")
    kb.set(reviews__send_to_feishu=True)
    reading, sending = missing_permissions(kb.app)
    assert "im:message:readonly" in reading and "im:message:send_as_bot" in sending
    assert len(chat.messages) == 1
