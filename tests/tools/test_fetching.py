"""Every connection here goes to a server of the test's own, whatever address was asked for."""

import gzip
import os
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address, IPv6Address

import httpcore2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from tertulia.errors import InputError
from tertulia.tools import fetching
from tertulia.tools.fetching import Fetched, fetch, is_public
from tests.web_site import Site

PUBLIC, OTHER, PRIVATE = "11.22.33.44", "11.22.33.45", "10.0.0.7"
PAGE = (200, {"Content-Type": "text/html; charset=koi8-r"}, b"hello")


class Network:
    """Replaces the resolver and the connect step."""

    def __init__(self, site):
        self.names = {"news.test": [PUBLIC], "blog.test": [OTHER], "wiki.test": [PRIVATE]}
        self.site, self.resolved, self.dialled, self.down = site, [], [], set()

    async def resolve(self, host):
        self.resolved.append(host)
        if names := self.names.get(host.removesuffix(".")):
            return names() if callable(names) else names
        # The system reads an address in any spelling, and with this flag looks nothing up.
        return [each[4][0] for each in socket.getaddrinfo(host, 0, flags=socket.AI_NUMERICHOST)]


@pytest.fixture
def site():
    with Site({"/": PAGE}) as site:
        yield site


@pytest.fixture(autouse=True)
def network(site, monkeypatch, no_web):
    network, connect = Network(site), httpcore2.AnyIOBackend.connect_tcp

    async def dial(backend, host, port, **options):
        network.dialled.append((host, port))
        if host in network.down:
            raise httpcore2.ConnectError("Connection refused")
        return await connect(backend, "127.0.0.1", network.site.port, **options)

    monkeypatch.setattr(fetching, "resolve", network.resolve)
    monkeypatch.setattr(httpcore2.AnyIOBackend, "connect_tcp", dial)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return network


def to(location, **headers):
    return 302, {"Location": location, **headers}, b""


async def test_it_connects_to_the_address_that_it_checked_under_the_hosts_name(site, network):
    site.pages["/old"] = to("/?a=1")
    got = await fetch("http://news.test:81/old")
    assert got == Fetched(b"hello", "text/html; charset=koi8-r", "http://news.test:81/?a=1")
    assert (network.resolved, network.dialled) == (["news.test"], [(PUBLIC, 81)] * 2)
    assert [each.headers["host"] for each in site.asked] == ["news.test:81"] * 2


SPELLINGS = """
    127.0.0.1 127.1 2130706433 0x7f000001 0 10.0.0.7 172.16.0.7 192.168.7.7 169.254.7.7 100.64.0.7
    224.0.0.7 240.0.0.7 192.0.0.77 198.18.0.7 wiki.test WIKI.test. news.test@wiki.test [::1] [::]
    [fe80::7] [fc00::7] [fec0::7] [ff0e::7] [::ffff:127.0.0.1] [::ffff:a00:7] [::ffff:100.64.0.7]
    [::10.0.0.7] [64:ff9b::10.0.0.7] [64:ff9b:1::7] [2002:a00:7::] [2001::7] [::ffff:0:a00:7]
"""


@pytest.mark.parametrize("host", SPELLINGS.split())
async def test_a_private_address_is_never_dialled(host, site, network):
    with pytest.raises(InputError, match="is not a public address"):
        await fetch(f"http://{host}/")
    assert network.dialled == []
    site.pages["/go"] = to(f"http://{host}/")
    with pytest.raises(InputError, match="is not a public address"):
        await fetch("http://news.test/go", may_be_private=True, trusted=["blog.test"])
    assert network.dialled == [(PUBLIC, 80)]


@given(st.ip_addresses(v=4))
def test_an_address_inside_an_ipv6_one_is_judged_as_itself(ip):
    wrapped = [f"::ffff:{ip}", f"64:ff9b::{ip}", str(IPv6Address(0x2002 << 112 | int(ip) << 80))]
    assert {is_public(each) for each in wrapped} == {is_public(str(IPv4Address(ip)))}


async def test_one_private_address_among_public_ones_is_enough(network):
    network.names["news.test"] = [PUBLIC, PRIVATE]
    with pytest.raises(InputError, match="tools trust"):
        await fetch("http://news.test/")
    assert network.dialled == []


async def test_a_name_cannot_turn_private_after_a_redirect(site, network):
    network.names["news.test"] = iter([[PUBLIC], [PRIVATE]]).__next__
    site.pages["/go"] = to("http://NEWS.test.:81/")
    await fetch("http://news.test/go", may_be_private=True)
    assert network.dialled == [(PUBLIC, 80), (PUBLIC, 81)]


