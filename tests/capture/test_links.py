import pytest

from kbtray.addresses import for_storing, is_listed, is_private_host
from kbtray.capture.copies import Verdict, judge
from kbtray.capture.links import Link, copied_links, find_links
from kbtray.settings import Settings
from kbtray.vault.identity import link_id

URL = "https://example.com/a/1"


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


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (f"【十分钟看懂向量检索-哔哩哔哩】 {URL}", "十分钟看懂向量检索-哔哩哔哩"),
        (f"如何学习编程？ - 某人的回答 - 知乎\n{URL}", "如何学习编程？ - 某人的回答 - 知乎"),
        (
            f"7.43 复制打开抖音，看看【某人的作品】秋天的第一杯奶茶 {URL} a@A.gb 07/21",
            "【某人的作品】秋天的第一杯奶茶",
        ),
        (f"周末去哪儿 {URL}，复制本条信息，打开【小红书】App查看精彩内容！", "周末去哪儿"),
        (f"分享某人的单曲《晴天》: {URL} (来自@网易云音乐)", "分享某人的单曲《晴天》"),
    ],
)
def test_share_text_gives_its_link_and_title(text, title):
    assert copied_links(text) == [Link(URL, title)]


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
        "file:///etc/passwd",
        "javascript:alert(1)",
        "https://",
    ],
)
def test_other_text_gives_nothing(text):
    assert copied_links(text) == []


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
        ("https://us02web.zoom.us/j/123", Verdict.IGNORED),
        ("https://www.baidu.com/s?wd=x", Verdict.IGNORED),
        ("https://item.jd.com/1.html", Verdict.IGNORED),
        ("https://baijiahao.baidu.com/s?id=1", Verdict.CAPTURE),
        ("https://www.baidu.com/something", Verdict.CAPTURE),
        ("https://aws.amazon.com/blogs/x", Verdict.CAPTURE),
        ("https://notzoom.us/a", Verdict.CAPTURE),
        ("http://localhost:3000/", Verdict.PRIVATE_HOST),
    ],
)
def test_default_verdicts(url, verdict):
    assert judge(url, Settings()) is verdict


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
