import gzip
import socket
import ssl
import subprocess
import sys

import pytest

from kbtray.core import search_domains
from kbtray.core.addresses import is_intranet
from kbtray.core.errors import KbtrayError, OfflineError, PassingError, PrivateAddressError
from kbtray.core.limits import MEGABYTE
from kbtray.net import http_client
from kbtray.net.reach import Reach
from tests.support.site import Site

TRUSTED = ["127.0.0.1"]


def get(url, reach=None, **options):
    return http_client.download(url, reach or Reach(TRUSTED), limit=lambda _: 2 * MEGABYTE, **options)


@pytest.fixture
def elsewhere():
    with Site("127.0.0.2") as server:
        yield server


@pytest.fixture
def dns(monkeypatch):
    """Stands in for the name servers."""
    answers, real = {}, socket.getaddrinfo

    def look_up(host, *arguments, **options):
        if isinstance(answer := answers.get(host, host), int):
            raise socket.gaierror(answer, "no answer")
        assert answer.startswith("127."), "tests stay on loopback"
        return real(answer, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return answers


def drip(site, opening):
    def handle(request):
        request.wfile.write(opening)
        while not site.closing.wait(0.05):
            request.wfile.write(b"x")

    return handle


@pytest.mark.parametrize("opening", [None, b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_site_that_hangs_or_drips_meets_the_time_limit(site, opening):
    url = site.handle("/", drip(site, opening) if opening else lambda _: site.closing.wait())
    with pytest.raises(PassingError, match=r"longer than 0\.4 seconds"):
        get(url, seconds=0.4)


def test_ten_redirects_are_followed_and_no_more(site):
    for hop in range(11):
        site.redirect(f"/{hop}", f"/{hop + 1}")
    site.serve("/11", "here")
    assert get(f"{site.base}/1").body == b"here"
    with pytest.raises(KbtrayError, match="more than 10 times"):
        get(f"{site.base}/0")


def test_a_redirect_keeps_cookies_and_its_endless_body_is_not_read(site):
    site.serve("/page", "here")
    url = site.handle("/", drip(site, b"HTTP/1.1 302 Found\r\nLocation: /page\r\nSet-Cookie: seen=1\r\n\r\n"))
    assert get(url).body == b"here"
    assert site.requests[-1][1]["Cookie"] == "seen=1"


def test_a_redirect_to_a_file_is_refused(site):
    with pytest.raises(KbtrayError, match="not a web address"):
        get(site.redirect("/", "file:///tmp/x"))


@pytest.mark.parametrize("compressed", [False, True])
def test_the_size_limit_counts_after_decompression(site, compressed):
    body, headers = b"0" * 3 * MEGABYTE, {"Content-Encoding": "gzip"} if compressed else {}
    with pytest.raises(KbtrayError, match="limit of 2 MB") as refusal:
        get(site.serve("/", gzip.compress(body) if compressed else body, headers=headers))
    assert not isinstance(refusal.value, PassingError)


def test_a_body_that_is_cut_short_is_not_taken_for_the_page(site):
    with pytest.raises(PassingError, match="broke off"):
        get(site.serve("/", "half", headers={"Content-Length": 100}))


@pytest.mark.parametrize(("status", "may_pass"), [(404, False), (403, False), (429, True), (503, True)])
def test_statuses(site, status, may_pass):
    with pytest.raises(KbtrayError, match=f"HTTP {status}") as refusal:
        get(site.serve("/", status=status))
    assert isinstance(refusal.value, PassingError) == may_pass


def test_a_private_address_needs_trust_whatever_its_name(site, dns):
    dns["innocent.example"] = "127.0.0.1"
    url = site.serve("/", "here").replace("127.0.0.1", "innocent.example")
    with pytest.raises(PrivateAddressError):
        get(url)
    assert not site.requests
    for reach in (Reach(on_purpose=True), Reach(["innocent.example"])):
        assert get(url, reach).body == b"here"
        assert reach.was_private


def test_trust_does_not_follow_a_redirect_to_another_host(site, elsewhere):
    with pytest.raises(PrivateAddressError, match=r"127\.0\.0\.2"):
        get(site.redirect("/", elsewhere.serve("/")))
    assert not elsewhere.requests


def test_behind_a_proxy_the_links_own_host_is_judged(site, elsewhere, monkeypatch):
    monkeypatch.setenv("http_proxy", site.base)
    site.serve("http://public.example/page", "through the proxy")
    site.redirect("http://public.example/trap", elsewhere.serve("/"))
    reach = Reach()
    assert get("http://public.example/page", reach).body == b"through the proxy"
    assert not reach.was_private
    with pytest.raises(PrivateAddressError):
        get("http://public.example/trap", Reach(on_purpose=True))
    assert site.paths == ["http://public.example/page", "http://public.example/trap"]


@pytest.fixture
def company_network(tmp_path, monkeypatch):
    (tmp_path / "resolv.conf").write_text(
        "# search old.example\nsearch Office.Example. . lab.example # ours\n"
    )
    monkeypatch.setattr(search_domains, "RESOLV_CONF", tmp_path / "resolv.conf")


@pytest.fixture
def answering(monkeypatch):
    """Sets DNS's answers for every name, and gives the addresses that are dialled. No connection is made."""

    def answer(*addresses):
        dialled = []
        monkeypatch.setattr(
            socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (a, 80)) for a in addresses]
        )
        monkeypatch.setattr(socket, "create_connection", lambda address, _: dialled.append(address[0]))
        return dialled

    return answer


@pytest.mark.skipif(sys.platform == "win32", reason="reads resolv.conf")
def test_an_intranet_is_known_by_its_name_alone(company_network, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")
    for host in ("nas.lan", "10.0.0.1", "wiki.corp.example", "wiki.office.example", "lab.example"):
        assert is_intranet(f"https://{host}/a", ["corp.example"])
    for host in ("example.com", "backoffice.example", "old.example", "ours.example"):
        assert not is_intranet(f"https://{host}/a", ["corp.example"])


@pytest.mark.skipif(sys.platform == "win32", reason="reads resolv.conf")
def test_behind_a_proxy_a_search_domain_is_marked_and_not_refused(site, company_network, monkeypatch):
    monkeypatch.setenv("http_proxy", site.base)
    site.serve("http://wiki.office.example/", "here")
    reach = Reach()
    assert (get("http://wiki.office.example/", reach).body, reach.was_private) == (b"here", True)


def test_behind_a_proxy_a_trusted_host_is_marked_and_opens_no_other(site, elsewhere, monkeypatch):
    monkeypatch.setenv("http_proxy", site.base)
    site.redirect("http://wiki.corp.example/", elsewhere.serve("/"))
    reach = Reach(["corp.example"], on_purpose=True)
    with pytest.raises(PrivateAddressError):
        get("http://wiki.corp.example/", reach)
    assert (reach.was_private, reach.on_purpose) == (True, False)


def test_a_trusted_host_with_a_fake_ip_is_marked(answering):
    answering("198.18.0.9")
    http_client.connect(
        "wiki.corp.example", 80, 1, "http://wiki.corp.example/", reach := Reach(["corp.example"])
    )
    assert reach.was_private


@pytest.mark.parametrize("fake", ["fdfe:dcba:9876::9", "fc00::9", "2001:2::9"])
def test_an_ipv6_answer_is_fake_only_beside_a_fake_ipv4_one(answering, fake):
    dialled = answering(fake, "198.18.0.9")
    http_client.connect("public.example", 80, 1, "http://public.example/", reach := Reach(on_purpose=True))
    assert (dialled, reach.was_private) == ([fake], False)
    answering(fake)
    with pytest.raises(PrivateAddressError):
        http_client.connect("public.example", 80, 1, "http://public.example/", Reach())


@pytest.mark.parametrize("real", ["127.0.0.1", "192.168.1.2", "::1", "fd12:3456::1"])
def test_a_private_answer_beside_a_fake_one_is_not_dialled(answering, real):
    dialled = answering(real, "198.18.0.9")
    http_client.connect("public.example", 80, 1, "http://public.example/", Reach())
    assert dialled == ["198.18.0.9"]


def test_netrc_passwords_are_not_sent(site, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password hunter2")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    get(site.serve("/"))
    get(site.serve("/").replace("//", "//me:given@"))
    assert [headers["Authorization"] for _, headers in site.requests] == [None, "Basic bWU6Z2l2ZW4="]


def test_no_name_server_means_offline_and_no_such_name_does_not(dns, monkeypatch):
    monkeypatch.setattr(http_client, "_has_network", lambda: True)
    dns.update({"a.example": socket.EAI_AGAIN, "b.example": socket.EAI_NONAME})
    with pytest.raises(OfflineError):
        get("http://a.example/")
    with pytest.raises(PassingError, match="was not found"):
        get("http://b.example/")


def test_a_certificate_must_be_in_the_system_store(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    with Site(tls=getattr(context, "_ctx", context)) as site:
        url = site.serve("/", "secure")
        with pytest.raises(KbtrayError, match="certificate"):
            get(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert get(url).body == b"secure"


def test_a_host_with_an_empty_label_is_an_invalid_address():
    with pytest.raises(KbtrayError, match="not a valid"):
        get("http://a..localhost/")
