"""The installed library, from C and C++. tests/outside has Perfetto itself read its traces."""

import re
import subprocess

import pytest

from export.protobuf import track_events
from perfetto.installed import TOY_CPU, check, installed, plain_library, program, scenario

pytestmark = pytest.mark.smoke


def public_functions():
    return set(re.findall(r"\b(pftrace_\w+)\((?:struct|const|FILE|pftrace_)",
                          installed("pftrace.h").read_text()))


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_example_traces_its_calls(language, tmp_path):
    check([program(TOY_CPU, language), tmp_path / "toy"])
    events = track_events((tmp_path / "toy").read_bytes())
    assert [name for _, kind, name in events if kind == "begin"] == (
        ["main"] + ["sum", "send", "transmit"] * 3)
    assert events[-1] == (250 * (1 + 3 * 7 + 1), "end", "")


def test_it_exports_and_documents_just_what_its_header_declares():
    exported = check(["nm", "-D", "--defined-only", "-j", installed("libpftrace.so")]).split()
    assert set(exported) == public_functions()
    assert set(exported) <= set(re.findall(r"pftrace_\w+", installed("pftrace.3").read_text()))


def test_it_needs_only_the_c_library():
    needed = re.findall(r"NEEDED.*\[(.*)\]", check(["readelf", "-d", plain_library()]))
    assert [name for name in needed if not name.startswith(("libc.", "ld-"))] == []


def test_the_man_page_example_runs(tmp_path):
    source = tmp_path / "manual.c"
    source.write_text(installed("pftrace.3").read_text().split(".EX\n")[1].split(".EE")[0])
    subprocess.run([program(source)], cwd=tmp_path, check=True)
    assert track_events((tmp_path / "game.pftrace").read_bytes()) == [
        (1000, "begin", "draw"), (2500, "end", "")]


def test_interning_writes_a_name_once(tmp_path):
    check([program(TOY_CPU), tmp_path / "toy"])
    assert (tmp_path / "toy").read_bytes().count(b"transmit") == 1


def test_names_survive_a_full_table(tmp_path):
    assert scenario("many-strings", tmp_path / "trace") == []
    assert track_events((tmp_path / "trace").read_bytes()) == [
        (i, "instant", f"name {i}") for i in range(20000)]


def test_memory_stays_constant():
    early_kb, late_kb = map(int, scenario("long-run", "/dev/null"))
    assert late_kb - early_kb < 1000


def test_each_misuse_is_named_and_writes_nothing(tmp_path):
    assert scenario("misuse", tmp_path / "trace") == [
        "0 pftrace_add_process: the name is NULL",
        "0 pftrace_add_thread: the parent is not a process",
        "0 pftrace_add_counter: the parent is not a process or a thread",
        "1 pftrace_begin: the track is not a process or a thread",
        "1 pftrace_count: the track is not a counter",
        "1 pftrace_instant: the track is not a process or a thread",
        "0 pftrace_add_stack: the stack is empty, or has an unknown frame",
        "1 pftrace_sample: the stack is unknown",
        "1 pftrace_heap: the track is not a process",
        "1 the trace is NULL",
        "1 pftrace_end: the track has no open slice",
        "1 pftrace_arg_close: no dictionary or array is open",
        "1 pftrace_arg_int: the key is NULL",
        "1 pftrace_arg_string: the value is NULL",
        "1 pftrace_arg_int: an item of an array has a key",
        "1 pftrace_flow: a dictionary or an array is still open",
        "0 -",
        "1 pftrace_arg_array: it is nested deeper than PFTRACE_NESTING_LIMIT",
        "1 pftrace_begin: the slice begins before the one that it is in",
        "1 pftrace_arg_int: it does not follow a begin, an end or an instant",
        "1 pftrace_instant: the time is negative",
        "1 pftrace_end: the slice ends before it begins",
        "pftrace_begin: the name is NULL",  # the first of two, as the flush reports it
    ]
    assert track_events((tmp_path / "trace").read_bytes()) == [
        (10, "begin", "kept"), (20, "end", "")]


def test_a_full_disk_is_reported():
    assert scenario("stacks", "/dev/full") == ["cannot write the trace: No space left on device"]
    small = subprocess.run([program(TOY_CPU), "/dev/full"], capture_output=True, text=True)
    assert small.returncode == 1 and "No space left" in small.stderr


def test_a_callback_that_fails_is_not_called_again():
    assert scenario("failing-callback", "/dev/null") == [
        "2 cannot write the trace: Broken pipe", "2 after 2 writes"]


def test_each_misuse_of_a_frame_timeline_is_named(tmp_path):
    assert scenario("misuse-timelines", tmp_path / "trace") == [
        "1 pftrace_timeline_start: the timeline is unknown",
        "1 pftrace_timeline_start: the frame is NULL",
        "1 pftrace_timeline_start: the time is negative",
        "1 pftrace_timeline_detail: it does not follow the start of an actual frame",
        "1 pftrace_timeline_detail: the detail is unknown",
        "1 pftrace_timeline_detail: this kind of frame has no such detail",
        "1 pftrace_timeline_detail: the value is not a whole number",
        "1 pftrace_timeline_detail: the value is not a whole number",
        "0 -"]
