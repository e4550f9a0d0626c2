"""What the server answers, and what it refuses."""

import json

import pytest

from harness import ROOT, corpus, report, run, serving
from server.client import ask, connect, fetch, send_raw

pytestmark = pytest.mark.smoke

SHOP = "spacetime/shop-leak.spacetime"


@pytest.fixture(scope="module")
def shop():
    with serving(corpus(SHOP), "--allow-host", "proxy.test",
                 "--source-dir", ROOT / "tests/corpus/spacetime/src") as server:
        yield server


def test_totals_are_those_of_the_corpus(shop):
    snapshots = json.loads(corpus("spacetime/shop-leak.expected.json").read_text())["snapshots"]
    live = [8 * snapshot["live_words"] for snapshot in snapshots]
    assert shop.api("info")["totals"]["live-bytes"] == live
    layers = [layer["values"] for layer in shop.api("series", limit=3)["layers"]]
    assert [sum(values) for values in zip(*layers)] == live
    assert shop.api("top", snapshot=7)["total"] == live[7]


@pytest.mark.parametrize("command, options, path", [
    ("info", [], "/api/info"),
    ("leaks", ["--limit", "2"], "/api/leaks?limit=2"),
    ("top", ["--by", "line", "--user-code", "--at", "end"], "/api/top?by=line&user-code&at=end&"),
    ("top", ["--ignore", "a b", "--ignore", "map[.]ml"], "/api/top?ignore=a+b&ignore=map%5B.%5Dml"),
])
def test_a_route_gives_the_document_of_its_command(shop, command, options, path):
    assert fetch(shop, path).json() == report(command, corpus(SHOP), *options)


def test_every_file_of_the_page_is_built_in(shop):
    types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript",
             ".svg": "image/svg+xml"}
    web = ROOT / "web"
    assert fetch(shop, "/").body == (web / "index.html").read_bytes()
    for file in (file for file in web.rglob("*") if file.suffix in types):
        reply = fetch(shop, f"/{file.relative_to(web)}")
        assert reply.body == file.read_bytes()
        assert reply.headers.get_content_type() == types[file.suffix]


@pytest.mark.parametrize("path", ["/nothing", "/api/", "/api/top/", "/local.mk", "/../COPYING",
                                  "/%2e%2e/COPYING", "/%ff%0a"])
def test_other_paths_are_not_found(shop, path):
    reply = fetch(shop, path)
    assert reply.status == 404
    assert "there is nothing at" in reply.json()["error"]


@pytest.mark.parametrize("path, word", [
    ("top?metric=joy", "joy"), ("top?by=colour", "colour"), ("top?limit=-1", "limit"),
    ("top?limit", "limit"), ("top?at=noon", "noon"), ("top?snapshot=999", "999"),
    ("top?focus=(", "("), ("top?bogus=1", "bogus"), ("top?focus=a%00b", "NUL"),
    ("series?metric=%ff", "metric"), ("compare", "--base"), ("source?file=../COPYING", "COPYING"),
    ("export", "pprof"), ("export?format=stat", "stat"), ("export?format=csv&by=colour", "colour"),
])
def test_a_bad_parameter_gets_400_and_a_message(shop, path, word):
    reply = fetch(shop, f"/api/{path}")
    assert reply.status == 400
    assert word in reply.json()["error"]


@pytest.mark.parametrize("method", ["PUT", "DELETE", "OPTIONS", "PATCH"])
def test_other_methods_are_not_served(shop, method):
    reply = fetch(shop, "/api/info", method=method)
    assert (reply.status, reply.headers["Allow"]) == (405, "GET, HEAD, POST")


FORM = {"Content-Type": "application/x-www-form-urlencoded;charset=UTF-8"}


def post(server, path, body, headers=FORM):
    return fetch(server, path, method="POST", body=body, headers=headers)


@pytest.mark.parametrize("route", ["top?limit=3", "flame?limit=3", "export?format=folded"])
def test_a_form_is_read_as_an_address_is(shop, route):
    query = "by=line&user-code&focus=shop%5C.ml%3A29%7Cno+such+name&&at=end"
    expected = fetch(shop, f"/api/{route}&{query}")
    assert expected.status == 200 and b"shop.ml:29" in expected.body
    assert post(shop, f"/api/{route}", query).body == expected.body
    assert post(shop, f"/api/{route}", "limit=3&" * 100_000 + query).body == \
        fetch(shop, f"/api/{route}&limit=3&{query}").body
    pieces = iter([query[:20].encode(), query[20:].encode()])
    assert post(shop, f"/api/{route}", pieces).body == expected.body


