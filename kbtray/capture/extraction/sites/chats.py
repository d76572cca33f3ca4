"""These rules read conversations with AI assistants, as a signed-in browser draws them."""

import re
from dataclasses import dataclass

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.sites.rule import (
    ArticleRule,
    SiteContent,
    SitePage,
    opening_words,
    outermost,
    thread,
)
from kbtray.core.i18n import tr

_BANNER = re.compile(
    r"[a-z][a-z\d+#-]{0,20}(?: (?:copy|code|download|edit|run|复制|代码|下载|运行))*", re.IGNORECASE
)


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
            if is_answer:
                _drop_code_banners(turn)
            else:
                questions.append(dom.text_of(turn))
            entries.append((turn, self.assistant if is_answer else tr("Me"), ""))
        title = self._name_of_chat(page) or opening_words(next(iter(questions), ""))
        return SiteContent(thread(entries, names_first=True), title, short_by_nature=True)

    def _name_of_chat(self, page: SitePage) -> str:
        """Return the tab's title without the assistant's name. A tab that only advertises the assistant gives ""."""
        title = dom.first_text(page.root, "head > title").strip("\u200e")
        name = rf"(?:Google )?{self.assistant}"
        return "" if re.match(rf"{name}(?:$| [-|] | AI)", title) else re.sub(rf" [-|] {name}$", "", title)


def _drop_code_banners(answer: Element) -> None:
    """Reduce each block of code to the code itself. The banner above it gives its language, and has buttons."""
    for pre in answer.xpath(".//pre[not(ancestor::pre)]"):
        code = dom.first(pre, ".cm-content", "code", "pre")
        for box in (pre, *pre.iterancestors()):
            if box is answer or box.tag == "li" or dom.has_descendant(box, "p", "img", *dom.HEADINGS):
                break
            if words := _words_around(code, box):
                if box is pre or _BANNER.fullmatch(words):
                    dom.remove(code)
                    dom.become(box, "pre", lang=words.split()[0])
                    box.append(code)
                break


def _words_around(code: Element, box: Element) -> str:
    texts = box.xpath(".//text()[not(ancestor::button|ancestor::*[@role='button'])]")
    own = set(code.iter())
    holders = ((text, text.getparent().getparent() if text.is_tail else text.getparent()) for text in texts)
    return " ".join(word for text, holder in holders if holder not in own for word in text.split())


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
