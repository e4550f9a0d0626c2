"""Pictures, read back with poppler: their words, and their pixels."""

import gzip
import re
import struct
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest

from export.exported import expected, expected_table, export, function_log
from harness import corpus, refusal, run

SHOP = "spacetime/shop-leak.spacetime"


def poppler(command, pdf):
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout


def words(profile, *options):
    text = poppler(["pdftotext", "-raw", "-", "-"], export(profile, "pdf", *options)).decode()
    return " ".join(text.split())


def pixel_rows(profile, *options):
    """For each row of pixels, how many it has of each colour."""
    image = poppler(["pdftoppm", "-r", "72", "-"], export(profile, "pdf", *options))
    _, size, _, data = image.split(b"\n", 3)
    stride = 3 * int(size.split()[0])
    return [Counter(struct.iter_unpack("3B", data[start:start + stride]))
            for start in range(0, len(data), stride)]


def test_the_chart_has_axes_events_and_a_legend():
    shop = expected("spacetime/shop-leak")
    peak = max(shop["snapshots"], key=lambda snapshot: snapshot["live_words"])
    text = words(SHOP, "--by", "line", "--user-code")
    assert "shop-leak.spacetime: live-bytes by line" in text
    assert float(re.search(r"Peak ([\d.]+) MB", text)[1]) == pytest.approx(
        peak["live_words"] * 8e-6, rel=0.005)
    for part in ["--user-code", "CPU time", "10 s", "10 MB", "shop.ml:29", "size of the heap",
                 *(event["name"] for event in shop["events"])]:
        assert part in text


def test_a_heap_that_would_squash_the_chart_is_only_named():
    largest = max(each["heap_words"] for each in expected("spacetime/zoo")["snapshots"])
    text = words("spacetime/zoo.spacetime")
    assert f"The heap reaches {largest * 8e-3:.0f} kB" in text and "size of the heap" not in text


def test_the_layers_of_the_chart_are_to_scale(tmp_path):
    log = function_log(tmp_path / "log", ("first", 0, 2000), ("second", 2000, 3000))
    pixels = sum(pixel_rows(log, "--plot", "chart"), Counter())
    _, (_, first), (_, second) = pixels.most_common(3)  # after the white
    assert first / second == pytest.approx((2 * 2 / 2 + 2 * 1) / (1 * 1 / 2), rel=0.05)


def test_the_boxes_of_the_flame_graph_are_to_scale(tmp_path):
    log = function_log(tmp_path / "log", ("big", 0, 6000), ("small", 6000, 8000),
                       ("main", 0, 10000))
    assert re.search("all 10.0 ms main 10.0 ms big 6.00 ms small 2.00 ms",
                     words(log, "--plot", "flame"))
    widths = [[count for _, count in row.most_common(3)]
              for row in pixel_rows(log, "--plot", "flame")]
    assert pytest.approx([631, 258, 210], abs=4) in widths  # big, the background, small


def test_a_difference_is_a_flame_graph():
    text = words(SHOP, "--base", corpus("spacetime/shop-fixed.spacetime"))
    assert "less shop-fixed.spacetime: flame graph" in text
    assert ": +12.4 MB" in text and "shrank" in text


@pytest.mark.parametrize("functions, cut", [(2, False), (100, True)])
def test_a_deep_flame_graph_is_folded_and_then_cut(functions, cut, tmp_path):
    log = function_log(tmp_path / "log", *((f"f{i % functions}", 0, i + 1) for i in range(100)))
    text = words(log, "--plot", "flame")
    assert "recursion folded" in text
    assert ("go deeper" in text) == cut


def test_a_log_is_a_timeline_with_its_figures():
    functions = expected_table("stats-log/raw.expected.tsv")
    text = words("stats-log/raw.log")
    assert f"{sum(int(row['calls']) for row in functions)} calls of {len(functions)} func" in text
    assert "Snap::Checkpointer::_prepare_ram 2 25.0 ms 3.00 ms 12.5 ms 13.0 ms" in text
    assert f"of 3 functions (the busiest of {len(functions)})" in words(
        "stats-log/raw.log", "--limit", 3)


