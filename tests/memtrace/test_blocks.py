"""Block filters, histograms and the time axis, against a brute-force pass over the events."""

import collections
import itertools
import math

import pytest

from harness import corpus, refusal, report, run, serving
from memtrace.decoder import decode
from memtrace.expected import readable
from memtrace.writer import alloc, collect, miss, packet, preamble

pytestmark = pytest.mark.usefixtures("chunk_sizes")

METRICS = ["live-bytes", "live-blocks", "allocated-bytes", "allocated-blocks", "promoted-bytes",
           "byte-seconds"]


def path(name):
    return corpus(f"memtrace/{name}.ctf")


def lifetime(trace, block):
    return (trace.duration if block.collected is None else block.collected) - block.allocated


def between(time, low, high=math.inf):
    return time is not None and low <= time <= high


# A trace, the options, and which blocks they pass.
FILTERS = [
    ("leak", "", lambda t, b: True),
    ("leak", "--allocated 0.5..1.25", lambda t, b: between(b.allocated, 500_000, 1_250_000)),
    ("leak", "--allocated ..700ms", lambda t, b: b.allocated <= 700_000),
    ("leak", "--collected 1..2", lambda t, b: between(b.collected, 1_000_000, 2_000_000)),
    ("leak", "--collected 2..", lambda t, b: between(b.collected, 2_000_000)),
    ("leak", "--lifetime 0.01..0.3", lambda t, b: between(lifetime(t, b), 10_000, 300_000)),
    ("leak", "--lifetime 1..", lambda t, b: lifetime(t, b) >= 1_000_000),
    ("leak", "--size 16..24", lambda t, b: b.length in (2, 3)),
    ("phases", "--size 1kB..", lambda t, b: b.length >= 125),
    ("phases", "--heap minor", lambda t, b: b.heap == "minor"),
    ("phases", "--heap major", lambda t, b: b.heap == "major"),
    ("phases", "--heap external", lambda t, b: b.heap == "external"),
    ("leak", "--promoted", lambda t, b: b.promoted is not None),
    ("domains", "--domain 0", lambda t, b: b.domain == 0),
    ("domains", "--domain 3", lambda t, b: b.domain == 3),
    ("domains", "--domain 1 --promoted --size ..40 --allocated 0.1..",
     lambda t, b: b.domain == 1 and b.promoted and b.length <= 5 and b.allocated >= 100_000),
    ("leak", r"--focus Leak\.audit --allocated 1..",
     lambda t, b: any(f.function == "Leak.audit" for f in b.stack) and b.allocated >= 1_000_000),
]
each_filter = pytest.mark.parametrize("name, options, passes", FILTERS,
                                      ids=[f"{name} {options}" for name, options, _ in FILTERS])


def amount(trace, block, metric, time):
    """What a block adds to a metric at a time."""
    words = block.samples / trace.rate
    live = block.allocated <= time and not between(block.collected, 0, time)
    return {
        "live-bytes": words * 8 * live,
        "live-blocks": words / block.words * live,
        "allocated-bytes": words * 8 * (block.allocated <= time),
        "allocated-blocks": words / block.words * between(block.allocated, 0, time),
        "promoted-bytes": words * 8 * between(block.promoted, 0, time),
        "byte-seconds": words * 8 * lifetime(trace, block) / 1e6,
    }[metric]


def rounded(value, slack=0.51):
    """A sum of shares of blocks may also be off by a millionth."""
    return pytest.approx(value, abs=slack + abs(value) * 1e-6 * (value != round(value)))


def questions(trace):
    """Options for each metric and kind of moment, with what a block adds to the answer."""
    early, late = trace.duration // 50, trace.duration * 2 // 3
    for metric in METRICS:
        yield (["--metric", metric, "--at", "end"],
               lambda block, metric=metric: amount(trace, block, metric, math.inf))
    yield ["--at", late / 1e6], lambda block: amount(trace, block, "live-bytes", late)
    for metric in "live-bytes", "allocated-bytes", "promoted-bytes":
        yield (["--metric", metric, "--from", early / 1e6, "--to", late / 1e6],
               lambda block, metric=metric: (amount(trace, block, metric, late)
                                             - amount(trace, block, metric, early)))


def live_curve(trace, passes=lambda trace, block: True):
    """The time and the live bytes after each event."""
    signs = {"allocated": 1, "promoted": 0, "collected": -1}
    events = [event for event in trace.events if passes(trace, event.block)]
    totals = itertools.accumulate(signs[event.kind] * event.block.samples for event in events)
    return [(event.time / 1e6, round(total * 8 / trace.rate))
            for event, total in zip(events, totals)]


