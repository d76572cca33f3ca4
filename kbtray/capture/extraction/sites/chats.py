"""These rules read conversations with AI assistants, as a signed-in browser draws them."""

import re
from dataclasses import dataclass

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.sites.rule import (
    ArticleRule,
    SiteContent,
    SitePage,
    opening_words,
    outermost,
    thread,
)
from kbtray.core.i18n import tr


@dataclass(frozen=True, kw_only=True)
class ChatRule(ArticleRule):
    """A ChatRule reads each `body` as a turn. One that is or holds an `answer` is the assistant's."""

    assistant: str
    answer: str

    def read(self, page: SitePage) -> SiteContent | None:
        turns = list(filter(dom.has_content, outermost(page.root, self.body))) if self.fits(page) else []
        if not turns or self._misses_article(page, turns):
            return None
        entries, questions = [], []
        for turn in turns:
            is_answer = dom.first(turn, self.answer) is not None
            self._without_clutter(turn)
            if not is_answer:
                questions.append(dom.text_of(turn))
            entries.append((turn, self.assistant if is_answer else tr("Me"), ""))
        title = self._name_of_chat(page) or opening_words(next(iter(questions), ""))
        return SiteContent(thread(entries, names_first=True), title, short_by_nature=True)

    def _name_of_chat(self, page: SitePage) -> str:
        """Return the tab's title without the assistant's name. A tab that only advertises the assistant gives ""."""
        title = dom.first_text(page.root, "head > title").strip("\u200e")
        name = rf"(?:Google )?{self.assistant}"
        return "" if re.match(rf"{name}(?:$| [-|] | AI)", title) else re.sub(rf" [-|] {name}$", "", title)


CHATGPT = ChatRule(
    assistant="ChatGPT",
    domains=("chatgpt.com",),
    markers=("data-message-author-role",),
    body="[data-message-author-role='user'], [data-message-author-role='assistant']",
    answer="[data-message-author-role='assistant']",
)
CLAUDE = ChatRule(
    assistant="Claude",
    domains=("claude.ai",),
    markers=('data-testid="user-message"',),
    body="[data-testid='user-message'], .font-claude-response, .font-claude-message",
    answer=".font-claude-response, .font-claude-message",
)
DEEPSEEK = ChatRule(
    assistant="DeepSeek",
    domains=("chat.deepseek.com",),
    markers=("ds-markdown",),
    body=".ds-message",
    answer=".ds-assistant-message-main-content, .ds-markdown",
    clutter=".ds-think-content",
)
GEMINI = ChatRule(
    assistant="Gemini",
    domains=("gemini.google.com",),
    markers=("model-response-text",),
    body="user-query .query-text, .model-response-text",
    answer=".model-response-text",
    clutter=".cdk-visually-hidden, .table-footer, sources-list",
)
KIMI = ChatRule(
    assistant="Kimi",
    domains=("kimi.com", "kimi.moonshot.cn"),
    markers=("chat-content-item-assistant",),
    body=".chat-content-item-user, .chat-content-item-assistant",
    answer=".chat-content-item-assistant",
    clutter=".segment-user-actions, .segment-assistant-actions, .table-actions, .toolcall-container, .toolcall-flow,"
    " .thinking-container",
)