def test_bars_have_the_colours_and_lengths_of_their_records(tmp_path):
    log = function_log(tmp_path / "log", ("a", 0, 3000, "red"), ("b", 3000, 4000, "blue"))
    rows = pixel_rows(log)
    red, blue = (max(row[color] for row in rows) for color in [(255, 0, 0), (0, 0, 255)])
    assert red / blue == pytest.approx(3, rel=0.05)


def test_a_heap_has_no_timeline():
    assert "calls" in refusal("export", corpus(SHOP), "--format", "svg", "--plot", "timeline",
                              "-o", "-")


@pytest.mark.parametrize("plot", ["chart", "flame", "graph", "timeline"])
def test_a_name_stays_text_in_svg(plot, tmp_path):
    log = function_log(tmp_path / "log", ("<script>alert(1)</script>\ufffe\x1b", 0, 5))
    picture = ElementTree.fromstring(export(log, "svg", "--plot", plot))
    tags = {element.tag.rpartition("}")[2] for element in picture.iter()}
    assert "path" in tags and "script" not in tags


@pytest.mark.parametrize("plot", ["chart", "flame", "graph", "timeline"])
@pytest.mark.parametrize("start, stop", [(0, 0), (5, 5), (10**15, 10**15 + 1)])
def test_a_run_of_no_length_is_drawn(plot, start, stop, tmp_path):
    assert "log:" in words(function_log(tmp_path / "log", ("f", start, stop)), "--plot", plot)


# ---- What is on the screen ----

BLUE = (0x44, 0x77, 0xC4)  # the first layer
YELLOW = (0xFF, 0xD5, 0x4A)  # a match


def megabytes(text, pattern):
    return float(re.search(pattern.replace("#", r"([-+]?[\d.]+) MB"), text)[1])


def shop_megabytes(snapshot):
    return pytest.approx(snapshot["live_words"] * 8e-6, rel=0.005)


def test_a_zoom_between_two_snapshots_is_filled_from_edge_to_edge():
    before, after = (each["time"] for each in expected("spacetime/shop-leak")["snapshots"][20:22])
    zoom = f"{before + (after - before) / 4}..{before + (after - before) / 2}"
    rows = pixel_rows(SHOP, "--zoom", zoom)
    assert max(row[BLUE] for row in rows) == pytest.approx(1100 - 24 - 104, abs=2)
    text = words(SHOP, "--zoom", zoom)
    assert "Nothing was measured within this stretch" in text and "(outside this stretch)" in text


def test_a_zoomed_chart_marks_the_range_and_gives_its_change():
    snapshots = expected("spacetime/shop-leak")["snapshots"]
    first, last = snapshots[12], snapshots[24]
    text = words(SHOP, "--zoom", "..", "--from", first["time"], "--to", last["time"])
    assert megabytes(text, r"\(marked\), # in all") == pytest.approx(
        (last["live_words"] - first["live_words"]) * 8e-6, rel=0.005)
    assert "10 s" in text, "the axis has the whole run"


def test_a_chart_with_a_base_has_both_runs_at_the_moment():
    new, old = (expected(f"spacetime/shop-{name}")["snapshots"] for name in ["leak", "fixed"])
    text = words(SHOP, "--base", corpus("spacetime/shop-fixed.spacetime"), "--plot", "chart",
                 "--at", "6.1")
    for snapshots, title in (new, "shop-leak.spacetime"), (old, "shop-fixed.spacetime, the base"):
        peak = max(snapshots, key=lambda snapshot: snapshot["live_words"])
        assert megabytes(text, f"{title}. Peak #") == shop_megabytes(peak)
    then = [[each for each in run if each["time"] <= 6.1][-1] for run in (old, new)]
    assert megabytes(text, "from # to") == shop_megabytes(then[0])
    assert megabytes(text, "MB to #") == shop_megabytes(then[1])


def test_the_heaps_line_has_a_switch():
    assert "size of the heap" not in words(SHOP, "--heap-line", "off")
    assert "size of the heap" in words("spacetime/zoo.spacetime", "--heap-line", "on")


