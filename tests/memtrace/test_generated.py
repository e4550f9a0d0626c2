"""A trace from the benchmark's generator reads back as it was generated."""

import json
import subprocess

from harness import BUILD, report
from memtrace.expected import exported


def generate(path, seed):
    done = subprocess.run([BUILD / "bench/generate_memtrace", "--allocations=3000",
                           f"--seed={seed}", path], capture_output=True, check=True)
    return json.loads(done.stdout)


def test_it_reads_back(tmp_path):
    made = generate(tmp_path / "trace", seed=7)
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


def test_the_seed_decides_the_bytes(tmp_path):
    contents = []
    for seed in 1, 1, 2:
        generate(tmp_path / "trace", seed)
        contents.append((tmp_path / "trace").read_bytes())
    assert contents[0] == contents[1] != contents[2]
