"""Runs the fuzz targets: `make fuzz`, in a build that CONTRIBUTING.md shows how to configure.

By default each target replays its seeds and the inputs that once failed, and then mutates them a
fixed number of times from a fixed seed.
"""

import argparse
import gzip
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness import BUILD, ROOT, corpus, run  # noqa: E402

WORK = BUILD / "fuzzing"
CACHES = WORK / "caches"
FOUND = ROOT / "tests/fuzz/found"
SEED_SIZE = 6000
REQUESTS = [
    "top&by=line&at=peak&focus=^Sh.p$&ignore=[a-c]+&hide=(x|y){2}&limit=5&sort=total&spark=4",
    "top&user-code=1&library=a&mine=b&search=c&snapshot=1&metric=allocated-bytes&path=.",
    "top&allocated=1ms..2s&collected=..3&lifetime=0..&size=1..2kB&heap=minor&promoted&domain=0",
    "series&from=start&to=@3&points=9&inverted=true&by=file&path=?",
    "flame&fold=1&by=module&limit=0", "neighbours&by=symbol&key=?", "source&file=leak.ml", "stack",
    "leaks&from=0.1", "compare", "histogram&to=end", "timeline&points=3", "timings", "summary",
    "pprof", "perfetto", "folded&by=site", "csv", "stat",
]


def heads(*names, size=SEED_SIZE):
    return [corpus(name).read_bytes()[:size] for name in names]


def generated_profile(seed):
    path = WORK / "generated"
    subprocess.run([BUILD / "bench/generate_spacetime", f"--sites={6 * seed}", "--snapshots=9",
                    "--depth=5", "--change=300", f"--seed={seed}", path], check=True)
    return path.read_bytes()


def unpacked_rows(index, cache):
    """Seeds for the target `columns`: the rows of a cache, where they are small enough."""
    rows = sqlite3.connect(cache).execute("SELECT id, items, data FROM columns WHERE items < 256")
    return [bytes([16 * index + row, items]) +
            subprocess.run(["zstd", "-dc"], input=data, stdout=subprocess.PIPE).stdout
            for row, items, data in rows]


def make_seeds():
    seeds = {
        "spacetime": [generated_profile(seed) for seed in (1, 2, 3)],
        "prof_spacetime": heads("spacetime/shop-leak.legacy.p", size=None),
        "memtrace": heads("memtrace/leak.ctf", size=40000) +
        heads("memtrace/domains.ctf", "memtrace/typecheck-v1.ctf", "memtrace/deep.ctf", size=40000),
        "stats-log": heads("stats-log/raw.log", "stats-log/checkpoint.log") +
        [b'{"version":"2.1","instances":[{"name":"f","color":"red","start":1.5,"stop":3}]}'],
        "mame": heads(*(f"mame/{name}.tr" for name in (
            "md_calls", "md_tricks.loops", "md_tricks.regs", "md_calls.loopregs", "sg_calls.loops",
            "nes_calls", "arm_calls.loops", "forms/made_irq_loops", "forms/octal", "forms/paged",
            "forms/sh2", "forms/tracesym", "forms/ownline"))),
        "pico": heads("pico/two-core.bin", "pico/damaged.bin", size=2000),
        "symbols": heads("spacetime/zoo.symbols", "mame/md_calls.sym", size=2000),
        "query": [bytes([profile]) + text.encode() for profile in range(8) for text in REQUESTS],
    }
    CACHES.mkdir(exist_ok=True)
    caches = [CACHES / f"{name}.p" for name in ("spacetime", "memtrace", "stats-log", "mame")]
    for cache in caches:
        run("process", "-", "-o", cache, stdin=seeds[cache.stem][0])
    seeds["cache"] = [cache.read_bytes() for cache in caches]
    seeds["columns"] = [row for index in range(3) for row in unpacked_rows(index, caches[index])]
    small = [seeds[name][0][:600] for name in ("spacetime", "memtrace", "mame", "pico")]
    log = seeds["stats-log"][0][:900]
    zstd = subprocess.run(["zstd", "-c"], input=log, stdout=subprocess.PIPE, check=True).stdout
    seeds["detection"] = [*small, log, zstd, gzip.compress(log), log.decode().encode("utf-16")]
    return seeds


def fuzz(target, seeds, limits):
    folder = WORK / target
    folder.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
    found = [FOUND / target] if (FOUND / target).is_dir() else []
    done = subprocess.run(
        [BUILD / "tests/fuzz/targets", *limits, "-timeout=60", "-print_final_stats=1",
         f"-artifact_prefix={WORK}/{target}-", folder, *found],
        env={**os.environ, "FUZZ_TARGET": target, "FUZZ_CACHES": str(CACHES),
             "PROFVIEW_THREADS": "1"},
        stderr=subprocess.PIPE, text=True, errors="replace")
    lines = done.stderr.splitlines()
    ending = lines[-70:] if done.returncode else [line for line in lines if "DONE" in line]
    print(f"{target}:", *ending, sep="\n  ", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, help="explore for this long on each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("targets", nargs="*", help="default: all")
    options = parser.parse_args()
    limits = [f"-max_total_time={options.seconds}"] if options.seconds else ["-runs=2000", "-seed=1"]
    WORK.mkdir(exist_ok=True)
    seeds = make_seeds()
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda name: fuzz(name, seeds[name], limits), options.targets or seeds))
    print(f"{sum(passed)} passed, {passed.count(False)} failed")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
