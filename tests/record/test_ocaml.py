"""OCaml programs, against what their own runtime counts and what they do when left alone. CI runs
this with each version of OCaml."""

import os
import resource
import signal
import subprocess

import pytest

from harness import report, run
from record.programs import (assert_close, by, command_line, counted, counters, finals, ocaml,
                             ocaml_version, others, record)

RATES = ["1e-4", "0.1"]
RUNTIME_TABLES = 1_500_000  # bytes of malloc, for channels and the like


@pytest.fixture(scope="module")
def amounts(tmp_path_factory):
    return record(tmp_path_factory.mktemp("amounts"), ocaml("amounts"))


def test_allocated_and_live_bytes_are_the_runtimes(amounts):
    truth, found = counted(amounts), finals(amounts.path)
    assert_close(found["allocated-bytes"], truth["allocated"])
    assert_close(found["live-bytes"], truth["live"])


def test_a_bigarray_counts_once_and_the_heap_is_no_malloc(amounts):
    assert_close(finals(amounts.path)["native-bytes"], 50_000_000, sample=0, beside=RUNTIME_TABLES)
    assert by("line", amounts.path, "native-bytes", "--user-code")["amounts.ml:13"] == 50_000_000
    assert "amounts.ml:13" not in by("line", amounts.path, "live-bytes", "--user-code", "--size",
                                     "1MB..")


def test_module_initialisers_are_sampled_with_their_lines(amounts):
    lines = by("line", amounts.path, "live-bytes", "--user-code")
    assert_close(lines["amounts.ml:2"], 100_000 * (112 + 8))
    assert "Amounts.remember" in by("function", amounts.path, "live-bytes", "--user-code")


def test_the_counters_are_the_collectors(amounts):
    truth = counted(amounts)
    last = {name: values[-1] for name, values in counters(amounts.path).items()}
    assert abs(last["heap-bytes"] - truth["heap"]) <= truth["heap"] / 20
    assert truth["minor"] - 6 <= last["minor-collections"] <= truth["minor"]
    assert truth["major"] - 6 <= last["major-collections"] <= truth["major"]
    assert 0 < last["gc-time"] < 1e6 * report("info", amounts.path)["duration"]


def test_the_parts_add_up_to_the_resident_size(amounts):
    info, truth = report("info", amounts.path), counted(amounts)
    parts = {part["key"]: part["values"] for part in info["footprint"]["parts"]}
    assert list(map(sum, zip(*parts.values()))) == counters(amounts.path)["rss-bytes"]
    assert_close(parts["live"][-1], truth["live"])
    assert_close(parts["native"][-1], 50_000_000)
    assert parts["unaccounted"][-1] < 20_000_000


def stacks(path):
    text = run("export", path, "--format", "folded", "--metric", "native-bytes", "--by", "line",
               "--user-code", "-o", "-").stdout
    rows = [line.rsplit(" ", 1) for line in text.splitlines()]
    return {stack: int(size) for stack, size in rows if int(size) >= 10_000_000}


def test_native_stacks_run_through_c_and_ocaml(tmp_path):
    program = ocaml("mixed", "stubs.c", "mixed.ml")
    assert stacks(record(tmp_path, program, cwd=program.parent).path) == {
        "mixed.ml:12;mixed.ml:6;stubs.c:15": 10_000_000,
        "mixed.ml:13;mixed.ml:7;stubs.c:21": 20_000_000,
        "mixed.ml:14;mixed.ml:9;stubs.c:27;mixed.ml:8;stubs.c:15": 30_000_000,
    }


def test_code_without_debug_information_has_its_functions(tmp_path):
    program = ocaml("bare", "amounts.ml", flags=("-ccopt", "-s"))
    functions = by("function", record(tmp_path, program).path, "allocated-bytes", "--user-code")
    assert_close(functions["Amounts.forget"] + functions["Amounts.(fun)"], 400_000 * 20 * 48,
                 beside=20_000_000)
    assert not [name for name in functions if name.startswith("caml")]


def with_small_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (256 << 10, 256 << 10))


def record_like_plain(folder, command, rate, **settings):
    plain = subprocess.run(command, capture_output=True, text=True, **settings)
    done = record(folder, *command, options=["--sample-rate", rate], status=plain.returncode,
                  **settings)
    assert done.stdout == plain.stdout != ""
    assert done.stderr[:done.stderr.index("profview: ")] == plain.stderr
    return done


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("case, status, children", [
    ("threads", 0, 0), ("fork", 0, 1), ("exec", 2, 2), ("overflow", 0, 0), ("finalisers", 0, 0),
    ("signals", 0, 0), ("raise", 2, 0), ("kill", -signal.SIGKILL, 0),
])
def test_it_behaves_as_without_the_recorder(case, status, children, rate, tmp_path):
    done = record_like_plain(tmp_path, [ocaml("behaviour"), case], rate,
                             preexec_fn=with_small_stack,
                             env={**os.environ, "OCAMLRUNPARAM": "l=32k"})
    assert done.returncode == status
    assert len(others(tmp_path)) == children
    for path in [done.path, *others(tmp_path)]:
        assert report("info", path)["complete"]


