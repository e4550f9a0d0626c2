"""Each limit is refused by name, under a cap on memory and on processor time."""

import gzip
import resource

import pytest

from core.samples import sample
from harness import corpus, refusal, report
from memtrace import writer
from spacetime import made

pytestmark = pytest.mark.unsanitized


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def refused(*arguments, **options):
    return refusal(*arguments, preexec_fn=capped, **options)


def test_a_line_of_text():
    start = sample("mame").read_bytes()[:5000]
    endless = gzip.compress(start) + gzip.compress(b"x" * (1 << 24)) * 200
    assert "limit of 1 MiB for a line" in refused("info", "-", stdin=endless)


def test_a_name():
    record = b'\\STATS\\{"name": "%s", "start": 1, "stop": 2}\\STATE\\\n'
    assert report("top", "-", stdin=record % (b"n" * 65536))["total"] == 1
    assert "limit of 64 KiB for a name" in refused("info", "-", stdin=record % (b"n" * 65537))


def test_frames_in_a_stack():
    """Each record lies around all those before it."""
    records = b"".join(b'{"name":"f","start":%d,"stop":%d}\n' % (2_000_000 - i, 2_000_000 + i)
                       for i in range(1_000_001))
    assert "1,000,000 frames" in refused("info", "-", stdin=records)


@pytest.mark.parametrize("start", [
    made.magic() + made.marshal(0) + b"\x84\x95\xa6\xbf" + bytes(4) + b"\x7f\xff" * 12,
    made.magic() + made.marshal(0) + b"\x84\x95\xa6\xbe" + b"\xff" * 16,
    writer.info(1.0)[:4] + b"\xf8\xff\xff\xff" + writer.info(1.0)[8:],
])
def test_a_few_bytes_that_claim_a_huge_size(start):
    assert "memory" not in refused("top", "-", stdin=start + bytes(100))


@pytest.mark.parametrize("pattern", [
    "((a{1000}){1000}){1000}", "a{1,32768}", "a" + "+" * 60, r"(a*)*\1b", "(.*)(.*)(.*)\\1\\2\\3x",
    "(" * 5000 + ")" * 5000, "(a|){20000}", "x" * 60000,
])
def test_a_pattern_that_would_take_for_ever(pattern):
    assert "limit on a pattern's cost" in \
        refused("top", corpus("memtrace/leak.ctf"), "--focus", pattern, status=2)


@pytest.mark.parametrize("pattern", [
    "|".join(f"^Module{i}\\.f$" for i in range(60)) + "|Leak", "^(Std)?[[:upper:]][]a-z(]*.*$",
    "(a|e|k){1,20}", ".*.*.*.*a", "a{1,32767}", "(^|$)" * 40, r"\b" * 80, "(a|){200}", "L.*?k",
])
def test_ordinary_patterns_pass(pattern):
    leak = corpus("memtrace/leak.ctf")
    assert report("top", leak, "--focus", pattern)["total"] == report("top", leak)["total"]


@pytest.mark.parametrize("pattern", ["(a+)+[b-z]", "a.*a.{1900}[b-z]"])
def test_a_pattern_that_is_slow_on_long_names(pattern):
    """One name alone would take longer than the cap."""
    def capped_near_the_limit():
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    records = b"".join(b'{"name":"%s%d","start":1,"stop":2}\n' % (b"a" * 65000, i)
                       for i in range(50))
    assert "past the limit of 3 s" in refusal("top", "-", "--focus", pattern, stdin=records,
                                              status=2, preexec_fn=capped_near_the_limit)
