"""Values as people type them, and the refusal of those that would be misread."""

import urllib.error

import pytest

from export.exported import export, function_log
from harness import ROOT, corpus, refusal, report, run, serving
from memtrace.decoder import decode

LEAK = corpus("memtrace/leak.ctf")
INSTRUCTIONS = corpus("mame/sg_calls.tr")
SPACETIME = corpus("spacetime/grow.spacetime")


@pytest.fixture
def log(tmp_path):
    """One call, which takes each microsecond of two seconds."""
    return function_log(tmp_path / "log", ("work", 0, 2_000_000))


# ---- Letter case ----

@pytest.mark.parametrize("line", [
    "top --by FUNCTION --at PEAK --sort Total --metric Live-Blocks --heap MINOR",
    "top --from START --to End --input-format MEMTRACE", "top --at LARGEST --size 16b..1KIB",
    "print 3 --mode WORDS", "check --max-peak 1gb --base LEAK --max-increase 1MB --at END",
    "export -o - -f SVG --plot FLAME --flame CALLERS", "export -o - -f Csv --plot CHART",
    "export -o - -f svg --heap-line OFF --zoom 500MS..1S", "export -o - -f HTML --view GRAPH",
    "sql select(1) --format JSON",
])
def test_a_value_may_be_in_any_case(line):
    def output(words):
        words = [LEAK if word.upper() == "LEAK" else word for word in words]
        return run(words[0], LEAK, *words[1:], binary=True).stdout

    assert output(line.split()) == output(line.lower().split())


@pytest.mark.parametrize("name, start", [("X.PNG", b"\x89PNG"), ("x.Pb.GZ", b"\x1f\x8b"),
                                         ("X.Folded", b"Leak;")])
