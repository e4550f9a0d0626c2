"""The corpus's programs with planted faults, and one of Debian's, recorded as they are."""

import contextlib
import http.client
import json
import re
import shutil
import socket
import subprocess

import pytest

from harness import ROOT, report, run
from record.programs import by, command_line, others, record
from tui.terminal import eventually

pytestmark = pytest.mark.slow


def build_without_memtrace(name, folder):
    project = shutil.copytree(ROOT / "tests/corpus/leaks/src" / name, folder / name)
    for path in [*project.rglob("dune"), *project.rglob("*.ml")]:
        path.write_text(re.sub(r" memtrace|Memtrace.trace_if_requested \(\);", "",
                               path.read_text()))
    subprocess.run(["dune", "build", "--root", "."], cwd=project, check=True)
    return project


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return build_without_memtrace("cases", tmp_path_factory.mktemp("cases"))


def explain(cases, folder, *case):
    path = record(folder, cases / "_build/default/app/cases.exe", *case).path
    return report("leaks", path, "--source-dir", cases)


def suspects(leaks):
    return [(suspect["name"], suspect["metric"]) for suspect in leaks["suspects"]]


@pytest.mark.parametrize("case, line, note", [
    ("malloc", "app/stubs.c:5", ""), ("view", "app/cases.ml:26", "any view of it"),
])
def test_native_leaks(cases, case, line, note, tmp_path):
    leaks = explain(cases, tmp_path, case)
    assert suspects(leaks) == [(line, "native-bytes")]
    assert 0.85 < leaks["suspects"][0]["growth_bytes"] / (20_000 * 8192) < 1.15
    assert leaks["process"]["cause"] == "native"
    assert note in " ".join(leaks["notes"])


@pytest.mark.parametrize("case, cause, words", [
    (["opaque"], "native-garbage", ["app/stubs.c:7", "caml_alloc_custom_mem"]),
    (["frag"], "free-heap", ["max_overhead is 1000000", "Gc.compact"]),
    (["pacing", 20_000], "garbage", ["space_overhead", "is 200"]),
])
def test_growth_that_is_no_leak(cases, case, cause, words, tmp_path):
    leaks = explain(cases, tmp_path, *case)
    assert (suspects(leaks), leaks["process"]["cause"]) == ([], cause)
    assert "the growth is mostly" in leaks["headline"]
    assert [word for word in words if word not in leaks["notes"][0]] == []
    process = leaks["process"]
    assert sum(process["parts"].values()) == process["to_bytes"] - process["from_bytes"]


@pytest.mark.parametrize("case", ["fork", "daemon"])
def test_the_child_leaks_and_the_parent_points_to_it(cases, case, tmp_path):
    parent = explain(cases, tmp_path, case)
    assert suspects(parent) == []
    assert "It started a child" in " ".join(parent["notes"])
    [child] = others(tmp_path)
    eventually(lambda: report("info", child)["complete"])
    assert suspects(report("leaks", child)) == [("app/cases.ml:32", "live-bytes")]


def put_under_load(port, rounds):
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def connects():
        with contextlib.suppress(ConnectionRefusedError):
            connection.connect()
            return True

    def post(path, body=b"{}"):
        connection.request("POST", path, body)
        connection.getresponse().read()

    eventually(connects)
    connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    items = [{"n": number, "note": f"gift wrap {number}"} for number in range(12)]
    for i in range(rounds):
        order = json.dumps({"user": f"u{i}", "sku": "s", "qty": i % 5, "items": items}).encode()
        post("/order", order)
        post("/product", order)
        if i % 5 == 0:
            post("/login")
        if i % 25 == 0:
            post("/thumb")
    with contextlib.suppress(ConnectionError):
        post("/quit")


def test_the_service_gives_all_five_leaks_under_dune_exec(tmp_path):
    project = build_without_memtrace("svc", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = command_line(tmp_path, "dune", "exec", "--root", ".", "bin/main.exe", port)
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as process:
        try:
            put_under_load(port, 12_000)
            path = process.communicate()[1].split()[-1]
        finally:
            process.terminate()
    leaks = report("leaks", path, "--source-dir", project)
    found = suspects(leaks)
    assert {("lib/core/digest_stubs.c:7", "native-bytes"), ("lib/core/codec.ml:4", "live-bytes"),
            ("lib/store/session.ml:4", "live-bytes"), ("lib/store/thumbs.ml:4", "native-bytes"),
            ("lib/core/shutdown.ml:8", "live-bytes")} <= set(found)
    assert ("bin/main.ml:22", "live-bytes") not in found  # the bounded cache
    holders = {suspect["name"]: suspect["held_by"][0] for suspect in leaks["suspects"]
               if suspect["held_by"]}
    for place, name in [("lib/core/codec.ml:4", "Shop_store.Idempotency.seen"),
                        ("lib/store/session.ml:4", "Shop_store.Events.subscribers"),
                        ("lib/store/thumbs.ml:4", "Shop_store.Thumbs.recent"),
                        ("lib/core/shutdown.ml:8", "Shop_core.Shutdown.requested")]:
        assert holders[place]["name"] == name
    assert "lib/core/digest_stubs.c:7" not in holders  # C code has lost it


def test_stripped_menhir_has_readable_names(tmp_path):
    menhir = shutil.which("menhir")
    assert "no symbols" in subprocess.run(["nm", menhir], capture_output=True, text=True).stderr
    operators = [f"OP{number}" for number in range(40)]
    grammar = tmp_path / "grammar.mly"
    grammar.write_text("\n".join([
        f"%token N L R EOF {' '.join(operators)}", *(f"%left {name}" for name in operators),
        "%start <unit> main", "%%", "main: e EOF {}",
        "e: N {} | L e R {}", *(f"| e {name} e {{}}" for name in operators)]))
    path = record(tmp_path, menhir, "--canonical", "--table", grammar).path
    functions = by("function", path, "allocated-bytes")
    assert any(name.startswith("Lr1") or name.startswith("LR1") for name in functions)
    unreadable = [name for name in functions
                  if not re.match(r"[A-Z]|caml_curry", name) or "__" in name]
    assert sum(functions[name] for name in unreadable) <= sum(functions.values()) / 100
    assert "caml_stat_alloc" in run("top", path, "--metric", "native-bytes").stdout
