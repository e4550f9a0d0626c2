"""What Perfetto's trace processor reads from the library's traces."""

import pytest

from outside.validators import trace_rows
from perfetto.installed import TOY_CPU, check, program, python, scenario

pytestmark = pytest.mark.perfetto

SLICES = """select process.name, thread.name, slice.name, ts, dur, depth from slice
    join thread_track on track_id = thread_track.id join thread using (utid)
    join process using (upid) order by ts, depth"""
ARGS = """select slice.name, key, value_type, coalesce(int_value, real_value, string_value)
    from slice join args using (arg_set_id) order by slice.id, args.id"""
FLOWS = """select source.name, target.name from flow join slice source on source.id = slice_out
    join slice target on target.id = slice_in order by source.ts"""
COUNTERS = """select name, unit, ts, value from counter
    join counter_track on track_id = counter_track.id order by ts"""


@pytest.mark.parametrize("name", ["features", "inline-features"])
def test_every_kind_of_track_event_and_annotation(name, tmp_path):
    assert scenario(name, tmp_path / "trace") == []
    slices, args, flows, counters, ids = trace_rows(
        tmp_path / "trace", SLICES, ARGS, FLOWS, COUNTERS,
        "select pid, tid from thread join process using (upid) where thread.name = 'cpu'")
    assert slices == [
        ("machine", "cpu", "outer", 100, 200, 0), ("machine", "cpu", "inner", 100, 100, 1),
        ("other", "device", "step", 400, 0, 0), ("machine", "cpu", "last", 500, 0, 0),
        ("other", "device", "unfinished", 600, -1, 0)]
    assert sorted(args) == sorted([
        ("outer", "debug.bool", "bool", 1),
        ("outer", "debug.int", "int", -2**63),
        ("outer", "debug.uint", "uint", 2**63 - 1),
        ("outer", "debug.double", "real", -2.5),
        ("outer", "debug.string", "string", "outer"),
        ("outer", "debug.pointer", "pointer", 0xc0de),
        ("outer", "debug.dict.long", "string", "x" * 20000),
        ("outer", "debug.dict.array[0]", "int", 7),
        ("outer", "debug.dict.array[1].deep", "string", "café"),
        ("outer", "debug.dict.unclosed", "int", 1),
        ("inner", "debug.result", "int", 3)])
    assert flows == [("inner", "step"), ("step", "last")]
    assert counters == [("global", None, 50, 9), ("ram", "bytes", 100, -5),
                        ("ram", "bytes", 200, 0.25)]
    assert ids == [(40, 41)]


def test_strings_survive_a_full_table(tmp_path):
    assert scenario("many-strings", tmp_path / "trace") == []
    assert trace_rows(tmp_path / "trace", """select count(*) from slice where
        name = 'name ' || ts and extract_arg(arg_set_id, 'debug.same') = name""") == [[(20000,)]]


def test_heap_snapshots_and_samples(tmp_path):
    assert scenario("stacks", tmp_path / "trace") == []
    heap, samples = trace_rows(
        tmp_path / "trace",
        "select ts, sum(size), sum(count) from heap_profile_allocation group by ts",
        """select ts, cpu, thread.name, frame.name, depth from perf_sample join thread using (utid)
        join stack_profile_callsite site on site.id = callsite_id
        join stack_profile_frame frame on frame.id = frame_id""")
    assert heap == [(1000, 9000 * 90, 9000), (2000, 50 - 90, 0)]
    assert samples == [(3000, 1, "cpu", "leaf", 1)]


def test_the_example(tmp_path):
    check([program(TOY_CPU), tmp_path / "toy"])
    slices, flows, counters = trace_rows(tmp_path / "toy", SLICES, FLOWS, COUNTERS)
    assert [row[1:] for row in slices[:5]] == [
        ("CPU", "main", 0, 5750, 0), ("CPU", "sum", 500, 1250, 1), ("CPU", "send", 1000, 500, 2),
        ("CPU", "out", 1250, 0, 3), ("Serial port", "transmit", 1500, 1000, 0)]
    assert flows == [("out", "transmit")] * 3
    assert [value for *_, value in counters] == [3, 5, 6]