@each_filter
def test_filtered_tables(name, options, passes):
    trace = decode(path(name))
    blocks = [block for block in trace.blocks if passes(trace, block)]
    assert blocks
    for question, weigh in questions(trace):
        functions = collections.Counter()
        for block in blocks:
            functions[readable(block.stack[-1].function)] += weigh(block)
        top = report("top", path(name), "--by", "function", "--limit", 0, *question,
                     *options.split())
        assert top["total"] == rounded(sum(functions.values())), question
        found = {row["function"]: row["self"] for row in top["rows"]}
        for function in functions.keys() | found.keys():
            assert found.get(function, 0) == rounded(functions[function]), (question, function)


@each_filter
def test_the_peak_is_that_of_the_filtered_blocks(name, options, passes):
    peak = max(live_curve(decode(path(name)), passes), key=lambda point: point[1])
    top = report("top", path(name), *options.split())
    assert (top["time"], top["total"]) == peak


def check_bins(bins, values):
    """`values` has, for each selected block, its measure, its amount and whether it stays live."""
    for bin in bins:
        inside = [value for value in values if bin["low"] <= value[0] <= bin["high"]]
        assert bin["value"] == rounded(sum(value[1] for value in inside), 1.01)
        assert bin["uncollected"] == rounded(sum(value[1] for value in inside if value[2]), 1.01)
    assert all(bins[0]["low"] <= value[0] <= bins[-1]["high"] for value in values)


@each_filter
def test_histograms(name, options, passes):
    trace = decode(path(name))
    blocks = [block for block in trace.blocks if passes(trace, block)]
    for question, weigh in questions(trace):
        weighed = [(block, weight) for block in blocks if (weight := weigh(block))]
        found = report("histogram", path(name), *question, *options.split())
        assert found["total"] == rounded(sum(weight for _, weight in weighed))
        for kind, measure in {"size": lambda block: block.length * 8,
                              "lifetime": lambda block: lifetime(trace, block) / 1e6}.items():
            assert sum(bin["value"] for bin in found[kind]) == found["total"]
            check_bins(found[kind], [(measure(block), weight, block.collected is None)
                                     for block, weight in weighed])


def test_the_ends_of_a_bin_select_it():
    with serving(path("phases")) as server:
        histograms = server.api("histogram", metric="allocated-bytes")
        assert histograms == report("histogram", path("phases"), "--metric", "allocated-bytes")
        for kind in "size", "lifetime":
            for bin in histograms[kind]:
                selection = {kind: f"{bin['low']}..{bin['high']}"}
                top = server.api("top", metric="allocated-bytes", **selection)
                assert top["total"] == pytest.approx(bin["value"], abs=1), selection


@pytest.mark.parametrize("options", ["--by function --path Stdlib.Bytes.make", "--ignore audit",
                                     "--user-code --by function --path Leak.render", "--hide ."])
def test_a_histogram_follows_the_stacks_and_the_peak(options):
    top = report("top", path("leak"), *options.split())
    bins = report("histogram", path("leak"), *options.split())["size"]
    assert sum(bin["samples"] for bin in bins) * 8 / decode(path("leak")).rate == top["total"] > 0


@pytest.mark.parametrize("locale, live, collected", [("C.UTF-8", "█", "░"), ("C", "#", "=")])
def test_histograms_as_text(locale, live, collected):
    trace = preamble() + packet(alloc(miss(1), length=2, samples=30),
                                alloc(length=3, samples=90), alloc(length=8, samples=10),
                                collect(1, time=5), collect(0, time=5),
                                alloc(length=9, samples=20, time=25), ids=(0, 4))
    text = run("histogram", "-", "--metric", "allocated-bytes", stdin=trace,
               env={"LC_ALL": locale}).stdout
    assert text.replace(live, "#").replace(collected, "=").splitlines()[1:] == [
        "",
        "size           value  share  never freed  samples",
        "16 B to 32 B   960 B  80.0%        240 B      120  ######==================",
        "32 B to 64 B     0 B   0.0%          0 B        0",
        "64 B to 128 B  240 B  20.0%        160 B       30  ####==",
        "",
        "lifetime        value  share  never freed  samples",
        "under 10 us     960 B  80.0%        160 B      120  ####====================",
        "10 us to 20 us    0 B   0.0%          0 B        0",
        "20 us to 50 us  240 B  20.0%        240 B       30  ######",
        "",
        "# never freed   = freed   ~ too few samples to trust",
        "A block that was never freed counts with its age at the end of the run.",
    ]
    assert live in text and collected in text