def test_no_two_layers_share_a_colour(tmp_path):
    log = function_log(tmp_path / "log", *((f"f{i}", i, i + 1) for i in range(200)))
    picture = export(log, "svg", "--plot", "chart", "--limit", 200).decode()
    colours = Counter(re.findall(r"fill[=:]\"?(rgb\([^)]*\))", picture))
    assert sum(count == 2 for count in colours.values()) >= 200, "a layer, and its swatch"


def test_the_flame_graph_has_its_direction_zoom_and_search(tmp_path):
    log = function_log(tmp_path / "log", ("leaf", 0, 1000), ("a", 0, 4000), ("leaf", 4000, 6000),
                       ("b", 4000, 6000), ("main", 0, 10000))
    text = words(log, "--plot", "flame", "--flame", "callers", "--box", "leaf")
    assert "Callers are below. Zoomed to leaf" in text
    assert "leaf 3.00 ms b 2.00 ms main 2.00 ms a 1.00 ms main 1.00 ms" in text
    assert "3.00 ms (30.0%)" in words(log, "--plot", "flame", "--search", "LEAF")
    rows = pixel_rows(log, "--plot", "flame", "--search", "LEAF")
    assert max(row[YELLOW] for row in rows) == pytest.approx(0.3 * 1052, abs=4)


def test_a_flame_graph_in_a_given_direction_is_not_folded(tmp_path):
    log = function_log(tmp_path / "log", *((f"f{i % 2}", 0, i + 1) for i in range(100)))
    text = words(log, "--plot", "flame", "--flame", "callees")
    assert "folded" not in text and text.count("f1") == 50


def test_the_heading_has_every_filter_with_its_value():
    long = "|".join(f"no_such_function_{i}" for i in range(20))
    text = words("memtrace/leak.ctf", "--ignore", long, "--size", "64..4kB", "--lifetime", "10ms..",
                 "--heap", "minor", "--promoted", "--domain", 0)
    assert long in text.replace(" ", "")
    assert "--lifetime 0.01s.. --size 64B..4kB --heap minor --promoted --domain 0" in text


@pytest.mark.parametrize("plot", ["chart", "flame", "graph"])
def test_an_empty_picture_gives_the_true_reason(plot):
    text = words(SHOP, "--plot", plot, "--focus", "nowhere")
    assert re.search("focus .nowhere. matches no", text)


@pytest.mark.parametrize("plot", ["flame", "graph"])
def test_unknown_is_not_zero(plot):
    text = words("spacetime/no-snapshots.spacetime", "--plot", plot, "--metric", "live-bytes")
    assert "no snapshots" in text and "0 B" not in text


def test_a_long_name_keeps_its_end(tmp_path):
    log = function_log(tmp_path / "log", ("start_" + "m" * 300 + "_end", 0, 5))
    for plot in "chart", "timeline", "graph":
        assert re.search("start_.*….*m_end", words(log, "--plot", plot))


def test_a_timeline_says_what_it_cuts_and_leaves_out(tmp_path):
    many = (("often", 10000 + 1000 * i, 11000 + 1000 * i) for i in range(9))
    log = function_log(tmp_path / "log", ("once", 0, 6000), *many)
    text = words(log, "--limit", 1, "--sort", "longest")
    assert "once 1 6.00 ms" in text and "Left out: 1 function, with a self of 9.00 ms" in text
    assert "pointed bar" not in text
    text = words(log, "--zoom", "1ms..3ms")
    assert "once 1 2.00 ms 2.00 ms 6.00 ms 6.00 ms" in text and "pointed bar" in text


def test_the_call_graph_has_its_boxes_and_says_what_is_left_out(tmp_path):
    log = function_log(tmp_path / "log", ("leaf", 0, 6000), ("between", 0, 6000),
                       ("main", 0, 10000))
    text = words(log, "--plot", "graph", "--limit", 2)
    assert "Shows 2 of 3 functions" in text and "dashed arrow" in text
    assert "main self 4.00 ms (40.0%) total 10.0 ms (100.0%) leaf self 6.00 ms (60.0%)" in text


