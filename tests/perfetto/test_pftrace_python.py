"""The installed Python module."""

import re
import struct

import pytest

from export.protobuf import fields, track_events
from harness import ROOT
from perfetto.installed import python

pytestmark = pytest.mark.smoke

START = """
trace = PerfettoTraceBuilder("machine")
cpu = trace.add_thread("cpu")
"""


def test_a_trace_can_grow_after_it_was_saved(tmp_path):
    python(START + """
trace.begin_slice(cpu, "a\\0b", 1)
trace.save(sys.argv[1])
trace.end_slice(cpu, 2)
open(sys.argv[2], "wb").write(trace.serialize())
""", tmp_path / "early", tmp_path / "late")
    assert track_events((tmp_path / "early").read_bytes()) == [(1, "begin", r"a\x00b")]
    assert track_events((tmp_path / "late").read_bytes())[1:] == [(2, "end", "")]


@pytest.mark.parametrize("encoding, copies", [("interned", 1), ("inline", 20000)])
def test_a_path_streams_the_trace(encoding, copies, tmp_path):
    size_before_closing = python("""
import os
with PerfettoTraceBuilder("machine", sys.argv[2], path=sys.argv[1]) as trace:
    for time in range(20000):
        trace.add_instant_event(trace.process_uuid, "tick", time)
    print(os.path.getsize(sys.argv[1]))
""", tmp_path / "trace", encoding)
    data = (tmp_path / "trace").read_bytes()
    assert len(data) - 80000 < int(size_before_closing) < len(data)
    assert len(track_events(data)) == 20000
    assert data.count(b"tick") == copies


def test_tracks_can_be_looked_up():
    assert python(START + """
ram = trace.add_counter_track("ram", "bytes")
print([uuid for uuid, _ in trace.get_all_tracks()],
      trace.get_track_info(ram), trace.get_track_info(9))
""") == "[1, 2, 3] {'type': 'counter', 'name': 'ram', 'unit': 'bytes', 'parent': 1} {}\n"


@pytest.mark.parametrize("statement, message", [
    ("trace.add_thread('x', cpu)", "pftrace_add_thread: the parent is not a process"),
    ("trace.update_counter(cpu, 1.5, 0)", "pftrace_count_double: the track is not a counter"),
    ("trace.begin_slice(cpu, 'x', 2**64 + 1)", "18446744073709551617 is out of range"),
    ("trace.serialize(); event.integer(None, 1)", "the annotation has no key"),
    ("trace.end_frame_timeline(-1, 1)", "pftrace_timeline_end: the time is negative"),
    ("trace.add_frame_timeline_actual_display_start(0, cookie=1, token=1, is_buffer=True)",
     "unexpected keyword argument 'is_buffer'"),
    ("event.integer('x', 1, name='y')", "multiple values"),
    ("other = PerfettoTraceBuilder('x', path='/dev/null'); first = other.begin_slice(1, 'a', 0);"
     "other.end_slice(1, 1); first.bool('b', True)", "only the latest event can be annotated"),
    ("other = PerfettoTraceBuilder('x', path='/dev/null'); first = other.begin_slice(1, 'a', 0);"
     "group = first.annotation('g'); first.bool('b', True); group.double('d', 1)",
     "the group was closed by an annotation outside it"),
    ("PerfettoTraceBuilder('x', path='/dev/full').close()", "No space left on device"),
    ("other = PerfettoTraceBuilder('x'); other.close(); other.add_thread('x')", "is closed"),
])
def test_a_fault_raises_and_leaves_the_trace_usable(statement, message, tmp_path):
    printed = python(START + f"""
event = trace.add_instant_event(cpu, "before", 0)
try:
    {statement}
except (TraceError, OverflowError, OSError, TypeError) as error:
    print(error)
trace.add_instant_event(cpu, "after", 1)
trace.save(sys.argv[1])
""", tmp_path / "trace")
    assert message in printed
    assert track_events((tmp_path / "trace").read_bytes()) == [
        (0, "instant", "before"), (1, "instant", "after")]


def packets(path):
    return [fields(packet) for packet in fields(path.read_bytes())[1]]


def annotations(message, field=4):
    """Of an event in a trace without interning. A group is a dictionary, and a value has the number
    of its field."""
    found = {}
    for index, item in enumerate(map(fields, message[field])):
        key = item.pop(10, [None])[0]
        [number] = item or [11]
        value = annotations(item, number) if number in (11, 12) else (number, item[number][0])
        found[key.decode() if key else index] = value
    return found


def events(path):
    return [fields(packet[11][0]) for packet in packets(path) if packet[11]]


def test_the_names_of_retrobus_perfetto(tmp_path):
    python("""
from retrobus_perfetto import DebugAnnotationBuilder, PerfettoTraceBuilder, TrackEventWrapper
trace = PerfettoTraceBuilder(process_name="machine", encoding="inline")
cpu = trace.add_thread(thread_name="cpu", process_uuid=trace.process_uuid)
event = trace.begin_slice(track_uuid=cpu, name="call", timestamp=1)
event.add_annotations(data={"a": 1})
event.add_annotations(annotations={"b": 2})
with event.annotation(name="g") as group:
    group.integer(name="i", value=-3)
    group.pointer(name="p", value=4)
    group.bool(name="t", value=True)
    group.double(name="d", value=2)
    group.string(name="s", value="x")
    group.auto(name="to_addr", value=5)
    group.integer(key="k", value=6)
assert isinstance(event, TrackEventWrapper) and isinstance(group, DebugAnnotationBuilder)
assert (trace.last_track_uuid, trace.track_metadata[cpu]["name"]) == (2, "cpu")
trace.save(filename=sys.argv[1])
""", tmp_path / "trace")
    assert annotations(events(tmp_path / "trace")[0]) == {"a": (4, 1), "b": (4, 2), "g": {
        "i": (4, -3), "p": (7, 4), "t": (2, 1), "d": (5, struct.pack("<d", 2)), "s": (6, b"x"),
        "to_addr": (7, 5), "k": (4, 6)}}


