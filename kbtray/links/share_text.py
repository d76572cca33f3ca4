"""This module reads the words that an app puts around a link when it is shared, and finds the title among them."""

import re
from dataclasses import dataclass

from kbtray.core.addresses import is_listed
from kbtray.text.folding import one_line

# A pattern of each app's names leads to its hosts. A shortener that anyone may use, such as t.cn, is no app's host.
_APPS = {
    "哔哩哔哩(?:_bilibili)?|bilibili": ("bilibili.com", "b23.tv", "bili2233.cn"),
    "知乎(?:专栏)?": ("zhihu.com",),
    "小红书(?: - [^】\n]{1,15})?": ("xiaohongshu.com", "xhslink.com"),
    "抖音(?:极速版)?|Dou音": ("douyin.com", "iesdouyin.com"),
    "快手": ("kuaishou.com",),
    "网易云音乐": ("music.163.com", "163cn.tv"),
    "QQ音乐": ("y.qq.com",),
    "微博": ("weibo.com", "weibo.cn"),
    "今日头条": ("toutiao.com", "toutiaocdn.com"),
    "(?:稀土)?掘金": ("juejin.cn", "juejin.im"),
    "CSDN(?:博客| App)?": ("csdn.net",),
    "豆瓣(?:读书|电影)?": ("douban.com", "douc.cc"),
    "微信(?:公众号|公众平台|读书)?": ("mp.weixin.qq.com", "weread.qq.com"),
    "少数派": ("sspai.com",),
    "简书": ("jianshu.com",),
    "博客园": ("cnblogs.com",),
    "小宇宙": ("xiaoyuzhoufm.com",),
    "喜马拉雅": ("ximalaya.com", "xima.tv"),
    "得物": ("dewu.com", "dw4.co"),
}
# Only an app's share button makes links to these hosts.
_SHARE_HOSTS = ("b23.tv", "xhslink.com", "v.douyin.com", "v.kuaishou.com", "163cn.tv", "dw4.co")
_SHARE_PHRASES = re.compile(
    r"复制(?:此|本条|这条|这段)?(?:链接|信息|消息|内容|口令)?[，,]?\s*(?:后)?打开|打开【[^】]+】|分享自|[（(]\s*(?:分享|来自)\s*@"
    r"|分享.{0,60}(?:单曲|专辑|歌单|文章|视频|笔记|播客|帖子)\s*[:：《「【]|点击链接(?:查看|阅读|观看)"
    rf"|[-–|_]\s*(?:{'|'.join(_APPS)})\s*(?:[】」\n]|$)"
)
_TITLE_ALONE = re.compile(r"\s*[【《「][^\n]+[】》」][\s:：]*")

# The patterns of a title each end where the link begins. `{app}` stands for the names of the link's app.
_IN_BRACKETS = r"(?:[^【】\n]|【[^【】\n]*】)"
_BEFORE_LINK = r"(?:\s*(?:【精准空降到[^】]*】|😆[^😆]*😆|点击链接\w{0,4}👉?))?[\s:：]*\Z"
_TITLES_THAT_NAME_THE_APP = (
    r"(?:\d+\.\d+ +)?复制打开(?:{app})[，,]\s*看看(?P<title>.+)",
    rf"(?:\b\d+ )?【(?P<title>{_IN_BRACKETS}+[-–|_]\s*(?:{{app}}))】",
    r"^(?P<title>.+[-–|_]\s*(?:{app}))",
)
_TITLES_IN_BRACKETS = (
    rf"^\s*【(?P<title>{_IN_BRACKETS}+)】",
    r"^\s*《(?P<title>[^\n]+)》",
    r"^\s*「(?P<title>[^\n]+)」",
)
# These count only if the app names itself after the link.
_TITLES_BEFORE_A_CLOSING = (
    r"(?P<title>分享[^\n，。]{0,60}[《「].+[》」])",
    r"\d+\.\d+ +(?:[!-~]+ +){1,4}(?P<title>.+)",
    r"^\d+ .*发布了一篇小红书.*(?P<title>)",
    *_TITLES_IN_BRACKETS,
)
# These apps put a bare title before the link. With any other, such words are someone's message.
_HOSTS_WITH_BARE_TITLES = ("xiaohongshu.com", "xhslink.com", "douyin.com")
_BARE_TITLE = r"^(?P<title>.+)"
_CLOSING = (
    r"(?:先?复制|长按)[^\n]{0,20}?(?:打开|前往|进入|去)[【「]?(?:{app})[^\n！!。]{0,30}[！!。]?"
    r"|[（(]\s*(?:分享自|来自)?\s*@?(?:{app})\s*[)）]|(?:分享自\s*@?|@)(?:{app})"
)
_DOUYIN_CODES = re.compile(r"(?<!\S)(?:\w@\w\.\w\w|\d\d/\d\d|\w{3}:/)(?!\S)", re.ASCII)

