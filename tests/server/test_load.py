"""Many clients at once on loopback, some of which misbehave."""

import concurrent.futures
import os
import random
import time

import pytest

from harness import corpus, serving
from server.client import ask, connect, fetch, resident_bytes, send_raw

CLIENTS = 64
SECONDS = 30
PATHS = ["/", "/api/info", "/api/leaks", "/api/series?by=file", "/api/top?by=line&user-code=1",
         "/api/top?metric=calls", "/api/top?focus=shop&at=3", "/api/flame?inverted=1",
         "/api/export?format=folded", "/api/top?limit=x", "/nothing"]
REQUEST = b"GET /api/info HTTP/1.1\r\nHost: localhost\r\n\r\n"


def behave(server, expected, rng, deadline):
    """Several requests on each connection. Returns how many."""
    count = 0
    while not count or time.monotonic() < deadline:
        with connect(server) as connection:
            for path in rng.sample(PATHS, 4):
                reply = ask(connection, path)
                assert (reply.status, reply.body) == expected[path]
                count += 1
        time.sleep(0.1)
    return count


def misbehave(server, rng, deadline):
    """Sends half a request, or a whole one whose answer it never reads, and hangs up."""
    while time.monotonic() < deadline:
        with send_raw(server, rng.choice([REQUEST, REQUEST[:rng.randrange(len(REQUEST))]])):
            time.sleep(rng.uniform(0, 0.5))
    return 0


def load(server, expected, seconds):
    deadline = time.monotonic() + seconds
    with concurrent.futures.ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(behave, server, expected, random.Random(i), deadline) if i % 4
                   else pool.submit(misbehave, server, random.Random(i), deadline)
                   for i in range(CLIENTS)]
    return sum(client.result() for client in clients)


def expected_replies(server):
    replies = {path: fetch(server, path) for path in PATHS}
    assert [reply.status for reply in replies.values()] == [200] * 9 + [400, 404]
    return {path: (reply.status, reply.body) for path, reply in replies.items()}


def test_64_clients_get_right_answers():
    """Short, so that it also runs under the sanitizers."""
    with serving(corpus("spacetime/shop-leak.spacetime")) as server:
        assert load(server, expected_replies(server), 2) >= CLIENTS


@pytest.mark.slow
def test_64_clients_get_right_answers_and_memory_does_not_grow():
    # AddressSanitizer would otherwise hold on to what is freed.
    asan = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
    with serving(corpus("spacetime/shop-leak.spacetime"),
                 env={**os.environ, "ASAN_OPTIONS": asan}) as server:
        expected = expected_replies(server)
        stalled = [send_raw(server, REQUEST[:size]) for size in (0, 1, 20, len(REQUEST) - 1)]

        load(server, expected, SECONDS / 3)
        warm = resident_bytes(server)
        assert load(server, expected, SECONDS * 2 / 3) >= CLIENTS
        assert resident_bytes(server) < 1.25 * warm + 8e6

        for connection in stalled:
            with connection:
                assert connection.recv(1) == b""  # the server has given up on it


def test_a_slow_request_blocks_no_other(tmp_path):
    """A reload lasts until its file has been read; this one opens a pipe that nobody writes yet."""
    symbols, trace = tmp_path / "symbols", tmp_path / "growing"
    listing = corpus("spacetime/shop-leak.symbols").read_bytes()
    whole = corpus("spacetime/shop-leak.spacetime").read_bytes()
    symbols.write_bytes(listing)
    trace.write_bytes(whole[:len(whole) // 2])
    with serving(trace, "-e", symbols) as server, concurrent.futures.ThreadPoolExecutor() as pool:
        before = server.api("info")
        trace.write_bytes(whole)
        symbols.unlink()
        os.mkfifo(symbols)
        slow = pool.submit(fetch, server, "/api/reload")
        with symbols.open("wb"):  # returns once the server has opened the other end
            assert server.api("info") == before
            assert not slow.done()
        slow.result()