@pytest.mark.parametrize("path, body, headers, status, word", [
    ("/api/top", "by=line&" * 600_000, FORM, 413, "4 MiB"),
    ("/api/top", "{}", {"Content-Type": "application/json"}, 415, "urlencoded"),
    ("/api/top", "search=a%00b", FORM, 400, "NUL"),
    ("/api/top", "search=a\0b", FORM, 400, "NUL"),
    ("/api/top", "by", FORM, 400, "by"),
    ("/api/reload", "", FORM, 405, "reports"),
    ("/", "", FORM, 405, "reports"),
], ids=["large", "type", "escaped NUL", "NUL", "no value", "reload", "page"])
def test_a_bad_form_is_refused(shop, path, body, headers, status, word):
    reply = post(shop, path, body, headers)
    assert reply.status == status
    assert word in reply.json()["error"]


def test_head_has_no_body_and_the_connection_stays_open(shop):
    with connect(shop) as connection:
        head = ask(connection, "/api/info", method="HEAD")
        first = connection.sock
        whole = ask(connection, "/api/info")
        assert first is not None and connection.sock is first
    assert (head.status, head.body) == (200, b"")
    assert int(head.headers["Content-Length"]) == len(whole.body)


def test_a_body_is_refused_before_it_is_sent(shop):
    request = b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n"
    with send_raw(shop, request) as connection:
        assert connection.recv(12) == b"HTTP/1.1 400"


@pytest.mark.parametrize("host", ["localhost", "LocalHost:1", "127.0.0.1:8080", "127.9.9.9",
                                  "[::1]:80", "proxy.test", "Proxy.Test:443"])
def test_loopback_names_and_the_proxy_are_accepted(shop, host):
    assert fetch(shop, "/api/info", headers={"Host": host}).status == 200


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "127.0.0.1.other.test",
                                  "localhost:80@other.test", "[::1]x", "[::1", "0.0.0.0", "",
                                  "a.proxy.test", "x" * 300])
@pytest.mark.parametrize("path", ["/", "/api/info"])
def test_any_other_host_is_refused(shop, host, path):
    reply = fetch(shop, path, headers={"Host": host})
    assert reply.status == 403
    assert "--allow-host" in reply.json()["error"]


@pytest.mark.parametrize("path", ["/", "/api/info", "/nothing", "/api/export?format=html"])
def test_every_answer_has_a_strict_policy(shop, path):
    headers = fetch(shop, path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "*" not in policy
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "Access-Control-Allow-Origin" not in headers


def test_the_request_limit(shop):
    assert fetch(shop, "/api/top?search=" + "a" * 65000).status == 200
    for reply in (fetch(shop, "/api/top?search=" + "a" * 66000),
                  fetch(shop, "/api/top", headers={"X-Padding": "a" * 66000})):
        assert reply.status == 431
        assert "64 KiB" in reply.json()["error"]


def test_exports_download_as_the_command_writes_them(shop):
    formats = shop.api("status")["exports"]
    assert {"pprof", "folded", "csv", "html"} <= set(formats) and "stat" not in formats
    for name in formats:
        reply = fetch(shop, f"/api/export?format={name}&by=line&at=end")
        assert reply.status == 200
        assert reply.headers["Content-Disposition"].startswith('attachment; filename="profile.')
        if name != "pdf":  # which holds the time of day
            assert reply.body == run("export", corpus(SHOP), "--format", name, "--by", "line",
                                     "--at", "end", "-o", "-", binary=True).stdout


@pytest.mark.parametrize("ignored", ["nothing.ml", "bytes.ml", "list.ml"])
def test_the_main_stack_is_the_largest_of_the_corpus(shop, ignored):
    lines = corpus("spacetime/shop-leak.words.txt").read_text().splitlines()
    largest = max((line for line in lines if ignored not in line),
                  key=lambda line: int(line.split()[-1]))
    expected = [frame.split(",")[:2] for frame in largest.split(";")]
    found = shop.api("stack", at="end", ignore=ignored, limit=0)["stack"]
    assert [[frame["file"], str(frame["line"])] for frame in found if frame["file"]] == expected
