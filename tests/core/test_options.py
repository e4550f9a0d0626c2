"""Every option that --help lists changes the output or is refused, on every command and format."""

import functools
import os
import pty
import re
import subprocess

import pytest

from core.manual import COMMANDS, options
from core.samples import SAMPLES
from harness import PROFVIEW, ROOT, Server, corpus, refusal, report, unpacked

PROFILES = {**SAMPLES, "memtrace": "memtrace/leak.ctf", "pico": "pico/two-core.bin"}
PROGRAMS = {"spacetime": "spacetime/zoo.symbols", "mame": "mame/md_tricks.elf",
            "pico": "pico/demo.elf"}
OTHER_RUNS = {"spacetime": "spacetime/zoo-pie.spacetime", "memtrace": "memtrace/phases.ctf",
              "recording": "memtrace/phases.ctf", "holders": "memtrace/phases.ctf",
              "mame": "mame/md_calls.regs.tr", "pico": "pico/damaged.bin",
              "stats-log": "stats-log/checkpoint.log"}
SECOND_METRICS = {"mame": "calls", "stats-log": "calls", "pico": "no-other"}

EXPORTS = ["pprof", "perfetto", "folded", "csv", "csv --plot chart", "dot",
           "svg --plot chart", "svg --plot flame", "svg --plot graph"]

# A format, and the command line to which each option is added.
SCENES = [
    *[(format, command) for format in PROFILES for command in ("top", "info")],
    *[("memtrace", f"top --metric {metric}") for metric in ("allocated-bytes", "byte-seconds")],
    ("recording", "top --metric native-bytes"),
    ("holders", "top --metric held-bytes --sort total"),
    ("spacetime", "top --metric calls"),
    *[(format, f"export -o - -f {export}") for format in ("memtrace", "mame")
      for export in EXPORTS],
    ("stats-log", "export -o - -f html"),
    *[("stats-log", f"export -o - -f {export}") for export in ("stat", "svg --plot timeline")],
    ("spacetime", "export -o - -f folded --metric calls"),
    ("memtrace", "export -o - -f pprof --metric byte-seconds"),
    ("pico", "export -o - -f perfetto"),
    ("memtrace", "leaks"), ("holders", "holders"), ("memtrace", "histogram"),
    ("stats-log", "timings"), ("mame", "timings"), ("memtrace", "compare OTHER"),
    ("memtrace", "check --max-peak 1kB"), ("recording", "check --max-rss 1kB"),
    ("spacetime", "print --mode calls"), ("mame", "process -o -"), ("memtrace", "sql"),
    ("memtrace", "view"), ("memtrace", "serve"),
]

# Switches need no value. HALF is half way through the run, and NAME and KEY are a busy function's.
VALUES = {
    "--metric": "METRIC", "--at": "HALF", "--snapshot": "1", "--from": "HALF", "--to": "HALF",
    "--by": "file", "--path": "KEY", "--focus": "NAME", "--ignore": "NAME", "--hide": "NAME",
    "--library": ".", "--mine": ".", "--allocated": "..HALF", "--collected": "..HALF",
    "--lifetime": "..1ms", "--size": "..32", "--heap": "major", "--domain": "7", "--limit": "1",
    "--sort": "name", "--search": "NAME", "--spark": "5", "--executable": "ELF",
    "--input-format": "FORMAT", "--cpu": "6502", "--base": "OTHER", "--base-executable": "ELF",
    "--source-dir": "no-such-folder", "--old-executable": "ELF", "--new-executable": "ELF",
    "--pid": "x", "--max-peak": "2kB", "--max-allocated": "2kB", "--max-rss": "2kB",
    "--max-increase": "1%", "--mode": "indirect-calls", "--output": "other", "--format": "stat",
    "--plot": "timeline", "--zoom": "..HALF", "--heap-line": "on", "--flame": "callers",
    "--box": "OUTER", "--view": "flame", "--expand": "KEY",
    # serve refuses these values, which shows that it reads them. tests/server has their effects.
    "--address": "-", "--port": "x",
}

# An option, the scenes in which it may change nothing, and why that is what was asked for.
EXCEPTIONS = [
    ("--no-cache", "", "A cache changes only the speed."),
    ("--fold", "top|csv|chart", "A first level has no recursion; see test_folding.py."),
    ("--fold", "^memtrace", "This program has no recursion."),
    ("--fold", "^mame.*flame", "A picture that is this deep is folded unasked."),
    ("--cpu", "^mame.*chart", "A chart's layers need no stacks."),
    ("--whole-stacks", "^memtrace", "These stacks are short; see tests/answers/test_leaks.py."),
    ("--executable", "info", "It prints no name."),
    ("--user-code", "^(mame|pico|stats-log)", "These programs have no library's frames."),
    ("--user-code", "leaks|check", "Blame always goes to the user's own code."),
    ("--user-code", "histogram", "Hiding frames moves no block to another bin."),
    ("--hide", "histogram", "Hiding frames moves no block to another bin."),
    ("--mine|--library", "view", "They count once the key u hides the libraries."),
    ("--inverted", "folded|flame", "These start from the outermost frame already."),
    ("--metric", "perfetto", "A trace has every metric that has values over time."),
    ("--symbol", "print", "It is the default."),
    ("--allow-host|--open", "serve", "They change no answer; see tests/server."),
]

