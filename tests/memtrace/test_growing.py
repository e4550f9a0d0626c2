"""A trace that its program is still writing."""

import pytest

from core.samples import answers
from harness import corpus, report, serving
from memtrace.decoder import decode

WHOLE = corpus("memtrace/leak.ctf")


def allocations(info):
    return info["properties"]["alloc_events"]


def test_a_command_does_not_answer_from_the_cache_of_a_shorter_file(tmp_path):
    trace, content = tmp_path / "trace", WHOLE.read_bytes()
    counts = []
    for start in range(0, len(content), 70_000):
        with trace.open("ab") as file:
            file.write(content[start:start + 70_000])
        counts.append(allocations(report("info", trace)))
    assert 0 < counts[0] < counts[1] < counts[2] == len(decode(WHOLE).blocks)


@pytest.mark.usefixtures("chunk_sizes")
@pytest.mark.parametrize("name", ["leak", "domains"])
def test_reading_in_pieces_gives_the_same_as_reading_at_once(tmp_path, name):
    """The pieces end anywhere, mostly inside a packet."""
    trace, content = tmp_path / "trace", corpus(f"memtrace/{name}.ctf").read_bytes()
    ends = [len(content) * percent // 100 for percent in (20, 21, 47, 80, 100)]
    trace.write_bytes(content[:ends[0]])
    with serving(trace, "--no-cache") as following:
        for start, end in zip(ends, ends[1:]):
            with trace.open("ab") as file:
                file.write(content[start:end])
            following.api("reload")
            with serving(trace, "--no-cache") as fresh:
                assert answers(following) == answers(fresh)
                old = {"lifetime": "10ms..", "metric": "promoted-bytes", "limit": 0}
                assert following.api("top", **old) == fresh.api("top", **old)
        assert allocations(following.api("info")) == len(decode(trace).blocks)


def test_the_server_notices_and_loads_the_rest(tmp_path):
    trace, content = tmp_path / "trace", WHOLE.read_bytes()
    trace.write_bytes(content[:100_000])
    with serving(trace) as server:
        before = server.api("info")
        assert not before["complete"] and not server.api("status")["grown"]
        with trace.open("ab") as file:
            file.write(content[100_000:])
        assert server.api("status")["grown"]
        assert server.api("info") == before
        assert not server.api("reload")["grown"]
        after = server.api("info")
    assert (after["complete"], after["warnings"]) == (True, [])
    assert allocations(before) < allocations(after) == len(decode(WHOLE).blocks)
