"""The installed Python module."""

import pytest

from export.protobuf import track_events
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
    ("trace.end_slice(cpu, 1)", "pftrace_end: the track has no open slice"),
    ("trace.add_thread('x', cpu)", "pftrace_add_thread: the parent is not a process"),
    ("trace.update_counter(cpu, 1.5, 0)", "pftrace_count_double: the track is not a counter"),
    ("trace.begin_slice(cpu, 'x', 2**64 + 1)", "18446744073709551617 is out of range"),
    ("trace.serialize(); event.integer('x', 1)", "only the latest event can be annotated"),
    ("group = event.annotation('g'); event.bool('b', True); group.double('d', 1)",
     "the group was closed by an annotation outside it"),
    ("PerfettoTraceBuilder('x', path='/dev/full').close()", "No space left on device"),
    ("other = PerfettoTraceBuilder('x'); other.close(); other.add_thread('x')", "is closed"),
])
def test_a_fault_raises_and_leaves_the_trace_usable(statement, message, tmp_path):
    printed = python(START + f"""
event = trace.add_instant_event(cpu, "before", 0)
try:
    {statement}
except (TraceError, OverflowError, OSError) as error:
    print(error)
trace.add_instant_event(cpu, "after", 1)
trace.save(sys.argv[1])
""", tmp_path / "trace")
    assert message in printed
    assert track_events((tmp_path / "trace").read_bytes()) == [
        (0, "instant", "before"), (1, "instant", "after")]
