"""Starting and ending the server, the demo, and a trace that grows."""

import concurrent.futures
import json
import os
import shutil
import signal
import socket
import subprocess

import pytest

from harness import PROFVIEW, ROOT, corpus, refusal, serving
from server.client import address, fetch, send_raw

GROW = "spacetime/grow.spacetime"


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is already in use" in refusal("serve", corpus(GROW), "--port", port)


@pytest.mark.parametrize("option, value", [("--port", "65536"), ("--port", "http"),
                                           ("--address", ""), ("--address", "127.0.0.1:80")])
def test_bad_usage(option, value):
    assert option in refusal("serve", corpus(GROW), option, value, status=2)


@pytest.mark.parametrize("given, start", [
    ([], "http://127.0.0.1:"), (["--address", "localhost"], "http://localhost:"),
    (["--address", "::1"], "http://[::1]:"), (["--address=[::1]"], "http://[::1]:"),
])
def test_loopback_addresses_get_no_warning(given, start):
    with serving(corpus(GROW), *given, stderr=subprocess.PIPE) as server:
        assert server.url.startswith(start) and address(server)[1] > 0
        assert server.api("info")["format"] == "spacetime"
        server.process.send_signal(signal.SIGTERM)
        assert server.process.communicate(timeout=60) == ("", "")


def test_any_other_address_gets_a_warning(tmp_path):
    """The profile is missing, so the program ends before it has served anything."""
    done = subprocess.run([PROFVIEW, "serve", "--address", "0.0.0.0", "--port", "0",
                           tmp_path / "missing"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "0.0.0.0 is not a loopback address" in done.stderr


def test_sigint_does_not_wait_for_a_stalled_client():
    with serving(corpus(GROW)) as server:
        stalled = send_raw(server, b"GET /api/in")
        assert fetch(server, "/api/info").status == 200
    stalled.close()
    assert server.process.returncode == 0


def test_open_runs_the_browser(tmp_path):
    told, browser = tmp_path / "told", tmp_path / "my browser"
    os.mkfifo(told)
    browser.write_text(f'#!/bin/sh\necho "$@" >"{told}"\n')
    browser.chmod(0o755)
    with serving(corpus(GROW), "--open", env={**os.environ, "BROWSER": browser}) as server:
        assert told.read_text() == f"{server.url}\n"


@pytest.mark.parametrize("browser", ["false", "/no/such/browser"])
def test_a_browser_that_fails_does_not_stop_the_server(browser):
    with serving(corpus(GROW), "--open", env={**os.environ, "BROWSER": browser},
                 stderr=subprocess.PIPE) as server:
        assert f"open {server.url} yourself" in server.process.stderr.readline()
        assert server.api("info")["format"] == "spacetime"


def test_a_grown_trace_is_reloaded_while_requests_run(tmp_path):
    whole = corpus("memtrace/leak.ctf").read_bytes()
    expected = json.loads(corpus("memtrace/leak.expected.json").read_text())
    trace = tmp_path / "growing.ctf"
    trace.write_bytes(whole[:len(whole) // 2])
    with serving(trace) as server:
        def allocated():
            return server.api("top", metric="allocated-bytes")["total"]

        half, full = allocated(), round(expected["total_samples"] * 8 / expected["sample_rate"])
        assert 0 < half < full
        assert server.api("reload") == server.api("status")
        assert server.api("status")["generation"] == 0

        with trace.open("ab") as file:
            file.write(whole[len(whole) // 2:])
        assert server.api("status")["grown"] and allocated() == half
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            answers = [pool.submit(server.api, "reload") if i % 20 == 10 else pool.submit(allocated)
                       for i in range(80)]
        for i, answer in enumerate(answer.result() for answer in answers):
            if i % 20 == 10:
                assert (answer["grown"], answer["generation"]) == (False, 1)
            else:
                assert answer in (half, full)
        assert allocated() == full


def test_a_failed_reload_keeps_the_profile(tmp_path):
    trace = shutil.copy(corpus("memtrace/leak.ctf"), tmp_path)
    with serving(trace) as server:
        before = server.api("top")
        with open(trace, "r+b") as file:
            file.write(b"?" * (os.path.getsize(trace) + 1))
        reply = fetch(server, "/api/reload")
        assert reply.status >= 400 and "leak.ctf" in reply.json()["error"]
        assert server.api("top") == before


@pytest.mark.parametrize("which, function, file", [([], "Shop.create", "shop.ml"),
                                                   (["memtrace"], "Leak.audit", "leak.ml")])
def test_the_demo_has_names_and_source(tmp_path, which, function, file):
    with serving(*which, command="demo", cwd=tmp_path) as server:
        first = server.api("leaks")["suspects"][0]
        assert (first["function"], first["file"], first["line"]) == (function, file, 29)
        assert "Bytes.make 200" in json.dumps(server.api("source", file=file))


def test_an_installed_demo_is_found_wherever_it_was_moved(tmp_path):
    (tmp_path / "bin").mkdir()
    program = shutil.copy(PROFVIEW, tmp_path / "bin")
    shutil.copytree(ROOT / "data/demo", tmp_path / "share/profview/demo")
    with serving(command="demo", program=program, cwd="/") as server:
        assert server.api("info")["format"] == "spacetime"


def test_an_unknown_demo():
    assert "spacetime, memtrace or holders" in refusal("demo", "pico", status=2)