def test_a_killed_program_loses_nothing(tmp_path):
    path = record(tmp_path, ocaml("behaviour"), "kill", status=-signal.SIGKILL).path
    assert_close(finals(path)["native-allocated-bytes"], 1000 * 20_000, beside=RUNTIME_TABLES)
    assert report("info", path)["properties"]["ended"] == "killed by signal 9 (Killed)"


def test_threads_are_sampled(tmp_path):
    path = record(tmp_path, ocaml("behaviour"), "threads", options=["--sample-rate", "0.01"]).path
    functions = by("function", path, "allocated-bytes", "--user-code")
    assert_close(functions["Behaviour.work"], 8 * 200 * 100 * 24, sample=800)


@pytest.mark.parametrize("rate", RATES)
def test_a_plugin_is_sampled_and_named(rate, tmp_path):
    plugin = ocaml("plugin.cmxs", "plugin.ml", flags=("-g", "-shared"))
    host = ocaml("host", "behaviour.ml", flags=("-g", "-linkall"))
    path = record_like_plain(tmp_path, [host, "plugin", plugin], rate).path
    assert_close(by("line", path, "live-bytes", "--user-code")["plugin.ml:1"], 2000 * 4024)


if ocaml_version() >= (5, 3):
    @pytest.mark.parametrize("rate", RATES)
    def test_domains_and_effects(rate, tmp_path):
        path = record_like_plain(tmp_path, [ocaml("parallel")], rate).path
        for domain in 1, 2, 3:
            functions = by("function", path, "live-bytes", "--user-code", "--domain", domain)
            assert_close(functions["Parallel.hoard.(fun)"], 8_000_000 * domain)
        in_fibers = by("function", path, "allocated-bytes", "--user-code")["Parallel.in_fiber"]
        assert_close(in_fibers, 3 * 3100 * 1016)
        buffers = by("function", path, "native-allocated-bytes", "--user-code", "--focus", "in_fib")
        assert_close(buffers["Parallel.buffer"], 3 * 3100 * 20_000)


@pytest.mark.parametrize("leaks", [False, True])
def test_a_forked_child_has_what_it_inherited_and_is_not_blamed_for_it(leaks, tmp_path):
    done = record(tmp_path, ocaml("inherits"), *["leak"] * leaks)
    [child] = others(tmp_path)
    assert_close(by("line", child, "live-bytes", "--user-code")["inherits.ml:2"], 80_160_000)
    suspects = report("leaks", child)["suspects"]
    assert [suspect["name"] for suspect in suspects] == ["inherits.ml:10"] * leaks
    assert "inherits.ml:10" not in by("line", done.path, "allocated-bytes", "--user-code")


@pytest.mark.parametrize("rounds, options, metrics", [
    (0, [], 3), (20_000, [], 9), (20_000, ["--no-ocaml"], 3),
])
def test_a_program_may_use_the_sampler_itself(rounds, options, metrics, tmp_path):
    done = record(tmp_path, ocaml("sampler"), rounds, options=options)
    assert done.stdout == "not running\nsampled: true\n"
    assert ("uses Gc.Memprof itself" in done.stderr) == (not options)
    names = [name for name in finals(done.path) if not name.startswith("held-")]
    assert (names[0], len(names)) == ("native-bytes", metrics)
    assert "not sampled" in report("leaks", done.path)["undecided"]


def test_a_heap_that_was_not_sampled_is_not_said_to_stay_the_same(tmp_path):
    done = record(tmp_path, ocaml("sampler"), 20_000, options=["--no-ocaml", "--every", "1h"])
    text = run("leaks", done.path).stdout
    assert "heap was not sampled" in text and "The memory in use" not in text


def test_an_exec_hides_no_other_warning(tmp_path):
    done = record(tmp_path, ocaml("sampler"), 0, "true")
    assert "uses Gc.Memprof itself" in done.stderr
    assert "until an exec" in done.stderr and "went on to execute" not in done.stderr
    assert "went on to execute" in " ".join(report("info", done.path)["warnings"])


def test_bytecode_gets_the_native_part_and_says_so(tmp_path):
    done = record(tmp_path, ocaml("amounts.byte", "amounts.ml", compiler="ocamlc"))
    assert "not sampled in bytecode" in done.stderr
    found = finals(done.path)
    assert next(iter(found)) == "native-bytes"
    assert_close(found["native-bytes"], 50_000_000, beside=5_000_000)
    heap = counted(done)["heap"]
    assert abs(max(counters(done.path)["heap-bytes"]) - heap) <= heap / 2


def test_names_from_symbols_are_those_of_the_source(tmp_path):
    path = record(tmp_path, ocaml("names")).path
    names = by("function", path, "native-bytes").keys()
    assert {"Names.my__helper", "Names.anon_fn_count", "Names.(+.)", "Names.cold_start'"} <= names
    assert "closure of Names.give__back" in run("holders", path).stdout


def test_a_static_program_has_holders_and_no_samples(tmp_path):
    program = ocaml("waiting", flags=("-g", "-ccopt", "-static"))
    command = command_line(tmp_path, program, options=["--every", "100ms"])
    path = tmp_path / "run.profview"
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as process:
        while not path.exists() or not path.stat().st_size or "held-bytes" not in finals(path):
            assert process.poll() is None
        errors = process.communicate()[1]
    assert "no allocations are sampled" in errors and "only the size" not in errors
    assert "allocated-bytes" not in finals(path)
