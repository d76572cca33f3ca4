import pytest

from kbtray.capture.copied_links import Verdict, judge
from kbtray.core.addresses import for_storing, is_listed, is_private_host
from kbtray.links.link_finding import Link, copied_links, find_links, given_links
from kbtray.settings import Settings
from kbtray.settings.capture import CaptureSettings
from kbtray.vault.identity import link_id

URL = "https://example.com/a/1"
SHARE_TEXTS = [
    ("【十分钟看懂向量检索-哔哩哔哩】 {}", "https://b23.tv/Ab3dEf9", "十分钟看懂向量检索-哔哩哔哩"),
    ("【【官方】秋日】 【精准空降到 01:23】 {}", "https://www.bilibili.com/video/BV1?t=83", "【官方】秋日"),
    (
        "如何学习编程？ - 某人的回答 - 知乎\n{}",
        "https://www.zhihu.com/answer/1",
        "如何学习编程？ - 某人的回答 - 知乎",
    ),
    (
        "7.43 复制打开抖音，看看【某人的作品】秋天的第一杯奶茶 {} a@A.gb 07/21",
        "https://v.douyin.com/Ab3dEf9/",
        "【某人的作品】秋天的第一杯奶茶",
    ),
    (
        "3.84 a@A.gb 07/21 Xyz:/ 秋天的奶茶 {} 复制此链接，打开Dou音搜索，直接观看视频！",
        "https://v.douyin.com/Ab3dEf9/",
        "秋天的奶茶",
    ),
    (
        "周末去哪儿 {}，复制本条信息，打开【小红书】App查看精彩内容！",
        "http://xhslink.com/a/Ab3",
        "周末去哪儿",
    ),
    (
        "63 【周末去哪儿 | 小红书 - 你的生活指南】 😆 Ab3dEf9 😆 {}",
        "https://www.xiaohongshu.com/discovery/item/1",
        "周末去哪儿 | 小红书 - 你的生活指南",
    ),
    ("分享某人的单曲《晴天》: {} (来自@网易云音乐)", "https://163cn.tv/Ab3", "分享某人的单曲《晴天》"),
    ("【倒排索引 - CSDN App】{}", "https://blog.csdn.net/a/article/details/1", "倒排索引 - CSDN App"),
    ("《混合检索》 {}", "https://mp.weixin.qq.com/s/Ab3dEf9", "混合检索"),
]


@pytest.mark.parametrize(
    "text",
    [
        f" {URL}\n",
        f"{URL}。",
        f"{URL},",
        f"（{URL}）",
        f"({URL}).",
        f"<{URL}>",
        f"“{URL}”！",
        f"- {URL}",
        f"{URL}\u200b",
    ],
)
def test_punctuation_is_not_part_of_a_link(text):
    assert copied_links(text) == [Link(URL)]


@pytest.mark.parametrize(
    "url",
    [
        "https://en.wikipedia.org/wiki/Python_(programming_language)",
        "https://zh.wikipedia.org/wiki/C语言",
        "https://baike.baidu.com/item/苹果（水果）",
        "https://example.com/s?q=知识图谱&page=2",
        "http://[2001:db8::1]:8080/a",
        "https://例子.中国/文章",
    ],
)
def test_unusual_links_stay_whole(url):
    assert find_links(f"看看 {url}，很好") == [url]


def test_prose_that_runs_on_from_a_link_is_left_out():
    assert find_links(
        "见https://example.com/a.html这篇和https://b23.tv/Ab3dEf9这个，还有https://example.org上的"
    ) == [
        "https://example.com/a.html",
        "https://b23.tv/Ab3dEf9",
        "https://example.org",
    ]


def test_several_links_one_to_a_line():
    assert [link.url for link in copied_links(f"1. {URL}\r\n\r\n2. {URL}2\r\n{URL}")] == [URL, f"{URL}2"]


@pytest.mark.parametrize(("text", "url", "title"), SHARE_TEXTS)
def test_share_text_gives_its_link_and_title(text, url, title):
    assert copied_links(text.format(url)) == [Link(url, title)]


@pytest.mark.parametrize(("text", "url", "title"), SHARE_TEXTS)
def test_a_persons_words_around_share_text_are_not_its_title(text, url, title):
    assert copied_links(f"别告诉老板\n{text.format(url)}\n第三分钟") == [
        Link(url, title, "别告诉老板 第三分钟")
    ]


@pytest.mark.parametrize("url", [URL, "https://t.cn/Ab3dEf9", "https://zhihu.com.example.org/a"])
@pytest.mark.parametrize("text", [text for text, _, _ in SHARE_TEXTS if "精准" not in text])
def test_share_wording_around_another_hosts_link_gives_the_link_without_a_title(text, url):
    (link,) = copied_links(text.format(url))
    assert (link.url, link.title, bool(link.own_words)) == (url, "", True)