# These two commands have no output that could be compared. tests/record, tests/pico and
# tests/server test what their options do.
TESTED_ELSEWHERE = {
    "demo": "--address --port --allow-host --open",
    "record": "--output --sample-rate --no-ocaml --every --no-holders --pid --duration --serve "
              "--address --port --allow-host --open --pico --rate --reset --core0-only "
              "--pico-reset --pico-bootloader --source-dir",
}


def path_of(format):
    if format == "holders":
        return unpacked(ROOT / "data/demo/desk.profview")
    return corpus(PROFILES[format])


def names_of(format):
    return ["-e", str(corpus(PROGRAMS[format]))] if format in PROGRAMS else []


@functools.cache
def placeholders(format, metric):
    """Values that mean something in this profile. They are inputs, and not expected results."""
    profile = path_of(format)
    info = report("info", profile)
    query = ["top", profile, *names_of(format), "--by", "function", f"--metric={metric}"]
    rows = report(*query, "--user-code")["rows"]
    busy = next(row for row in rows if row["name"][0].isalpha())
    return {
        "HALF": str((info["axis_start"] + info["duration"]) / 2),
        "NAME": busy["name"].split("(")[0], "KEY": busy["key"],
        "OUTER": report(*query, "--inverted")["rows"][0]["key"],
        "METRIC": SECOND_METRICS.get(format, "live-blocks"),
        "FORMAT": "memtrace" if format == "spacetime" else "spacetime",
        "OTHER": str(corpus(OTHER_RUNS[format])), "ELF": str(corpus("mame/md_tricks.elf")),
    }


def first_screen(words, folder):
    terminal, inner = pty.openpty()
    with subprocess.Popen([PROFVIEW, *words], stdin=inner, stdout=inner, stderr=subprocess.PIPE,
                          cwd=folder, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(inner)
        screen = b""
        try:
            while b"quit" not in screen:
                screen += os.read(terminal, 65536)
            os.write(terminal, b"q")
        except OSError:  # it has ended
            pass
        messages = process.stderr.read()
    os.close(terminal)
    return process.returncode, screen.partition(b"quit")[0], messages


def first_answers(words, folder):
    with subprocess.Popen([PROFVIEW, "serve", "--port", "0", *words[1:]], cwd=folder,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          env={**os.environ, "BROWSER": "true"}) as process:
        line = process.stdout.readline().decode()
        answer = Server(process, line.split()[2]).api("top", user_code=1) if line else b""
        process.terminate()
        messages = process.stderr.read()
    return process.returncode, answer, messages


def outcome(words, folder):
    """The exit status, the output, and the messages."""
    if words[0] == "view":
        return first_screen(words, folder)
    if words[0] == "serve":
        return first_answers(words, folder)
    done = subprocess.run([PROFVIEW, *words], capture_output=True, cwd=folder, timeout=300)
    return done.returncode, done.stdout, done.stderr


def is_excepted(option, scene):
    return any(re.fullmatch(names, option) and re.search(scenes, scene)
               for names, scenes, _ in EXCEPTIONS)


@pytest.mark.parametrize("format, line", SCENES)
def test_each_option_acts_or_is_refused(format, line, tmp_path):
    metric = re.search(r"--metric (\S+)|$", line)[1] or ""
    known = placeholders(format, "held-bytes" if format == "holders" else metric)

    def filled(text):
        return re.sub("|".join(known), lambda found: known[found[0]], text)

    words = [*map(filled, line.split()), str(path_of(format)), *names_of(format)]
    words += ["SELECT 1, 2"] if line == "sql" else []
    offered = options(words[0])
    words += ["--by", "function"] if "--by" in offered and words[0] != "histogram" else []
    plain = outcome(words, tmp_path)
    assert plain[0] in (0, 3) and plain[1], plain[2]
    assert outcome(words, tmp_path) == plain, "otherwise any option would seem to act"

    ignored = []
    for option, (_, argument) in offered.items():
        if option == "--help" or is_excepted(option, f"{format} {line}"):
            continue
        added = [f"{option}={filled(VALUES[option])}" if argument else option]
        if added == ["--plot=timeline"] and line.endswith("timeline"):
            added = ["--plot=flame"]
        if added == ["--format=stat"] and line.endswith("stat"):
            added = ["--format=csv"]
        changed = words + added
        if option == "--executable" and format in PROGRAMS:
            changed = [word for word in words if word not in names_of(format)]
        status, output, messages = outcome(changed, tmp_path)
        assert status in (0, 1, 2, 3), (option, messages)
        if status in (1, 2):
            assert re.search(rb"^profview: (?!warning).{20}", messages, re.M), option
        elif (status, output, messages) == plain:
            ignored.append(option)
    assert not ignored, " ".join(ignored)


def test_the_scenes_have_every_command_format_and_plot():
    lines = [line.split() for _, line in SCENES]
    assert {words[0] for words in lines} | set(TESTED_ELSEWHERE) == set(COMMANDS)
    for command, names in TESTED_ELSEWHERE.items():
        assert set(options(command)) == {*names.split(), "--help"}

    def choices(option):
        message = refusal("export", "-f", "svg", option, "zzz", corpus(PROFILES["pico"]), status=2)
        return set(re.split(", | or ", re.search(r"(?:are|is not) (.*)", message)[1]))

    def used(option):
        return {words[words.index(option) + 1] for words in lines if option in words}

    assert choices("-f") == used("-f") | {"png", "pdf"}  # which are drawn as svg is
    assert choices("--plot") == used("--plot")
