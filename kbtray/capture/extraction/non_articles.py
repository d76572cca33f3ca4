"""This module recognises the notices that sites send in place of a page: challenges, sign-ins and "not found"."""

import re
from dataclasses import dataclass
from itertools import islice

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.article import ChallengeError, PageGoneError, SignInError
from kbtray.capture.extraction.cleaning.hidden import is_hidden
from kbtray.capture.extraction.dom import Element
from kbtray.core.i18n import tr

# A page with more characters of content than this may discuss a notice, but is not one.
_LONGEST_NOTICE = 1500
_LONGEST_BARE_NOTICE = 200  # Up to this length, a notice's wording counts anywhere in the text.

_HEADLINE_PARTS = re.compile(r"\s[-–—·•]\s|[|｜_,，!！.。…()]|(?<=[^\x00-\x7f])-")
_CHALLENGE_SCRIPT = re.compile(
    r"_cf_chl_opt|cf-browser-verification|anubis_challenge|captcha-delivery\.com|id=.px-captcha|zh-zse-ck"
    r"|_Incapsula_Resource\?(?:SWUDNSAI|CWUDNSAI)|__jsl_clearance|acw_sc__v2|_wafchallengeid|awsWafCookieDomainList"
)
_CHALLENGE_HEADLINE = re.compile(
    r"just a moment|attention required|(?:human|security|bot) (?:verification"
    r"|check(?:point)?)|are you a (?:robot|human)\??"
    r"|making sure you.re not a bot|verif(?:y|ying) (?:that )?you are (?:a )?human|checking your browser.*|robot check"
    r"|pardon our interruption|(?:百度)?安全验证|人机验证|访问验证|验证码(?:中间页|拦截)|环境异常|请稍候"
)
_CHALLENGE_TEXT = re.compile(
    r"enable javascript and cookies to continue|verify (?:that )?you are (?:a )?human|detected unusual traffic"
    r"|完成验证后即可|请完成(?:下[方列])?(?:安全)?验证|(?:拖动|按住)(?:下方)?滑块|网络环境存在异常"
)
_GONE_HEADLINE = re.compile(
    r"(?:error |http )?(?:404|410)(?: error)?(?:[:：]? ?(?:page |file )?not found| gone|页面|错误)?"
    r"|(?:page|post|article|file|content|video) (?:not found|removed|deleted|unavailable)|not found"
    r"|(?:th(?:e|is|at) )?page (?:does ?n.t exist|can.t be found|(?:could|can) ?not be found)"
    r"|你似乎来到了没有知识存在的荒原|找不到(?:该)?(?:页面|网页)"
    r"|(?:[你您]访问的|该|此)?(?:页面|网页|文章|内容|帖子|笔记|视频)(?:不存在|未找到|不见了|找不到了?"
    r"|已被?删除)(?:或已被?删除)?"
)
_GONE_TEXT = re.compile(
    r"(?:该|此|本|访问的|指定的)(?:页面|网页|文章|内容|帖子?|贴|主题|笔记|微博)(?:不存在|已经?被?.{0,4}删除|因违规)"
    r"|this (?:page|post|article|story|content|video) (?:has been|was) (?:deleted|removed)"
    r"|page you (?:are|were) looking for (?:does ?n.t|does not|could not|cannot|can.t)"
)
_SIGN_IN_HEADLINE = re.compile(
    r"(?:please )?(?:sign|log) ?[io]n(?: (?:to|with|required|or)\b.{0,30})?|authentication required"
    r"|(?:请先?|用户|[账帐]号|会员|扫码)?登[录入陆](?:[/或 ]*注册)?|统一身份认证.{0,4}|sina visitor system"
)
_SIGN_IN_TEXT = re.compile(
    r"(?:sign|log) ?in to (?:continue|view|read|see|access)|(?:must|need to) (?:be )?(?:log|sign)(?:ged|ed)?[ -]?in"
    r" to (?:view|see|read|access|continue|do that)|登录后(?:才能|才可以?|即可|可以?"
    r"|方可)?(?:继续)?(?:查看|阅读|浏览|访问)"
    r"|请先?登录后?(?:继续|再访问)|需要(?:先)?登录才能(?:查看|访问|继续)"
)


def gone_error() -> PageGoneError:
    return PageGoneError(
        tr("The site says that this page was deleted or does not exist. Look for a copy elsewhere.")
    )


def challenge_error() -> ChallengeError:
    return ChallengeError(
        tr(
            "The site sent a verification page. Pass it with “Sign in to a site…” in the tray menu, or try again later."
        )
    )


def sign_in_error() -> SignInError:
    return SignInError(tr("This page needs a sign-in. Choose “Sign in to a site…” in the tray menu."))


def _is_shown(element: Element) -> bool:
    """Tell whether an element is visible. A page that a script has yet to fill often hides a sign-in form."""
    return not any(map(is_hidden, (element, *element.iterancestors())))


@dataclass(frozen=True)
class NoticeSigns:
    """NoticeSigns are the clues that a page is a sign-in form, a challenge or an error, and not an article.

    They are read before cleaning removes forms and scripts.
    """

    headlines: list[str]
    asks_password: bool
    html: str

    @classmethod
    def read(cls, root: Element, html: str) -> "NoticeSigns":
        headlines = [
            dom.text_of(each).lower() for tag in ("title", "h1") for each in islice(root.iter(tag), 1)
        ]
        return cls(
            headlines=headlines,
            asks_password=any(_is_shown(box) for box in root.iter("input") if box.get("type") == "password"),
            html=html,
        )

    def refuse_notice(self, chosen: Element, whole_text: str) -> None:
        """Raise the matching error if the page, of which `chosen` is the content, is a notice."""
        if len(content := dom.text_of(chosen)) > _LONGEST_NOTICE:
            return
        whole_text = " ".join(whole_text.split())
        is_bare = len(content) <= _LONGEST_BARE_NOTICE
        is_bare_page = len(whole_text) <= _LONGEST_BARE_NOTICE
        text = ""
        if is_bare:
            text = (whole_text if is_bare_page else content).lower()
        challenged = self._headline_is(_CHALLENGE_HEADLINE)
        if ((is_bare or challenged) and self._runs_challenge()) or (challenged and len(content) < 500):
            raise challenge_error()
        if _CHALLENGE_TEXT.search(text):
            raise challenge_error()
        if (self._headline_is(_GONE_HEADLINE) and len(content) < 500) or _GONE_TEXT.search(text):
            raise gone_error()
        signs_in = self._headline_is(_SIGN_IN_HEADLINE)
        has_only_form = self.asks_password and (signs_in or is_bare_page)
        if has_only_form or (signs_in and is_bare) or _SIGN_IN_TEXT.search(text):
            raise sign_in_error()

    def _runs_challenge(self) -> bool:
        return len(self.html) < 200_000 and bool(_CHALLENGE_SCRIPT.search(self.html))

    def _headline_is(self, notice: re.Pattern[str]) -> bool:
        """Tell whether a headline consists of the notice, apart from a few words such as the site's name."""
        for headline in self.headlines:
            parts = [part.strip() for part in _HEADLINE_PARTS.split(headline) if part.strip()]
            others = [part for part in parts if not notice.fullmatch(part)]
            if len(others) < len(parts) and sum(map(len, others)) <= 30:
                return True
        return False