def test_so_may_an_extension(name, start, tmp_path):
    run("export", LEAK, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_so_may_a_parameter():
    with serving("HOLDERS", command="demo") as server:
        answer = server.api("top", by="FILE", at="END", metric="HELD-BYTES", user_code="TRUE")
        assert answer == server.api("top", by="file", at="end", metric="held-bytes", user_code=1)


# ---- Numbers as they are printed ----

@pytest.mark.parametrize("text, seconds", [
    ("500\u00b5s", 0.0005), ("500 \u03bcs", 0.0005), ("500 US", 0.0005), ("1,500 ms", 1.5),
    (" 1.25\u00a0s ", 1.25), ("+310 ms", 0.31), ("~2000 ns", 2e-6), ("0.02 min", 1.2),
    ("1,000 microseconds", 0.001),
])
def test_times(log, text, seconds):
    assert report("timings", log, "--to", text)["rows"][0]["total"] == round(seconds * 1e6)


@pytest.mark.parametrize("text", ["1,5", "0,500", "1,50s", "1,5000", "2m", "1 s s", "5%", "1MB"])
def test_what_could_mean_two_things_is_no_time(log, text):
    assert f"'{text}' is not" in refusal("timings", log, "--to", text, status=2)


@pytest.mark.parametrize("text", ["1500", "1,500", "1.5k", "1.5 K", "1,500 instructions",
                                  "0.0015M", "1.5k INSTRUCTIONS"])
def test_counts_on_an_axis(text):
    assert report("top", INSTRUCTIONS, "--at", text)["time"] <= 1500
    assert report("timings", INSTRUCTIONS, "--to", text) == report("timings", INSTRUCTIONS,
                                                                   "--to", "1500")


@pytest.mark.parametrize("metric, text, limit", [
    ("live-bytes", "10 MB", 10**7), ("live-bytes", "+1.5 kib", 1536), ("live-bytes", "2 PB", 2e15),
    ("live-bytes", "~12,345 bytes", 12345), ("live-blocks", "15,822,968", 15822968),
    ("live-blocks", "2k blocks", 2000), ("byte-seconds", "3.10 MB*s", 3_100_000),
    ("byte-seconds", "3.10 MB\u00b7s", 3_100_000),
])
def test_amounts(metric, text, limit):
    checks = report("check", LEAK, "--base", LEAK, "--metric", metric, "--max-increase", text)
    assert {check["limit"] for check in checks["checks"]} == {limit}


@pytest.mark.parametrize("text, limit", [("10 %", 200_000), ("+12.5%", 250_000), ("5ms", 5000),
                                         ("500 \u00b5s", 500), ("1.25 s", 1_250_000)])
def test_shares_and_amounts_of_time(log, text, limit):
    checks = report("check", log, "--base", log, "--max-increase", text)["checks"]
    assert checks[0]["limit"] == limit


@pytest.mark.parametrize("metric, text", [("live-blocks", "10MB"), ("live-bytes", "5ms"),
                                          ("live-bytes", "10 blocks"), ("live-blocks", "0.5")])
def test_an_amount_must_be_in_the_unit_of_its_metric(metric, text):
    assert f"not '{text}', for {metric}" in refusal(
        "check", LEAK, "--base", LEAK, "--metric", metric, "--max-increase", text, status=2)


@pytest.mark.parametrize("option, text, plain", [
    ("--size", "16 B to 32 B", "16..32"), ("--lifetime", "200 us .. 1 ms", "0.0002..0.001"),
    ("--limit", "1,000", "1000"),
])
def test_ranges_and_whole_numbers(option, text, plain):
    assert report("top", LEAK, option, text) == report("top", LEAK, option, plain)


# ---- Moments that the profile does not have ----

@pytest.mark.parametrize("line", [
    "top --at 1min", "top --from 2s", "timings --to 5ms", "export -o - -f svg --zoom 1s..",
    "export -o - -f html --zoom ..1s", "export -o - -f perfetto --to 1h", "top --at 5cycles",
])
def test_an_axis_of_instructions_has_no_other_unit(line):
    assert "counted in instructions" in refusal(*line.split(), INSTRUCTIONS)


@pytest.mark.parametrize("text", ["2M", "100 cycles"])
def test_an_axis_of_seconds_has_no_counts(text):
    assert "in seconds" in refusal("top", LEAK, "--at", text)


def test_a_total_of_the_whole_run_has_only_its_end():
    whole = report("top", SPACETIME, "--metric", "calls")
    for options in ["--at", "end"], ["--at", f"@{whole['tick']}"], ["--from", "start"]:
        assert report("top", SPACETIME, "--metric", "calls", *options) == whole
    for options in ["--at", "peak"], ["--snapshot", "1"], ["--from", "@0"], ["--to", "start"]:
        assert "whole run" in refusal("top", SPACETIME, "--metric", "calls", *options)
    with serving(SPACETIME) as server, pytest.raises(urllib.error.HTTPError, match="400"):
        server.api("flame", metric="calls", snapshot=1)


@pytest.mark.usefixtures("chunk_sizes")
@pytest.mark.parametrize("options, start, end", [
    ("--from 0.5 --to 1.25", 500_000, 1_250_000), ("--at 700ms", 0, 700_000),
    ("--from 2", 2_000_000, None), ("--from 1 --to 1.000001", 1_000_000, 1_000_001),
    ("--from -5 --to 1h", 0, None), ("--from 1 --to 1", 1_000_000, 1_000_000),
])
def test_byte_seconds_count_the_part_of_each_life_in_the_stretch(options, start, end):
    trace = decode(LEAK)
    end = end or trace.duration

    def expected(passes):
        total = 0
        for block in trace.blocks:
            freed = trace.duration if block.collected is None else block.collected
            overlap = max(0, min(end, freed) - max(start, block.allocated))
            total += passes(block) * block.samples / trace.rate * 8 * overlap / 1e6
        return pytest.approx(total, abs=1)

    query = [LEAK, "--metric", "byte-seconds", *options.split()]
    top = report("top", *query)
    assert (top["total"], top["time"]) == (expected(lambda block: True), end / 1e6)
    assert report("histogram", *query)["total"] == top["total"]
    assert report("top", *query, "--size", "16..24")["total"] == expected(
        lambda block: block.length in (2, 3))
    assert report("top", *query, "--focus", r"Leak\.audit")["total"] == expected(
        lambda block: any(frame.function == "Leak.audit" for frame in block.stack))


def test_the_heading_names_the_stretch_of_byte_seconds():
    text = run("top", LEAK, "--metric", "byte-seconds", "--from", "0.5", "--to", "2").stdout
    assert text.startswith("byte-seconds from 500 ms to 2.00 s: ")


# ---- Options that need another ----

@pytest.mark.parametrize("line, message", [
    ("top --at 1 --to 2", "give only one"), ("top --at 1 --snapshot 2", "does not go with"),
    ("export -o - -f folded --at 1 --to 2", "give only one"),
    ("histogram --by file", "needs --path"),
    ("export -o - -f csv --plot chart --zoom 1..2 --from 1", "give only one"),
    ("export -o - -f svg --plot flame --inverted --flame callers", "give only one"),
    ("export -o - -f pprof --search x", "--focus keeps the stacks"),
    ("sql 1 --csv --json", "both csv and json"), ("sql 1 --format table --csv", "both table and"),
    ("compare old -e a --old-executable b --new-executable c", "-e is for a side"),
    *[(f"record {option}", "needs --serve")
      for option in ("--open", "--port=0", "--address=::1", "--allow-host=a", "--source-dir=.")],
])
def test_refusals_say_what_to_do(line, message):
    command, *options = line.split()
    assert message in refusal(command, LEAK, *options, status=2)


@pytest.mark.parametrize("line, option, message", [
    ("top --path Leak --by function --inverted", "--anywhere", "does not go with --inverted"),
    ("top", "--library=Stdlib", "needs --user-code"), ("top", "--mine=Stdlib", "needs --user-code"),
    ("export -o - -f folded", "--mine=Stdlib", "add --user-code"),
    ("export -o - -f csv", "--limit=1", "always whole"),
])
def test_a_harmless_option_gets_a_warning_and_the_same_answer(line, option, message):
    command, *options = line.split()
    done = run(command, LEAK, *options, option)
    assert done.stdout == run(command, LEAK, *options).stdout
    assert done.stderr.startswith("profview: warning: --") and message in done.stderr


def test_what_changes_nothing_by_its_nature_is_accepted():
    plain = export(LEAK, "folded")
    assert export(LEAK, "folded", "--limit", "0", "--sort", "value", "--search", "") == plain
    assert report("histogram", LEAK, "--by", "site") == report("histogram", LEAK)


def test_a_download_takes_what_it_can_use_from_a_viewers_selection(log):
    with serving(log) as server:
        assert server.api("export", format="stat", metric="calls", by="site", inverted=1, at=1,
                          mine="x") == {"name": "work", "start": 0, "stop": 2_000_000}
        with pytest.raises(urllib.error.HTTPError, match="400"):
            server.api("export", format="stat", search="work")


def test_a_processed_file_is_not_read_again(tmp_path):
    run("process", INSTRUCTIONS, "-o", tmp_path / "p")
    run("top", tmp_path / "p", "--cpu", "Z80", "--input-format", "MAME")
    assert "process the trace again" in refusal("top", tmp_path / "p", "--cpu", "6502")
    assert "holds a mame profile" in refusal("top", tmp_path / "p", "--input-format", "pico")


@pytest.mark.parametrize("options, warning", [
    (["--hide", "nowhere"], "--hide nowhere changes nothing"),
    (["--source-dir", "nowhere"], "no such folder"), (["-e", LEAK], "has its names already"),
])
def test_a_name_that_leads_nowhere_gets_a_warning(options, warning):
    assert warning in run("top", ROOT / "data/demo/desk.profview.zst", *options).stderr
