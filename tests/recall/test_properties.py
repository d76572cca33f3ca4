"""What a model or an assistant writes."""

from hypothesis import given
from hypothesis import strategies as st

from kbtray.recall.answers.generation import grounded
from kbtray.text.markdown import escape
from tests.feishu.inbox.strategies import MARKUP, assert_harmless

REPLIES = st.lists(MARKUP | st.sampled_from(["[1]", "[9]", "[1, 2]", "【0】", "水温很高。"]), max_size=6).map(
    "".join
)


@given(REPLIES)
def test_a_reply_cites_only_what_was_sent_and_stays_text(reply):
    for statement in grounded(reply, ["水温很高。", "a"]):
        assert statement.sources and set(statement.sources) <= {0, 1}
        assert_harmless(escape(statement.text))
