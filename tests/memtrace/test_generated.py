"""A trace from the benchmark's generator reads back as it was generated."""

import json
import resource
import subprocess

import pytest

from harness import BUILD, report, run
from memtrace.expected import exported


def generate(path, **settings):
    options = [f"--{name}={value}" for name, value in settings.items()]
    done = subprocess.run([BUILD / "bench/generate_memtrace", *options, path],
                          capture_output=True, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("steady, allocations", [(0, 3000), (1, 300_000)])
def test_it_reads_back(tmp_path, steady, allocations):
    made = generate(tmp_path / "trace", seed=7, steady=steady, allocations=allocations)
    sample = round(8 / made["sample_rate"])
    info = report("info", tmp_path / "trace")
    assert info["warnings"] == []
    for key in "alloc_events", "promote_events", "collect_events":
        assert info["properties"][key] == made[key]
    assert info["times"][-1] == made["duration_us"] / 1e6
    assert info["totals"]["allocated-bytes"][-1] == made["total_samples"] * sample
    assert info["totals"]["live-bytes"][-1] == made["live_samples_at_end"] * sample

    lines = exported(tmp_path / "trace", "--metric", "allocated-bytes", "--by", "line",
                     label=lambda frame: int(frame.rpartition(":")[2]))
    assert sum(sum(stack) * value for stack, value in lines.items()) == made["line_sum"] * sample


def test_a_steady_trace_is_steady(tmp_path):
    generate(tmp_path / "trace", steady=1, allocations=400_000)
    (counts,) = report("sql", tmp_path / "trace", """
        SELECT count(DISTINCT stack) AS stacks, sum(collected IS NULL) AS at_the_end,
               sum(allocated < duration / 2 AND ifnull(collected, duration) > duration / 2)
                   AS halfway
        FROM blocks, profile""")
    assert counts == pytest.approx({"stacks": 2000, "at_the_end": 20_000, "halfway": 20_000}, 0.1)


@pytest.mark.unsanitized
def test_a_long_trace_fits_in_less_memory_than_its_blocks(tmp_path):
    """3 million blocks would not fit at 32 bytes each."""
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (90_000_000, 90_000_000))

    bounded = {"preexec_fn": limit, "env": {"PROFVIEW_THREADS": "1"}}
    made = generate(tmp_path / "trace", steady=1, allocations=3_000_000)
    live = made["live_samples_at_end"] * round(8 / made["sample_rate"])
    run("process", tmp_path / "trace", **bounded)
    cache = tmp_path / "trace.p"
    assert report("top", cache, "--at", "end", "--size", "0..", **bounded)["total"] == live
    assert report("leaks", cache, **bounded)["verdict"] == "clean"
    for format in "pprof", "perfetto", "folded", "csv", "html", "svg":
        assert run("export", cache, "-f", format, "-o", "-", binary=True, **bounded).stdout


def test_the_seed_decides_the_bytes(tmp_path):
    contents = []
    for seed in 1, 1, 2:
        generate(tmp_path / "trace", seed=seed, allocations=3000)
        contents.append((tmp_path / "trace").read_bytes())
    assert contents[0] == contents[1] != contents[2]
