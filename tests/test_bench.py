"""The benchmark runs, at a size too small to mean anything, and prints the figure of each goal."""

import re
import shutil
import subprocess
import sys

import pytest

from harness import BUILD, ROOT


def run_bench(*arguments):
    command = [sys.executable, "-B", ROOT / "bench/run.py", "--build", BUILD, "--runs=1",
               "--scale=0.001", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def goals(output):
    return re.findall(r"(?:met|MISSED) <= (\S+)", output)


@pytest.mark.slow
def test_each_goal_is_judged():
    sections = ["spacetime", "spacetime-queries", "memtrace", "memtrace-queries", "growth", "huge"]
    output = run_bench(f"--peer=hotspots={shutil.which('md5sum')}", *sections)
    assert " ".join(goals(output)) == "0.8 350 12 0.06 0.02 7 0.02 1.3 1.3 1.3 1.05 1.3 1,500"
    assert "hotspots: wall time" in output


@pytest.mark.slow
def test_each_goal_of_a_long_trace_is_judged():
    steady = ["4", "300", "0.25", "1", "50"] + ["300"] * 11
    ten_times = ["1.3", "1.5"] * 6 + ["50"]
    load = ["300"]
    assert goals(run_bench("steady", "steady-long", "load")) == steady + ten_times + load


@pytest.mark.slow
def test_each_goal_of_the_recorder_is_judged():
    assert goals(run_bench("record")) == ["1.03", "1.2"]