@pytest.mark.parametrize("options, metric, times", [
    ("--metric allocated-bytes", "allocated-bytes", (-1, math.inf)),
    ("--at 0.5", "live-bytes", (-1, 500_000)),
    ("--from 0.5 --to 2", "live-bytes", (500_000, 2_000_000)),
])
def test_the_histograms_of_a_comparison_have_both_runs(options, metric, times):
    found = report("histogram", path("leak"), "--base", path("phases"), *options.split())
    for side, trace in ("new", decode(path("leak"))), ("old", decode(path("phases"))):
        weighed = [(block, weight) for block in trace.blocks
                   if (weight := amount(trace, block, metric, times[1])
                       - amount(trace, block, metric, times[0]))]
        for kind, measure in {"size": lambda block: block.length * 8,
                              "lifetime": lambda block: lifetime(trace, block) / 1e6}.items():
            bins = [{**bin, "value": bin[side], "uncollected": bin[f"{side}_uncollected"]}
                    for bin in found[kind]]
            check_bins(bins, [(measure(block), weight, block.collected is None)
                              for block, weight in weighed])
            assert all(bin["value"] == bin["new"] - bin["old"] for bin in found[kind])
            assert sum(bin["value"] for bin in found[kind]) == found["total"]


def test_both_runs_as_text(tmp_path):
    (tmp_path / "old").write_bytes(preamble() + packet(alloc(miss(1), length=2, samples=90),
                                                       collect(0, time=5), ids=(0, 1)))
    new = preamble() + packet(alloc(miss(1), length=2, samples=30), ids=(0, 1))
    text = run("histogram", "-", "--base", tmp_path / "old", "--metric", "allocated-bytes",
               stdin=new).stdout
    assert [line.split("-----")[0].split() for line in text.splitlines()[2:4]] == [
        "size old new change old never freed new never freed samples".split(),
        "16 B to 32 B 720 B 240 B -480 B 0 B 240 B 90".split()]


@pytest.mark.parametrize("kind, in_use, passes", [
    ("size", "24..40", lambda trace, block: 24 <= block.length * 8 <= 40),
    ("lifetime", "1.5ms..33ms", lambda trace, block: 1500 <= lifetime(trace, block) <= 33_000),
])
def test_a_bin_narrows_the_filter_in_use(kind, in_use, passes):
    trace = decode(path("leak"))
    blocks = [block for block in trace.blocks if passes(trace, block)]
    with serving(path("leak")) as server:
        bins = server.api("histogram", metric="allocated-bytes", **{kind: in_use})[kind]
        totals = [server.api("summary", metric="allocated-bytes", **{kind: bin["filter"]})["total"]
                  for bin in bins]
    assert totals == [bin["value"] for bin in bins] and len(bins) > 1
    assert sum(totals) == rounded(sum(block.samples for block in blocks) * 8 / trace.rate)


def test_a_histogram_needs_blocks_in_the_base_and_in_the_metric():
    assert "the base: histograms need" in \
        refusal("histogram", path("leak"), "--base", corpus("spacetime/zoo.spacetime"))
    assert "which native-finalised-bytes does not have" in \
        refusal("histogram", corpus("recording/svc.profview"), "--metric", "native-finalised-bytes")


def test_an_empty_selection_has_no_bins():
    histograms = report("histogram", path("leak"), "--heap", "external")
    assert (histograms["total"], histograms["size"], histograms["lifetime"]) == (0, [], [])
    assert "No sampled block" in run("histogram", path("leak"), "--heap", "external").stdout


@pytest.mark.parametrize("option", ["--allocated=1..", "--collected=..1", "--lifetime=1..",
                                    "--size=8..", "--heap=major", "--promoted", "--domain=0"])
def test_other_formats_refuse_block_filters(option):
    message = refusal("top", corpus("spacetime/grow.spacetime"), option)
    assert option.strip("-").partition("=")[0] in message and "memtrace" in message


def test_other_formats_refuse_histograms():
    assert "memtrace" in refusal("histogram", corpus("spacetime/grow.spacetime"))


def test_zooming_gives_finer_exact_detail():
    curve = live_curve(decode(path("leak")))
    with serving(path("leak")) as server:
        whole = server.api("series")
        zoomed = server.api("series", **{"from": 1, "to": 1.2})
    assert len(whole["times"]) >= 100
    assert len(zoomed["times"]) >= 3 * sum(1 <= time <= 1.2 for time in whole["times"])
    for series in whole, zoomed:
        totals = map(sum, zip(*(layer["values"] for layer in series["layers"])))
        for time, total in zip(series["times"], totals):
            before = [0] + [value for at, value in curve if at < time]
            assert total in [before[-1]] + [value for at, value in curve if at == time]


def test_rows_with_few_samples_are_marked():
    trace = decode(path("leak"))
    rows = report("top", path("leak"), "--metric", "allocated-bytes", "--by", "line", "--limit", 0)
    samples = collections.Counter()
    for block in trace.blocks:
        samples[block.stack[-1][1:]] += block.samples
    found = {(row["file"], row["line"]): (row["samples"], row["few_samples"])
             for row in rows["rows"] if row["self"]}
    assert found == {line: (count, count < 25) for line, count in samples.items()}
    assert {few for _, few in found.values()} == {False, True}