# A text message from a bank, a hospital or a courier is worded much like share text.
_PERSONAL_CODE = re.compile(
    r"(?:验证码|校验码|动态码|取件码|密码)[\s是为:：]*(?=[A-Za-z-]*\d)[A-Za-z0-9-]{4}"
)
_SIGNATURE = re.compile(r"\A\s*[【\[]([^】\]\n]{2,16})[】\]]|[【\[]([^】\]\n]{2,16})[】\]]\s*\Z")
_SENDER = re.compile(
    r".{0,10}(?:医院|诊所|门诊|体检|疾控|保健院|银行|信用卡|金融|保险|人寿|证券|法院|公安|税务|社保|医保|快递|速运|移动|联通|电信)"
    r"|[工农中建交招]行"
)
_TO_A_CUSTOMER = re.compile(
    r"您|尊敬的|退订|拒收请|尾号|已逾期|你的(?:\w{0,6})(?:报告|结果|账单|订单|账户|贷款|快递|包裹)"
)


@dataclass(frozen=True)
class Shared:
    """Shared holds the title, and the user's own words, from the text that an app's Share button puts around a
    link.
    """

    title: str
    own_words: str
    is_personal: bool = (
        False  # It is a company's text message, whose link may lead to a bill or a test result.
    )


def read_share_text(before: str, url: str, after: str) -> Shared | None:
    """Read the words around a link, and return None if they are not share text.

    They give a title only if they are the wording of the link's own app.
    """
    words = one_line(f"{before} {after}")
    if gives_a_code(words):
        return None
    is_personal = is_text_message(words)
    app = next((names for names, hosts in _APPS.items() if is_listed(url, hosts)), "")
    if app and not is_personal and (shared := _in_apps_wording(app, before, url, after)):
        is_a_message = _SENDER.fullmatch(shared.title) or _TO_A_CUSTOMER.search(shared.title)
        return Shared("", words) if is_a_message else shared
    is_title_alone = _TITLE_ALONE.fullmatch(before) and not _has_words(after)
    if is_title_alone or _SHARE_PHRASES.search(f"{before.rstrip()}\n{after}") or is_listed(url, _SHARE_HOSTS):
        return Shared("", words, is_personal)
    return None


def title_in_brackets(words: str) -> str:
    """Return the title if the words are nothing but a title in brackets, or else an empty string."""
    title = re.fullmatch(r"[【《「](.+)[】》」][\W_]*", words)
    return title[1] if title else ""


def gives_a_code(words: str) -> bool:
    """Return whether the words give a password, or a verification or pick-up code."""
    return bool(_PERSONAL_CODE.search(words))


def is_text_message(words: str) -> bool:
    """Return whether the words are signed in brackets, as every company's text message in China must be."""
    if not (signature := _SIGNATURE.search(words)):
        return False
    message = words.replace(signature[0], "", 1)
    is_from_sender = _SENDER.fullmatch(signature[1] or signature[2]) and _has_words(message)
    return bool(is_from_sender or _TO_A_CUSTOMER.search(message))


def _in_apps_wording(app: str, before: str, url: str, after: str) -> Shared | None:
    after, closings = re.subn(_CLOSING.replace("{app}", app), " ", after)
    patterns = [*_TITLES_THAT_NAME_THE_APP, *(_TITLES_BEFORE_A_CLOSING if closings else _TITLES_IN_BRACKETS)]
    if closings and is_listed(url, _HOSTS_WITH_BARE_TITLES):
        patterns.append(_BARE_TITLE)
    for pattern in patterns:
        if match := re.search(pattern.replace("{app}", app) + _BEFORE_LINK, before, re.MULTILINE):
            around = (before[: match.start()], _DOUYIN_CODES.sub("", after))
            own_words = " ".join(part.strip(" ，,") for part in around if _has_words(part))
            return Shared(one_line(match["title"]).rstrip(":：,，"), one_line(own_words))
    return None


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
