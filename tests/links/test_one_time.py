import base64
from pathlib import Path
from urllib.parse import quote

import pytest

from kbtray.capture.copied_links import Verdict, judge
from kbtray.links.one_time import is_secret
from kbtray.settings import Settings

SECRET = """
https://user:password@example.com/page
https://example.com/login
https://example.com/users/sign_in?next=/home
https://example.com/reset-password?token=abc123
https://example.com/account/password/reset/Mg/c8k2x1-9f86d081884c7d65
https://example.com/password_reset/a1b2c3d4
https://example.com/verify-email/550e8400-e29b-41d4-a716-446655440000
https://example.com/confirm?u=42&c=9f86d081884c7d659a2feaa0c55ad015
https://example.com/unsubscribe?email=someone@example.org
https://example.us1.list-manage.com/unsubscribe?u=a1b2c3&id=d4e5f6
https://example.com/team/acme/invite/Xk29dLq8
https://example.com/invite/abcdef
https://discord.gg/python
https://t.me/+AbCdEf
https://example.com/oauth/callback?code=abc&state=xyz
https://example.com/cb?code=4/0AX4XfWh-very-long-authorization-code
https://example.com/#access_token=abc123&token_type=bearer
https://example.com/#/reset?token=abc
https://example.com/__/auth/action?mode=resetPassword&oobCode=AbC123
https://example.com/wp-login.php?action=rp&key=AbCdEf123456
https://example.com/auth/magic-link/eyJhbGciOiJIUzI1NiJ9.e30.abc
https://bucket.s3.amazonaws.com/f.pdf?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Signature=abc123
https://bucket.oss-cn-hangzhou.aliyuncs.com/f.pdf?Expires=1&OSSAccessKeyId=a&Signature=b
https://account.blob.core.windows.net/c/f?sv=2024&sig=Qm9ndXM4U2lnbmF0dXJl12
https://pan.baidu.com/s/1abc?pwd=ab12
https://example.com/blog/post?token=4f2a9c1d7e
"""
ORDINARY = """
https://example.com/blog/how-to-reset-your-password
https://example.com/2026/05/oauth-callback-explained
https://example.com/why-we-verify-email-addresses
https://example.com/articles/login
https://example.com/docs/auth/login
https://docs.example.com/oauth/callback
https://en.wikipedia.org/wiki/OAuth
https://en.wikipedia.org/wiki/Password
https://stackoverflow.com/questions/12345678/how-to-unsubscribe
https://stackoverflow.com/questions/tagged/oauth
https://github.com/someone/verify
https://github.com/golang/oauth2/blob/3e6480915d39dd1a80fa460e56413857f02cc1b9/README.md
https://git-scm.com/docs/git-reset
https://developer.mozilla.org/en-US/docs/Web/JavaScript/Reference/Global_Objects/Array/join
https://example.com/search?q=token
https://example.com/stock?code=600519
https://example.com/horoscope?sign=leo
https://example.com/post/1#token
https://medium.com/@someone/sign-in-with-apple-3f2a9c1d7e4b
https://www.xiaohongshu.com/explore/64a1?xsec_token=ABc123dEf456
https://mp.weixin.qq.com/s?__biz=A&mid=1&idx=1&sn=f&token=123456789&pass_ticket=abc
https://www.zhihu.com/question/1/answer/2?share_code=Ab12Cd34&utm_psn=1
"""


@pytest.mark.parametrize("url", SECRET.split())
def test_secret(url):
    assert is_secret(url)


@pytest.mark.parametrize("url", ORDINARY.split())
def test_ordinary(url):
    assert not is_secret(url)


@pytest.mark.parametrize(
    "name", ["links.tsv", "link_shapes.tsv", "hard_link_shapes.tsv", "blind_link_shapes.tsv"]
)
@pytest.mark.parametrize("side", ["secret", "ordinary"])
def test_at_most_one_labelled_link_in_ten_is_judged_wrongly(name, side):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    urls = [line.partition("\t")[2] for line in lines if line.startswith(side)]
    wrong = [url for url in urls if (judge(url, Settings()) is Verdict.CAPTURE) != (side == "ordinary")]
    assert len(wrong) <= len(urls) / 10, wrong


WRAPPERS = [
    lambda url: f"https://filter.example/?url={quote(url, safe='')}&data=05",
    lambda url: f"https://search.example/url?q={quote(url, safe=':/?')}&source=mail",
    lambda url: f"https://go.example/r?to={quote(quote(url, safe=''), safe='')}",
    lambda url: f"https://tracker.example/L0/{quote(url, safe='')}",
    lambda url: f"https://defence.example/v3/__{url}__;!!Ab3dE5fG$",
    lambda url: f"https://click.example/c?u={base64.urlsafe_b64encode(url.encode()).decode().rstrip('=')}",
]


@pytest.mark.parametrize("outer", WRAPPERS)
@pytest.mark.parametrize("inner", [str, *WRAPPERS])
def test_a_wrapped_link_is_judged_by_what_it_wraps(outer, inner):
    assert is_secret(outer(inner("https://app.example/results?token=Zk8fQ2mXw7Lp0aB4")))
    assert not is_secret(outer(inner("https://example.com/blog/how-to-reset-your-password?page=2")))


@pytest.mark.parametrize(
    "url",
    [
        "https://idp.nature.com/authorize?response_type=cookie&redirect_uri=https%3A%2F%2Fwww.nature.com%2Fa",
        "https://consent.yahoo.com/v2/collectConsent?sessionId=3_cc-session_6f1c2a9e-3b7d-4c55-9a10-0e8d7f6b5a43",
        "https://passport.weibo.com/visitor/visitor?entry=miniblog&a=enter&url=https%3A%2F%2Fweibo.com%2F1%2FAb3",
        "https://example.com/a?__cf_chl_rt_tk=Zk8fQ2mXw7Lp0aB4cD9eR1tY-1735689600-0",
        "https://example.com/action/cookieAbsent?cookieSet=1",
    ],
)
def test_the_stops_on_the_way_to_an_article_pass(url):
    assert not is_secret(url)


@pytest.mark.parametrize("piece", ["auth/", "login", "http://", "%25", "a.", "&u=http://a.b/?v=/c", "eyJa-"])
@pytest.mark.parametrize(
    "start", ["https://example.com/", "https://example.com/?a=", "https://example.com/#"]
)
def test_the_longest_links_are_judged(start, piece):
    assert judge((start + piece * 8000)[:8000], Settings()) in Verdict