@pytest.mark.parametrize(
    "url", [URL, "https://t.cn/Ab3", "https://b23.tv/Ab3", "https://mp.weixin.qq.com/s/Ab3"]
)
@pytest.mark.parametrize(
    "text",
    [
        "【市一医院】您的乙肝检测结果为阳性，点击链接查看 {}",
        "【某某银行】贷款已逾期，复制链接打开 {}",
        "【安心健康】 {} 您的报告已出",
        "您的检测结果为阳性 {} 【市一医院】",
        "检测结果为阳性，点击链接查看 {}",
        "尊敬的客户，贷款已逾期 {} 复制链接打开微信查看",
        "张三的贷款已逾期，点击链接查看 {} 复制链接打开微信查看",
        "【市一医院】 {}",
    ],
)
def test_a_text_message_never_becomes_a_title(text, url):
    assert not any(link.title for link in copied_links(text.format(url)))


def test_the_link_in_a_companys_text_message_is_private():
    (link,) = copied_links(f"【市一医院】您的乙肝检测结果为阳性，点击链接查看 {URL}")
    assert (link.url, link.title, link.is_personal) == (URL, "", True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "普通的一句话",
        f"你看看这个 {URL} 密码是 hunter2",
        f"curl -H 'Authorization: x' {URL}",
        f"{URL}\nand a private line",
        f"【通知】{'很长的正文' * 80}，复制链接打开 {URL}",
        f"【某银行】您的验证码是 123456，详见 {URL}",
        f"【某快递】您的取件码为 8-1234，点击链接查看 {URL}",
        "这个回答说得不对 https://www.zhihu.com/answer/1",
        "file:///etc/passwd",
        "javascript:alert(1)",
        "https://",
    ],
)
def test_other_text_gives_nothing(text):
    assert copied_links(text) == []


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (f"这篇不错 {URL}", "这篇不错"),
        (f"这篇不错：{URL}", "这篇不错"),
        (f"{URL} 周五分享用", "周五分享用"),
        (f"看看 {URL}，第三节写得好。", "看看，第三节写得好。"),
        (f"Worth reading:\n{URL}\nfor Friday's talk\n", "Worth reading: for Friday's talk"),
        (f"{URL} - the best intro to BM25", "the best intro to BM25"),
        (f"A good intro ({URL}).", "A good intro."),
        (f"see [the RFC]({URL})", "see the RFC"),
        (f"#检索 值得一读 {URL} 👍", "#检索 值得一读 👍"),
    ],
)
def test_a_few_words_around_a_link_are_its_remark_only_when_the_user_saves_them(text, remark):
    assert (given_links(text), copied_links(text)) == ([Link(URL, own_words=remark)], [])


@pytest.mark.parametrize(
    "text",
    [
        f"对比一下 {URL} 和 {URL}2",
        f"{'今天的会议决定下周发布新版本。' * 5}详见 {URL}",
        f"{'We agreed to ship the new version next week. ' * 4}See {URL}",
        f"周会\n发布推迟\n参考 {URL}",
        f"# Reading list\n{URL}",
        f"- [ ] read {URL}",
        f"---\ntags: a\n---\n{URL}",
        f"![a chart]({URL})",
        f"curl {URL}",
        f"git clone {URL}",
        f"yarn add x --registry {URL}",
        f'page = get("{URL}")',
        f"BASE={URL}",
        f"你看看这个 {URL} 密码是 hunter2",
        f"【某银行】您的账单已出，详见 {URL}",
        "Reset it here: https://example.com/reset-password?token=a1b2c3d4e5f6",
    ],
)
def test_a_text_that_merely_holds_a_link_stays_text(text):
    assert given_links(text) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (URL, f"{URL}?utm_source=x&fbclid=y#section-2"),
        (URL, "http://WWW.Example.com:80/a/1/?from=timeline&isappinstalled=0"),
        (f"{URL}?a=1&b=2", f"{URL}?b=2&a=1&spm=1.2"),
        ("https://example.com/文章", "https://example.com/%E6%96%87%E7%AB%A0"),
        (
            "https://mp.weixin.qq.com/s?__biz=A&mid=1&idx=1&sn=f",
            "https://mp.weixin.qq.com/s?__biz=A&mid=1&idx=1&sn=f&chksm=2&scene=21&pass_ticket=x#rd",
        ),
        (
            "https://www.xiaohongshu.com/explore/1?xsec_token=a",
            "https://www.xiaohongshu.com/explore/1?xsec_token=b",
        ),
        (f"{URL}#/guide", f"{URL}#/guide?utm_medium=x"),
    ],
)
def test_same_page(first, second):
    assert link_id(first) == link_id(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"{URL}?id=1", f"{URL}?id=2"),
        (f"{URL}?from=20", f"{URL}?from=40"),
        (f"{URL}?ref=main", f"{URL}?ref=dev"),
        (f"{URL}#/guide", f"{URL}#/api"),
        (f"{URL}#!/guide", URL),
        ("https://example.com/A", "https://example.com/a"),
        ("https://example.com/a%2Fb", "https://example.com/a/b"),
        ("https://example.com/?q=%D6%D0", "https://example.com/?q=%CE%C4"),
        ("https://www.bilibili.com/video/BV1?p=1", "https://www.bilibili.com/video/BV1?p=2"),
        ("https://example.com:8080/", "https://example.com/"),
    ],
)
def test_different_pages(first, second):
    assert link_id(first) != link_id(second)


