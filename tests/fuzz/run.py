"""Runs the fuzz targets: `make fuzz`, in a build that CONTRIBUTING.md shows how to configure.

By default each target replays its seeds and the inputs that once failed, and then mutates them a
fixed number of times from a fixed seed.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from fuzz.seeds import make_seeds  # noqa: E402
from harness import BUILD, ROOT  # noqa: E402

WORK = BUILD / "fuzzing"
CACHES = WORK / "caches"
FOUND = ROOT / "tests/fuzz/found"
REPLAY = ["-runs=2000", "-seed=1"]
# A zstd frame may ask for a window of 2 GiB, of which only what is used takes memory.
LARGEST_ALLOCATION = "-malloc_limit_mb=2100"


def fuzz(target, seeds, limits):
    folder = WORK / target
    folder.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
    found = [FOUND / target] if (FOUND / target).is_dir() else []
    done = subprocess.run(
        [BUILD / "tests/fuzz/targets", *limits, LARGEST_ALLOCATION, "-timeout=60",
         "-print_final_stats=1", f"-artifact_prefix={WORK}/{target}-", folder, *found],
        env={**os.environ, "FUZZ_TARGET": target, "FUZZ_CACHES": str(CACHES),
             "PROFVIEW_THREADS": "1"},
        stderr=subprocess.PIPE, text=True, errors="replace")
    lines = [line for line in done.stderr.splitlines()
             if (line[:1] != "#" if done.returncode else "DONE" in line)]
    print(f"{target}:", *lines[-70:], sep="\n  ", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, help="explore for this long on each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("targets", nargs="*", help="default: all")
    options = parser.parse_args()
    limits = [f"-max_total_time={options.seconds}"] if options.seconds else REPLAY
    CACHES.mkdir(parents=True, exist_ok=True)
    seeds = make_seeds(CACHES)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda name: fuzz(name, seeds[name], limits),
                               options.targets or seeds))
    print(f"{sum(passed)} passed, {passed.count(False)} failed")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
