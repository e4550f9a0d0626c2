"""Other people's readers of what profview writes. tests/outside/install provides them."""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from harness import BUILD, SCRATCH

# Most mistakes in a trace raise no error, and show only here.
TRACE_FAULTS = """select name, value from stats where value > 0 and (severity != 'info'
    or name in ('track_event_tokenizer_errors', 'tokenizer_skipped_packets'))"""


def tool(name):
    path = BUILD / "tools" / name
    assert path.exists(), f"{path} is missing: run tests/outside/install {name}"
    return path


def output_of(command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300,
                          **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pprof(*arguments, **options):
    """What the standalone pprof prints. Give the executable, if any, before the profile."""
    return output_of([tool("pprof"), *arguments], env={**os.environ, "HOME": str(SCRATCH)},
                     **options)


def pprof_top(*arguments):
    """`pprof -top`, whole and unrounded: the Counters flat and cum, by name."""
    text = pprof("-top", "-nodefraction=0", "-nodecount=1000000", "-unit=B", *arguments)
    flat, cum = Counter(), Counter()
    row = r"^ *(-?\d+)\D*? +\S+% +\S+% +(-?\d+)\D*? +\S+%  (.*?)(?: \((?:partial-)?inline\))?$"
    for own, total, name in re.findall(row, text, re.MULTILINE):
        flat[name] += int(own)
        cum[name] += int(total)
    assert cum, text
    return flat, cum


def trace_rows(trace, *queries):
    """The rows of each query, as tuples, from Perfetto's trace processor. It must find no fault."""
    script = Path(__file__).with_name("trace_query.mjs")
    # Optimising the WebAssembly takes longer than these queries.
    faults, *results = json.loads(output_of(
        ["node", "--liftoff-only", script, tool("trace-processor"), trace, TRACE_FAULTS,
         *queries]))
    assert faults == []
    return [[tuple(row) for row in rows] for rows in results]
