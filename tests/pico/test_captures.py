"""Reading captures of the RP2040 probe."""

import collections
import struct

import pytest

from harness import corpus, refusal, report, run

ELFS = ["-e", corpus("pico/demo.elf"), "-e", corpus("pico/rom.elf")]


def folded(path, *options, **more):
    text = run("export", path, "--format", "folded", "-o", "-", *options, **more).stdout
    return sorted(text.splitlines())


def expected(name):
    return sorted(corpus(f"pico/{name}.folded").read_text().splitlines())


def decoded():
    lines = corpus("pico/two-core.samples.tsv").read_text().splitlines()[1:]
    return [(int(core), int(elapsed), [int(word, 16) for word in words.split()])
            for core, _, elapsed, words in (line.split("\t") for line in lines)]


@pytest.mark.parametrize("name", ["two-core", "probe-walk", "damaged"])
def test_stacks_by_symbol(name):
    assert folded(corpus(f"pico/{name}.bin"), *ELFS, "--by", "symbol") == expected(name)


def test_inlined_functions():
    assert folded(corpus("pico/two-core.bin"), *ELFS, "--by", "function") == \
        expected("two-core.inline")


def test_addresses_without_an_executable():
    counts = collections.Counter(
        ";".join([f"core{core}", *(f"0x{word & ~1:08x}" for word in reversed(words))])
        for core, _, words in decoded())
    assert folded(corpus("pico/two-core.bin"), "--by", "site") == \
        sorted(f"{stack} {count}" for stack, count in counts.items())


def test_from_a_pipe_and_a_cache(tmp_path):
    data = corpus("pico/two-core.bin").read_bytes()
    run("process", "-", "-o", tmp_path / "capture.p", stdin=data)
    assert folded(tmp_path / "capture.p", *ELFS, "--by", "symbol") == expected("two-core")


def test_time_goes_on_past_the_wrap():
    capture = corpus("pico/two-core.bin")
    info = report("info", capture, *ELFS)
    assert (info["format"], info["time_unit"], info["complete"]) == ("pico", "seconds", True)
    assert [metric["name"] for metric in info["metrics"]] == ["samples"]
    assert info["times"][-1] == 21.008869 and info["warnings"] == []
    for index in (0, 761, 762, 1500):
        assert report("top", capture, "--at", decoded()[index][1] / 1e6)["total"] == index + 1


def test_lost_bytes_are_counted():
    info = report("info", corpus("pico/damaged.bin"))
    assert not info["complete"] and info["totals"]["samples"][-1] == 392
    assert "skipped 68 bytes in 4 places" in info["warnings"][0]


def test_after_other_text():
    data = b"pico-debug> ready\r\n" * 5000 + corpus("pico/two-core.bin").read_bytes()
    assert folded("-", *ELFS, "--by", "symbol", stdin=data) == expected("two-core")


def test_a_time_that_looks_like_a_header():
    records = [struct.pack("<5I", 0xB0000003, 0xB0000001, 0x100, 0x201, 0x301)] * 3
    assert folded("-", "--by", "site", stdin=b"".join(records)[4:]) == \
        ["core0;0x00000300;0x00000200;0x00000100 2"]


def test_every_prefix_of_the_first_records():
    data = corpus("pico/two-core.bin").read_bytes()
    first, second = (8 + 4 * len(words) for _, _, words in decoded()[:2])
    for size in range(1, first):
        assert "no whole sample" in refusal("top", "-", "--input-format", "pico", stdin=data[:size])
    for size in range(first, first + second + 4):
        assert report("top", "-", stdin=data[:size])["total"] == 1 + (size >= first + second)