def test_the_python_module(tmp_path):
    python("""
trace = PerfettoTraceBuilder("machine")
cpu, disk = trace.add_thread("cpu"), trace.add_thread("disk", trace.add_process("drive"))
call = trace.begin_slice(cpu, "call", 10)
with call.annotation("registers") as registers:
    registers.integer("a", -1).pointer("hl", 0x8000).bool("carry", True)
call.add_annotations({"Return_Address": 0x100, "size": 2, "load": 0.5, "path": None,
                      "stack": [1, {"pc": 2}]})
trace.add_flow(cpu, "ask", 20, 7)
trace.add_flow(disk, "answer", 30, 7, terminating=True).string("state", "ready")
trace.end_slice(cpu, 40)
speed = trace.add_counter_track("speed", "rpm")
trace.update_counter(speed, 300, 10)
trace.update_counter(speed, 299.5, 20)
trace.save(sys.argv[1])
""", tmp_path / "trace")
    slices, args, flows, counters = trace_rows(tmp_path / "trace", SLICES, ARGS, FLOWS, COUNTERS)
    assert slices == [("machine", "cpu", "call", 10, 30, 0), ("machine", "cpu", "ask", 20, 0, 1),
                      ("drive", "disk", "answer", 30, 0, 0)]
    assert {key.removeprefix("debug."): (kind, value) for _, key, kind, value in args} == {
        "registers.a": ("int", -1), "registers.hl": ("pointer", 0x8000),
        "registers.carry": ("bool", 1), "Return_Address": ("pointer", 0x100), "size": ("int", 2),
        "load": ("real", 0.5), "path": ("string", "None"), "stack[0]": ("int", 1),
        "stack[1].pc": ("pointer", 2), "state": ("string", "ready")}
    assert flows == [("ask", "answer")]
    assert [(name, value) for name, _, _, value in counters] == [
        ("speed (rpm)", 300), ("speed (rpm)", 299.5)]


def test_a_trace_that_starts_inside_a_call_and_is_annotated_late(tmp_path):
    python("""
trace = PerfettoTraceBuilder("machine")
cpu = trace.add_thread("cpu")
trace.end_slice(cpu, 5)
call = trace.begin_slice(cpu, "call", 10)
registers = call.annotation("registers").integer("a", 1)
trace.add_instant_event(cpu, "step", 20)
trace.end_slice(cpu, 30)
trace.end_slice(cpu, 40)
call.add_annotations(data={"result": "ok"})
registers.pointer(name="hl", value=2)
trace.save(sys.argv[1])
""", tmp_path / "trace")
    slices, args = trace_rows(tmp_path / "trace", SLICES, ARGS)
    assert slices == [("machine", "cpu", "call", 10, 20, 0), ("machine", "cpu", "step", 20, 0, 1)]
    assert sorted(args) == [("call", "debug.registers.a", "int", 1),
                            ("call", "debug.registers.hl", "pointer", 2),
                            ("call", "debug.result", "string", "ok")]


def test_frame_timelines(tmp_path):
    python("""
trace = PerfettoTraceBuilder("machine")
surface = dict(token=7, display_frame_token=8, layer_name="sprites")
trace.add_frame_timeline_expected_surface_start(100, cookie=1, **surface)
trace.add_frame_timeline_actual_surface_start(110, cookie=2, **surface, present_type=2,
    on_time_finish=False, jank_type=64, prediction_type=1, is_buffer=None)
trace.add_frame_timeline_expected_display_start(200, cookie=3, token=8)
trace.add_frame_timeline_actual_display_start(220, cookie=4, token=8, present_type=1,
    on_time_finish=True, jank_type=1, prediction_type=1)
for cookie, time in (1, 150), (2, 190), (3, 250), (4, 260):
    trace.end_frame_timeline(time, cookie)
trace.save(sys.argv[1])
""", tmp_path / "trace")
    expected, actual = trace_rows(
        tmp_path / "trace",
        """select process.name, ts, dur, display_frame_token, layer_name
        from expected_frame_timeline_slice join process using (upid) order by ts""",
        """select process.name, ts, dur, layer_name, present_type, on_time_finish, jank_type
        from actual_frame_timeline_slice join process using (upid) order by ts""")
    assert expected == [("machine", 100, 50, 8, "sprites"), ("machine", 200, 50, 8, None)]
    assert actual == [("machine", 110, 80, "sprites", "Late Present", 0, "App Deadline Missed"),
                      ("machine", 220, 40, None, "On-time Present", 1, "None")]