def test_stored_address_keeps_what_fetching_needs_and_no_password():
    assert for_storing("https://me:pw@www.xiaohongshu.com/explore/1?xsec_token=a%3D&share_id=9") == (
        "https://www.xiaohongshu.com/explore/1?xsec_token=a%3D"
    )


@pytest.mark.parametrize(
    ("url", "verdict"),
    [
        ("https://us02web.zoom.us/j/123", Verdict.IGNORED_BY_DEFAULT),
        ("https://acme.zoom.us/j/123", Verdict.IGNORED_BY_DEFAULT),
        ("https://www.baidu.com/s?wd=x", Verdict.IGNORED_BY_DEFAULT),
        ("https://item.jd.com/1.html", Verdict.IGNORED_BY_DEFAULT),
        ("https://m.tb.cn/h.Ab3", Verdict.IGNORED_BY_DEFAULT),
        ("https://duckduckgo.com/?q=help", Verdict.IGNORED_BY_DEFAULT),
        ("https://blog.zoom.us/a", Verdict.CAPTURE),
        ("https://www.zoom.com/en/blog/a", Verdict.CAPTURE),
        ("https://mysql.taobao.com/monthly/", Verdict.CAPTURE),
        ("https://duckduckgo.com/duckduckgo-help-pages/privacy/", Verdict.CAPTURE),
        ("https://baijiahao.baidu.com/s?id=1", Verdict.CAPTURE),
        ("https://www.baidu.com/something", Verdict.CAPTURE),
        ("https://aws.amazon.com/blogs/x", Verdict.CAPTURE),
        ("https://notzoom.us/a", Verdict.CAPTURE),
        ("http://localhost:3000/", Verdict.PRIVATE_HOST),
    ],
)
def test_default_verdicts(url, verdict):
    assert judge(url, Settings()) is verdict


def ignoring(*entries):
    return Settings(capture=CaptureSettings(ignored_hosts=entries))


def test_the_users_entries_cover_all_subdomains_and_their_copies_of_the_defaults_do_not():
    settings = ignoring(*CaptureSettings().ignored_hosts, "example.com")
    assert judge("https://blog.example.com/docs/a", settings) is Verdict.IGNORED
    assert judge("https://fed.taobao.com/a", settings) is Verdict.CAPTURE
    assert judge("https://item.taobao.com/item.htm?id=1", settings) is Verdict.IGNORED_BY_DEFAULT


@pytest.mark.parametrize("others", [(), CaptureSettings().ignored_hosts])
def test_a_default_entry_that_the_user_has_written_is_their_own(others):
    assert judge("https://fed.taobao.com/a", ignoring(*others, "taobao.com")) is Verdict.IGNORED


def test_a_listed_port_covers_only_that_port():
    assert is_listed("http://wiki.corp:8080/a", ["wiki.corp:8080"])
    assert not is_listed("http://wiki.corp:9090/a", ["wiki.corp:8080"])
    assert is_listed("http://[::1]:9090/a", ["::1"])


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "127.1",
        "0x7f000001",
        "2130706433",
        "0.0.0.0",
        "10.1.2.3",
        "169.254.0.9",
        "100.64.0.1",
        "::1",
        "::ffff:192.168.0.1",
        "fd00::1",
        "fec0::1",
        "64:ff9b::10.0.0.1",
        "nas",
        "printer.local",
    ],
)
def test_private_hosts(host):
    assert is_private_host(host)


@pytest.mark.parametrize(
    "host", ["example.com", "8.8.8.8", "198.18.0.7", "198.19.255.1", "2606:4700::1", "64:ff9b::8.8.8.8"]
)
def test_public_hosts_and_fake_ips(host):
    assert not is_private_host(host)