def test_slices_are_written_however_they_nest(tmp_path):
    python(START + """
trace.end_slice(cpu, 1)
trace.begin_slice(cpu, "inner", 5)
trace.begin_slice(cpu, "outer", 3)
trace.end_slice(cpu, 2)
trace.save(sys.argv[1])
""", tmp_path / "trace")
    assert track_events((tmp_path / "trace").read_bytes()) == [
        (1, "end", ""), (5, "begin", "inner"), (3, "begin", "outer"), (2, "end", "")]


def test_earlier_events_and_groups_can_be_annotated(tmp_path):
    python("""
trace = PerfettoTraceBuilder("machine", "inline")
cpu = trace.add_thread("cpu")
call = trace.begin_slice(cpu, "call", 1).integer("first", 1)
before, after = call.annotation("before"), call.annotation("after")
before.integer("a", -1)
after.pointer("a", 2**64 - 1)
call.integer("last", 2)
for time in range(2, 10000):
    step = trace.add_flow(cpu, "step", time, 7)
trace.update_counter(trace.add_counter_track("load"), 0.5, 1)
trace.serialize()
step.bool("final", True)
call.annotation("result").add_annotations({"text": "x" * 300, "list": [0.5, {"big": 2**63}]})
before.integer("b", 3)
trace.save(sys.argv[1])
""", tmp_path / "trace")
    call, *steps, last_step, _count = events(tmp_path / "trace")
    assert annotations(call) == {
        "first": (4, 1), "before": {"a": (4, -1), "b": (4, 3)}, "after": {"a": (7, -1)},
        "last": (4, 2), "result": {"text": (6, b"x" * 300), "list": {
            0: (5, struct.pack("<d", 0.5)), 1: {"big": (3, -2**63)}}}}
    assert [annotations(step) for step in steps] == [{}] * 9997
    assert annotations(last_step) == {"final": (2, 1)}


def test_threads_can_share_a_builder(tmp_path):
    python("""
import threading
sys.setswitchinterval(1e-5)
trace = PerfettoTraceBuilder("machine", "inline")
def work(number):
    track = trace.add_thread("worker")
    for time in range(2000):
        trace.add_instant_event(track, str(number), time).integer("by", number)
threads = [threading.Thread(target=work, args=[number]) for number in range(3)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
trace.save(sys.argv[1])
""", tmp_path / "trace")
    found = events(tmp_path / "trace")
    assert len(found) == 6000
    assert all(annotations(event) == {"by": (4, int(event[23][0]))} for event in found)


# The numbers of the fields in Perfetto's schema. The value of each is its number.
DISPLAY = dict(
    cookie=1, token=2, pid=3, present_type=4, on_time_finish=5, gpu_composition=6, jank_type=7,
    prediction_type=8, jank_severity_type=9, present_delay_millis=10.0, jank_severity_score=11.0,
    jank_type_experimental=12, present_type_experimental=13, jank_debug_metadata=14.0,
    latched_unsignaled_count=15, addressable_unsignaled_latch_count=16)
SURFACE = dict(
    cookie=1, token=2, display_frame_token=3, pid=4, layer_name="5", present_type=6,
    on_time_finish=7, gpu_composition=8, jank_type=9, prediction_type=10, is_buffer=11,
    jank_severity_type=12, present_delay_millis=13.0, vsync_resynced_jitter_millis=14.0,
    jank_severity_score=15.0, jank_type_experimental=16, present_type_experimental=17,
    jank_debug_metadata=18.0, latched_fence_state=19, animation_time_millis=20.0)


@pytest.mark.parametrize("method, field, keywords", [
    ("add_frame_timeline_expected_display_start", 1, dict(list(DISPLAY.items())[:3])),
    ("add_frame_timeline_actual_display_start", 2, DISPLAY),
    ("add_frame_timeline_expected_surface_start", 3, dict(list(SURFACE.items())[:5])),
    ("add_frame_timeline_actual_surface_start", 4, SURFACE),
    ("end_frame_timeline", 5, {"cookie": 1}),
])
def test_each_field_of_a_frame_timeline(method, field, keywords, tmp_path):
    python(START + f"trace.{method}(9, **{keywords}); trace.save(sys.argv[1])", tmp_path / "trace")
    packet = packets(tmp_path / "trace")[-1]
    encode = {int: int, str: str.encode, float: lambda value: struct.pack("<f", value)}
    assert packet[8] == [9]
    assert fields(fields(packet[76][0])[field][0]) == {
        int(value): [encode[type(value)](value)] for value in keywords.values()}


@pytest.mark.parametrize("example", re.findall(
    r"^```python\n(.*?)^```", (ROOT / "docs/perfetto.md").read_text(), re.M | re.S), ids=len)
def test_the_examples_of_the_manual_run(example, tmp_path):
    python("import os; os.chdir(sys.argv[1])\n" + example, tmp_path)
    assert any(packet[11] or packet[76] for packet in packets(tmp_path / "game.pftrace"))
