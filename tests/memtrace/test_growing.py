"""A trace that its program is still writing."""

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
