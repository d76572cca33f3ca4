"""What an assistant saves is made harmless."""

from hypothesis import given
from hypothesis import strategies as st

from kbtray.mcp.sanitising import without_remote_images
from tests.feishu.inbox.strategies import MARKUP, tokens_of


@given(st.lists(MARKUP | st.just("![a](//a.example/p.png)"), max_size=4).map("".join))
def test_saved_text_loads_no_picture(markdown):
    for token in tokens_of(without_remote_images(markdown)):
        assert token.type != "image" and not (token.type.startswith("html") and "<img" in token.content)
