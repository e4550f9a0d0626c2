"""The benchmark runs, at a size too small to mean anything, and prints the figure of each goal."""

import re
import shutil
import subprocess
import sys

import pytest

from harness import BUILD, ROOT


@pytest.mark.slow
def test_each_goal_is_judged():
    sections = ["spacetime", "spacetime-queries", "memtrace", "memtrace-queries", "growth", "huge"]
    options = ["--runs=1", "--scale=0.001", f"--peer=hotspots={shutil.which('md5sum')}"]
    done = subprocess.run([sys.executable, "-B", ROOT / "bench/run.py", "--build", BUILD, *options,
                           *sections], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    goals = re.findall(r"(?:met|MISSED) <= (\S+)", done.stdout)
    assert " ".join(goals) == "0.8 350 12 0.06 0.02 7 0.02 1.3 1.3 1.3 1.05 1.3 1,500"
    assert "hotspots: wall time" in done.stdout
