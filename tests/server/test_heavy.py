"""Heavy requests: they take turns, stop when their client goes, and are sent as they are made."""

import contextlib
import http.client
import select
import socket

import pytest

from export.exported import function_log
from harness import serving
from server.client import ask, connect, fetch, peak_bytes, resident_bytes, send_raw

PLACES = 4  # for queries, and as many for downloads
DEPTH = 1500
NAMES = [f"function_{depth:04}_{'x' * 30}" for depth in range(DEPTH)]
FOLDED = "/api/export?format=folded"  # 50 MB, which no socket's buffers hold
FOLDED_SIZE = sum(len(";".join(NAMES[:depth + 1]) + " 2\n") for depth in range(DEPTH))
FLAME = "/api/flame?limit=0"  # a million boxes


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """One chain of calls, each of which takes 2 microseconds itself."""
    records = [(name, depth, 2 * DEPTH - depth) for depth, name in enumerate(NAMES)]
    return function_log(tmp_path_factory.mktemp("deep") / "log", *reversed(records))


@pytest.fixture
def server(log):
    with serving(log) as started:
        yield started


@pytest.fixture
def start(server):
    """Sends a request, and gives its socket."""
    with contextlib.ExitStack() as sockets:
        def send(path, version="1.1"):
            request = f"GET {path} HTTP/{version}\r\nHost: localhost\r\n\r\n"
            return sockets.enter_context(send_raw(server, request.encode()))
        yield send


def response_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response


def assert_is_the_whole_chain(response):
    assert response.status == 200
    for depth in range(DEPTH):
        assert response.readline() == f"{';'.join(NAMES[:depth + 1])} 2\n".encode()
    assert response.read() == b""


def assert_was_stopped(connection):
    with response_on(connection) as response:
        assert response.status == 400 and b"closed its side" in response.read()


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_long_download_is_whole(start, version):
    with response_on(start(FOLDED, version)) as response:
        assert "profile.folded" in response.headers["Content-Disposition"]
        assert_is_the_whole_chain(response)


@pytest.mark.unsanitized
def test_a_download_is_not_gathered_in_memory(server):
    before = peak_bytes(server)
    size = len(fetch(server, FOLDED).body)
    assert peak_bytes(server) - before < size / 4


def test_a_short_download_has_its_length(server):
    reply = fetch(server, "/api/export?format=csv")
    assert int(reply.headers["Content-Length"]) == len(reply.body)


def test_head_and_refusals_give_their_places_back(server):
    with connect(server) as connection:
        for _ in range(PLACES + 1):
            head = ask(connection, FOLDED, method="HEAD")
            assert (head.status, head.body) == (200, b"")
            assert int(head.headers["Content-Length"]) == FOLDED_SIZE
            refused = ask(connection, FOLDED + "&metric=joy")
            assert refused.status == 400 and "joy" in refused.json()["error"]
            assert ask(connection, FOLDED + "&plot=flame").status == 400
            assert ask(connection, "/api/top?metric=joy").status == 400


def test_stalled_downloads_hold_up_only_other_downloads(server, start):
    stalled = [start(FOLDED) for _ in range(PLACES)]
    for connection in stalled:
        assert connection.recv(12) == b"HTTP/1.1 200"
    patient, impatient = start(FOLDED), start(FOLDED)
    for path in "/", "/api/status", "/api/top", "/api/flame":
        assert fetch(server, path).status == 200

    impatient.shutdown(socket.SHUT_WR)
    assert_was_stopped(impatient)
    assert select.select([patient], [], [], 0)[0] == []
    stalled[0].close()
    with response_on(patient) as response:
        assert_is_the_whole_chain(response)


def test_queries_stop_when_their_clients_go(server, start):
    """A client that closes only its own side can still be told so."""
    clients = [start(FLAME) for _ in range(2 * PLACES)]
    assert fetch(server, "/api/status").status == 200
    for connection in clients:
        connection.shutdown(socket.SHUT_WR)
    for connection in clients:
        assert_was_stopped(connection)
    assert server.api("summary")["total"] == 2 * DEPTH


def test_the_server_stops_in_the_middle_of_its_work(log):
    with contextlib.ExitStack() as sockets, serving(log) as server:
        for path in [FOLDED] * (PLACES + 1) + [FLAME]:
            request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"
            sockets.enter_context(send_raw(server, request.encode()))
        assert fetch(server, "/api/summary").status == 200


@pytest.mark.unsanitized
@pytest.mark.linux
def test_the_memory_of_a_large_answer_goes_back(server):
    before = resident_bytes(server)
    with connect(server) as connection:
        assert ask(connection, "/api/flame?limit=150000").status == 200
        ask(connection, "/")  # by when the server is done with the request before
        assert resident_bytes(server) - before < (peak_bytes(server) - before) / 4