def test_a_probes_callers_come_with_their_warning():
    warning = "callers are unreliable"
    for plot in "flame", "graph":
        assert warning in words("pico/two-core.bin", "--plot", plot)
    assert warning.encode() in export("pico/two-core.bin", "dot")
    assert warning.encode() in gzip.decompress(export("pico/two-core.bin", "pprof"))


def test_a_timeline_with_a_base_says_that_it_has_one_run(tmp_path):
    new = function_log(tmp_path / "new", ("f", 0, 5000))
    old = function_log(tmp_path / "old", ("f", 0, 2000))
    text = words(new, "--base", old, "--plot", "timeline")
    assert text.startswith("new: timeline") and "without the base" in text
    assert "f 1 5.00 ms" in text


def test_a_flame_graph_that_is_zoomed_to_a_match_marks_it(tmp_path):
    log = function_log(tmp_path / "log", ("leaf", 0, 1000), ("a", 0, 4000), ("leaf", 4000, 6000),
                       ("b", 4000, 6000), ("main", 0, 10000))
    options = "--plot flame --search leaf --box main --box b --box leaf".split()
    assert "3.00 ms (30.0%) in the whole selection" in words(log, *options)
    assert max(row[YELLOW] for row in pixel_rows(log, *options)) == pytest.approx(1052, abs=4)


def test_a_range_with_a_base_compares_two_changes():
    def growth(name):
        snapshots = expected(f"spacetime/shop-{name}")["snapshots"]
        start, end = ([each for each in snapshots if each["time"] <= time][-1] for time in (1, 6))
        return pytest.approx((end["live_words"] - start["live_words"]) * 8e-6, rel=0.005)

    base, stretch = corpus("spacetime/shop-fixed.spacetime"), ["--from", 1, "--to", 6]
    top = run("top", corpus(SHOP), "--base", base, *stretch).stdout
    for text in words(SHOP, "--base", base, *stretch), top:
        assert megabytes(text, "a change of #") == growth("leak")
        assert megabytes(text, "against # in the base") == growth("fixed")
    assert re.search(r"^( *[-+][\d.]+ [kM]B){3}", top, re.MULTILINE), "old and new have signs"


@pytest.mark.parametrize("index", [0, -1])
def test_a_stretch_without_snapshots_is_shaded(index):
    time = expected("spacetime/shop-leak")["snapshots"][index]["time"]
    zoom = ["--zoom", f"{time - 0.03}..{time + 0.01}"]
    assert "no snapshot" in words(SHOP, *zoom)
    shaded = max(row[0xEE, 0xEF, 0xF2] for row in pixel_rows(SHOP, *zoom))
    assert shaded == pytest.approx(972 * (0.75 if index == 0 else 0.25), abs=4)
    assert "no snapshot" not in words(SHOP, "--zoom", "3..5")


@pytest.mark.parametrize("plot", ["chart", "flame", "graph"])
def test_a_base_without_snapshots_gives_no_changes(plot):
    base = ["--base", corpus("spacetime/no-snapshots.spacetime")]
    text = words("spacetime/grow.spacetime", *base, "--plot", plot)
    assert "unknown, since the base has no snapshots" in text and not re.search(r"\+\d", text)
    assert b"total=" not in export("spacetime/grow.spacetime", "dot", *base)


@pytest.mark.parametrize("plot", ["chart", "flame"])
def test_a_line_has_its_function_beside_it(plot):
    function = re.search(r"([^;\n]*)@leak\.ml:29\b",
                         corpus("memtrace/leak.live-end.folded").read_text())[1]
    assert f"leak.ml:29 {function}" in words("memtrace/leak.ctf", "--plot", plot, "--by", "line",
                                             "--user-code", "--at", "end")


@pytest.mark.parametrize("option", ["--search", "--focus"])
def test_an_inlined_function_has_no_lane_and_says_why(option):
    options = ["-e", corpus("mame/md_calls.elf"), option, "mix"]
    assert "mix is only inlined" in words("mame/md_calls.tr", "--plot", "timeline", *options)
    assert "mix is only inlined" in run("timings", corpus("mame/md_calls.tr"), *options).stdout
