"""Programs in C and C++, against their own counts and their planted faults."""

import shutil
import subprocess

import pytest

from harness import refusal, report, run
from record.programs import (SOURCES, assert_close, by, command_line, counted, counters, finals,
                             native, record)
from symbols.test_names import split_by_build_id


def library(name):
    return native(f"{name}.so", "library.c", "-g", "-shared", "-fPIC", f"-DNAME={name}")


@pytest.mark.parametrize("rate, flags", [
    (1e-4, ["-g"]), (0.02, ["-g", "-fno-omit-frame-pointer", "-no-pie", "-fno-pie"]),
])
def test_native_bytes_are_the_programs_own_count(rate, flags, tmp_path):
    program = native(f"allocator{len(flags)}", "allocator.c", *flags)
    done = record(tmp_path, program, options=["--sample-rate", rate])
    truth, found = counted(done), finals(done.path)
    assert list(found) == ["native-bytes", "native-allocated-bytes"]
    assert_close(found["native-bytes"], truth["held"], 8 / rate, beside=10_000)
    assert_close(found["native-allocated-bytes"], truth["allocated"], 8 / rate, beside=10_000)
    assert "not OCaml: only malloc is sampled" in done.stderr

    # Each of the seven ways has a line, and a seventh of what `allocate` allocates.
    lines = by("line", done.path, "native-allocated-bytes", "--user-code", "--focus", "^allocate$")
    sizes = [size for size in lines.values() if size]
    assert len(sizes) == 7
    for size in sizes:
        assert_close(size, 4 * 40_000 * 64 * 25.5 / 7, 8 / rate, beside=50_000)


def test_libraries_are_named_even_at_the_address_of_an_unloaded_one(tmp_path):
    for name in "first", "second":
        shutil.copy(library(name), tmp_path)
    program = native("allocator1", "allocator.c", "-g")
    path = record(tmp_path, program, "./first.so", "./second.so", cwd=tmp_path).path
    for name in "first", "second":
        (tmp_path / f"{name}.so").unlink()
    rows = report("top", path, "--at", "end", "--focus", "^grab$")["rows"]
    found = {(row["function"], row["line"], row["self"]) for row in rows if row["self"]}
    assert found == {("first", 15, 10_000_000), ("second", 15, 10_000_000)}


def line_of(text):
    lines = (SOURCES / "growth.cpp").read_text().splitlines()
    return next(f"growth.cpp:{i}" for i, line in enumerate(lines, 1) if text in line)


def judge(folder, fault, *flags):
    program = native(f"growth{len(flags)}", "growth.cpp", *flags)
    return report("leaks", record(folder, program, fault, cwd=program.parent).path)


@pytest.mark.slow
@pytest.mark.parametrize("fault, text, size", [
    ("sessions", "void login", 60e6), ("rarely", "malloc(60000)", 36e6),
    ("doubling", "void note_times", 39e6), ("realloc", "void append", 45e6),
    ("vector", "void append", 49e6),
])
def test_a_native_leak_is_found_beside_a_cache_and_batches(fault, text, size, tmp_path):
    [suspect] = judge(tmp_path, fault, "-g")["suspects"]
    assert (suspect["name"], suspect["metric"]) == (line_of(text), "native-bytes")
    assert 0.7 * size < suspect["growth_bytes"] < 1.3 * size


@pytest.mark.slow
def test_without_lines_the_function_is_blamed(tmp_path):
    assert [suspect["name"] for suspect in judge(tmp_path, "rarely")["suspects"]] == \
        ["shop::scratch"]


@pytest.mark.slow
def test_a_cache_and_batches_are_no_leak(tmp_path):
    assert judge(tmp_path, "none", "-g")["suspects"] == []


@pytest.mark.slow
def test_growth_that_is_not_sampled_gets_no_all_clear(tmp_path):
    leaks = judge(tmp_path, "mmap", "-g")
    assert (leaks["verdict"], leaks["process"]["cause"]) == ("undecided", "unaccounted")
    assert 0.9 < leaks["process"]["parts"]["unaccounted"] / (30_000 * 4096) < 1.1


def test_the_peak_is_the_kernels_and_has_a_budget(tmp_path):
    done = record(tmp_path, native("process", "process.c", "-g"), "serve", input="100\n", status=5)
    peak = counters(done.path)["rss-peak-bytes"][-1]
    assert 100_000_000 < peak < 106_000_000
    assert report("check", done.path, "--max-rss", peak)["checks"][0]["value"] == peak
    failed = run("check", done.path, "--max-rss", "90MB", status=3).stdout
    assert failed.startswith("FAIL  --max-rss: rss-bytes at the peak: 10")
    assert "100 MB  native memory" in failed
    assert report("check", done.path, "--max-peak", "90MB", status=3)["checks"][0]["blame"]


def test_a_static_program_gets_its_size_alone(tmp_path):
    command = command_line(tmp_path, native("static", "process.c", "-static"), "serve")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        process.stdin.write("50\n")
        process.stdin.flush()
        assert [process.stdout.readline() for _ in range(2)][1] == "done\n"
        path = tmp_path / "run.profview"
        while not path.exists() or not path.stat().st_size or \
                finals(path)["resident-bytes"] < 50_000_000:
            assert process.poll() is None
        errors = process.communicate()[1]
    assert process.returncode == 5
    assert "no allocations are sampled" in errors
    assert report("leaks", path)["undecided"] == "only the size of the process was recorded"
    run("check", path, "--max-rss", "40MB", status=3)
    assert "use --max-rss" in run("check", path, "--max-peak", "40MB", status=1).stderr


def test_an_executables_own_allocator_is_told_of(tmp_path):
    program = native("sanitized", "process.c", "-fsanitize=address", "-static-libasan")
    done = record(tmp_path, program, "serve", input="", status=5,
                  env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "the executable has an allocator of its own" in done.stderr
    assert list(finals(done.path)) == ["resident-bytes"]


def test_an_allocator_in_a_library_is_sampled(tmp_path):
    program = native("with_asan", "process.c", "-fsanitize=address")
    done = record(tmp_path, program, "serve", input="20\n", status=5,
                  env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert by("function", done.path, "native-bytes")["serve"] == 20_000_000


def test_other_formats_have_no_resident_size():
    assert "use `profview record`" in refusal("check", "--max-rss", "1GB",
                                              SOURCES.parents[2] / "data/demo/leak.ctf")


def test_a_stripped_program_is_named_by_its_build_id(tmp_path):
    program = shutil.copy(native("with_id", "process.c", "-g", "-Wl,--build-id"), tmp_path)
    split_by_build_id(program, tmp_path)
    done = record(tmp_path, program, "serve", input="20\n", status=5, cwd=tmp_path)
    assert by("function", done.path, "native-bytes")["serve"] == 20_000_000