async def test_the_owners_link_may_be_private_until_it_leaves_its_host(site, network):
    site.pages |= {
        "/in": to("/"),
        "/out": to("http://news.test/back"),
        "/back": to("http://wiki.test/"),
    }
    assert (await fetch("http://wiki.test/in", may_be_private=True)).data == b"hello"
    network.dialled.clear()
    with pytest.raises(InputError, match="is not a public address"):
        await fetch("http://wiki.test/out", may_be_private=True)
    assert network.dialled == [(PRIVATE, 80), (PUBLIC, 80)]


async def test_a_trusted_host_is_read_but_not_its_subdomains(network):
    network.names["a.wiki.test"] = [PRIVATE]
    assert (await fetch("http://wiki.test/", trusted=["Wiki.Test."])).data == b"hello"
    assert (await fetch("http://[::1]/", trusted=["::1"])).data == b"hello"
    with pytest.raises(InputError, match="is not a public address"):
        await fetch("http://a.wiki.test/", trusted=["wiki.test"])


async def test_the_next_address_is_tried(network):
    network.names["news.test"], network.down = [PUBLIC, OTHER], {PUBLIC}
    assert (await fetch("http://news.test/")).data == b"hello"
    network.down.add(OTHER)
    with pytest.raises(InputError, match="Connection refused"):
        await fetch("http://news.test/")


async def test_no_cookie_or_login_is_sent_or_kept(site):
    site.pages["/go"] = to("http://me:hunter2@news.test/", **{"Set-Cookie": "id=1"})
    assert (await fetch("http://me:hunter2@news.test/go")).url == "http://news.test/"
    sent = {name.lower() for each in site.asked for name in each.headers}
    assert sent == {"host", "user-agent", "accept", "accept-encoding"}
    with pytest.raises(InputError, match=r"^Cannot read http://news.test/no: .* 404 Not Found"):
        await fetch("http://me:hunter2@news.test/no")


@pytest.mark.parametrize(
    "url",
    ["", "news.test", "file:///a", "ftp://news.test/", "http://", "http://a:99999", "http://[a"],
)
async def test_only_web_addresses_are_read(url, network):
    with pytest.raises(InputError, match="not a web address"):
        await fetch(url, may_be_private=True)
    assert network.resolved == []


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (to("/"), "redirects more than 8 times"),
        (to("file:///a"), "not a web page"),
        (to("http://[a"), "not a web page"),
        (to("http://nowhere.test/"), "nowhere.test was not found"),
        (to(f"http://{'a' * 70}.test/"), "was not found"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(3_000_000))), "limit of 1 MB"),
        ((200, {"Content-Length": "9000000000"}, b""), "limit of 1 MB"),
        ((200, {"Content-Length": "9"}, b"half"), "without sending complete"),
        ((200, {"Content-Encoding": "gzip, gzip"}, b""), "compressed in a way"),
        ((200, {"Content-Encoding": "br"}, b"abc"), "compressed in a way"),
    ],
)
async def test_a_failure_names_its_cause(page, cause, site, monkeypatch):
    monkeypatch.setattr(fetching, "FILE_BYTES", 1_000_000)
    site.pages["/"] = page
    with pytest.raises(InputError, match=cause):
        await fetch("http://news.test/")


async def test_a_slow_page_is_given_up(site, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.05)
    site.pages["/"] = site.never
    with pytest.raises(InputError, match=r"took over 0\.05 seconds"):
        await fetch("http://news.test/")


async def test_a_proxy_is_given_only_the_checked_address(site, network, monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, "http://proxy.test:3128")
    with pytest.raises(InputError, match="is not a public address"):
        await fetch("https://wiki.test/")
    assert network.dialled == []
    with pytest.raises(InputError, match="404"):
        await fetch("https://news.test/")
    assert [(each.method, each.path) for each in site.asked] == [("CONNECT", f"{PUBLIC}:443")]
    await fetch("http://news.test/")
    assert network.dialled == [("proxy.test", 3128), (PUBLIC, 80)]


async def test_the_certificate_must_be_for_the_name(network, tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=news.test"), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("news.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (file := tmp_path / "site.pem").write_bytes(
        certificate.public_bytes(pem) + key.private_bytes(pem, form, serialization.NoEncryption())
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(file)
    with Site({"/": PAGE}, tls) as network.site:
        assert (await fetch("https://news.test/")).data == b"hello"
        with pytest.raises(InputError, match="certificate"):
            await fetch("https://blog.test/")
