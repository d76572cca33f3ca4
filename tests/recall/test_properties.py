"""What a model or an assistant writes."""

from hypothesis import given
from hypothesis import strategies as st

from kbtray.mcp.sanitising import without_remote_images
from kbtray.recall.answers.generation import grounded
from kbtray.text.markdown import escape
from tests.feishu.inbox.strategies import MARKUP, assert_harmless, tokens_of

REPLIES = st.lists(MARKUP | st.sampled_from(["[1]", "[9]", "[1, 2]", "【0】", "水温很高。"]), max_size=6).map(
    "".join
)


@given(REPLIES)
def test_a_reply_cites_only_what_was_sent_and_stays_text(reply):
    for statement in grounded(reply, ["水温很高。", "a"]):
        assert statement.sources and set(statement.sources) <= {0, 1}
        assert_harmless(escape(statement.text))


@given(st.lists(MARKUP | st.just("![a](//a.example/p.png)"), max_size=4).map("".join))
def test_saved_text_loads_no_picture(markdown):
    for token in tokens_of(without_remote_images(markdown)):
        assert token.type != "image" and not (token.type.startswith("html") and "<img" in token.content)
