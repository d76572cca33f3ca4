"""Which parts of an address are stored, and which of them make another note."""

import pytest

from kbtray.core import addresses
from kbtray.core.addresses import for_storing
from kbtray.vault.identity import link_id

PAGE = "https://example.com/a/1"
KEYS = """
https://mega.nz/file/Ab3dEf9x#Zk8fQ2mXw7Lp0aB4-D9eR1tY_k2PqR8vLm4ZtN7cWb5
https://mega.nz/folder/Ab3dEf9x#Zk8fQ2mXw7Lp0aB4cD9eR1/file/Xk2PqR8v
https://mega.nz/#!Ab3dEf9x!Zk8fQ2mXw7Lp0aB4cD9eR1tY
https://excalidraw.com/#json=Xk2PqR8vLm4ZtN7cWb5Yd,Zk8fQ2mXw7Lp0aB4cD9eR1
https://excalidraw.com/#room=3f9a1c7e52b04d689e1a,Zk8fQ2mXw7Lp0aB4cD9eR1
https://paste.example/?3f9a1c7e52b04d68#8fQ2mXw7LpaB4cD9eR1tYk2PqR8vLm4ZtN7cWb5Yd1Fh
https://paste.example/?3f9a1c7e52b04d68#Zk8fQ2mXw7Lp0aB4+D9eR1tY/k2PqR8vLm4ZtN7cWb5=
https://cryptpad.example/pad/#/2/pad/edit/Zk8fQ2mXw7Lp0aB4cD9eR1tY/
https://drive.example/urls/X7KQ2MPL9R#K2PQR8VLM4ZT
https://paste.example/p/abc#9f3c1a7be2d845609c1f7a3e5b8d2c40
https://pass.example/#/s/3e8a1c7d-52b4-4f09-a6d1-9c0b7e2f4a85/q7Vn3Kd9Xs2Lb8Rw5Ty1Hc
https://notes.example/n/42#key=Zk8fQ2mXw7Lp0aB4
https://notes.example/n/42#9f3c1a7be2d845609c1f7a3e5b8d2c40
"""
CHOICES = """
https://docs.google.com/spreadsheets/d/abc/edit#gid=2
https://forum.example/#topic=22
https://web.telegram.org/k/#@channel
https://web.telegram.org/a/#-1001234567890
https://app.example/#inbox/42
https://app.example/index.html#detail?id=2
https://app.example/#page=about
https://news.example/feed?source=bbc.com
https://x.com/search?q=bm25
https://x.com/explore?q=bm25
https://maps.example/#12/37.7/-122.4
https://www.xiaohongshu.com/search_result?keyword=tea
https://www.zhihu.com/question/1/answers/updated?page=2
https://blog.csdn.net/someone?type=download
"""
ANCHORS = """
section-2 reply12 rd wechat_redirect L10 L10-L20 :~:text=a%20b intro:~:text=a=b issuecomment-123 a1b2 .VxYz123AbCd
diff-4b8d2f6a0c1e3957b4d6f8a0c2e41739a5b7c9d1R10 getElementsByTagNameNS Uint8ClampedArray toISOString 安装与配置
%E5%AE%89%E8%A3%85 输入/输出 xtor=RSS-1 utm_source=a&utm_medium=b Echobox=1735689600 ref=rss top?utm_source=a
What_is_the_libgcc_license ExecStart= valueOf(java.lang.String) tag/Users/operation/list sthash.Xk2PqR8v.dpuf
a9f3c1a7be2d845609c1f7a3e5b8d2c40 3f9a1c7e-52b0-4d68-9e1a-7c5b3d2f8a40 _CPPv4N3fmt6formatE step-2-install-k8s-v1-29
access_token=Zk8fQ2mXw7Lp0aB4&token_type=bearer /?utm_source=a ftag=CAD590a51e
GUID-CFA006CA-6FF1-4972-821E-6996142A51C6
"""


@pytest.mark.parametrize("url", (KEYS + CHOICES).split())
def test_what_chooses_the_content_is_stored_and_makes_another_note(url):
    assert for_storing(url) == url
    assert link_id(url) != link_id(url.rpartition("#" if "#" in url else "?")[0])


def test_only_a_key_is_taken_for_one():
    assert [url for url in KEYS.split() if not addresses.has_key_fragment(url)] == []
    others = [*CHOICES.split(), *(f"{PAGE}#{anchor}" for anchor in ANCHORS.split())]
    assert [url for url in others if addresses.has_key_fragment(url)] == []


@pytest.mark.parametrize(
    "url",
    [
        *(f"{PAGE}#{anchor}" for anchor in ANCHORS.split()),
        "https://example.com/docs/promises#async/await",
        "https://someone.notion.site/Notes#9f3c1a7be2d845609c1f7a3e5b8d2c40",
        "https://acme.feishu.cn/docx/abc#Zk8fQ2mXw7Lp0aB4cD9eR1tYk2P",
    ],
)
def test_an_anchor_is_dropped(url):
    assert for_storing(url) == url.partition("#")[0]


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("https://www.youtube.com/watch?v=abc", "&t=83s"),
        ("https://youtu.be/abc", "?t=83"),
        ("https://www.bilibili.com/video/BV1?p=2", "&t=83"),
        ("https://example.com/paper.pdf", "#page=3&zoom=100"),
        ("https://example.com/talk", "#t=1m30s"),
        ("https://docs.google.com/spreadsheets/d/abc/edit#gid=2", "&range=A1"),
    ],
)
def test_a_moment_or_a_page_is_stored_and_makes_no_other_note(url, place):
    assert (for_storing(url + place), link_id(url + place)) == (url + place, link_id(url))


@pytest.mark.parametrize(
    ("url", "note_id"),
    [
        ("https://example.com/a/1?b=2&a=1&utm_source=x#section-2", "ba76292ac85e4285"),
        ("https://example.com/a?t=30&ref=blog.example.com", "4791f89d740aa69c"),
        ("https://example.com/#/guide?page=3", "3b95c9d3323d41f8"),
        ("https://www.youtube.com/watch?v=abc&t=83s&list=x", "7e07fc4297955573"),
        ("https://www.bilibili.com/video/BV1?p=2&t=5&vd_source=1", "3166a5961c8be072"),
        ("https://x.com/someone/status/1?s=20&t=abc", "6c6d7aebdcdfebd4"),
        ("https://x.com/someone?lang=en", "293f723b6a2c7842"),
        ("https://www.xiaohongshu.com/explore/1?xsec_token=a&share_id=9", "8c9a63387ffd3b0e"),
        ("https://mp.weixin.qq.com/s?__biz=A&mid=1&idx=1&sn=f&scene=2#rd", "a6637a9dc5755f93"),
        ("https://example.com/文章.pdf#page=3", "a54a975a0aa249f5"),
    ],
)
def test_ids_that_earlier_versions_gave_still_hold(url, note_id):
    assert link_id(url) == note_id
