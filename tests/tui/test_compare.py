"""Two runs on one screen."""

import re

from harness import corpus
from tui.expected import (WORD, blocks, estimate, live, peak_index, shop_own_lines, shop_through,
                          snapshots, trace)
from tui.terminal import amount, line, selected


def compare_shops(view, *arguments, **options):
    screen = view(corpus("spacetime/shop-fixed.spacetime"), "--base",
                  corpus("spacetime/shop-leak.spacetime"), "--source-dir", corpus("spacetime/src"),
                  *arguments, **options)
    screen.wait("q quit")
    return screen


def compare_traces(view, *arguments):
    screen = view(corpus("memtrace/leak.ctf"), "--base", corpus("memtrace/phases.ctf"), *arguments,
                  size=(140, 70))
    screen.wait("q quit")
    return screen


def samples_at(name, time):
    return sum(block.samples for block in blocks(name)
               if block.allocated <= time and (block.collected is None or block.collected > time))


def test_both_runs_are_charted_also_below_a_path(view):
    screen = compare_shops(view)
    text = screen.wait(line("Base shop-leak.spacetime", "New shop-fixed.spacetime"))
    for name, half in [("shop-leak", slice(0, 60)), ("shop-fixed", slice(60, None))]:
        peak = f"peak {amount(live(name, peak_index(name)))}"
        assert any(peak in row[half] for row in text.splitlines())
    screen.press("Enter").wait("all ←", f"peak {amount(shop_own_lines()['shop.ml:29'])}",
                               f"peak {amount(shop_own_lines('shop-fixed')['shop.ml:29'])}")


def test_each_run_is_at_its_own_end_and_otherwise_at_the_same_time(view):
    screen = compare_traces(view)
    end = estimate("phases", trace("phases")["live_samples_at_end"])
    screen.wait(f"on the base's {end} at {trace('phases')['duration_us'] / 1e6:.1f} s")
    screen.press("t", "1", "Enter").wait(
        f"on the base's {estimate('phases', samples_at('phases', 1e6))}", without="(end)")


def test_the_earlier_value_says_whether_it_is_self_or_total(view):
    screen = compare_shops(view)
    screen.wait(line("Self +/-", "Self was", "Total +/-"),
                line(f" {amount(shop_own_lines()['shop.ml:49'])} ", "shop.ml:49"))
    screen.press("s").wait(line("Total +/-", "Total was", "Self +/-"),
                           line(f" {amount(shop_through('shop.ml:49'))} ", "shop.ml:49"))


def test_the_source_shows_what_shrank_in_green(view):
    screen = compare_shops(view)
    screen.press("3", "Up").wait("Self +/-", selected(" 28 "))
    row = next(row for row in screen.screen(colours=True).splitlines() if "Bytes.make 200" in row)
    assert set(re.findall(r"38;5;(\d+)", row)) == {"71", "245"}


def test_the_histograms_have_both_runs(view):
    def size(name):
        return sum(block.samples for block in blocks(name)
                   if block.collected is None and 16 <= block.length * WORD < 32)

    screen = compare_traces(view)
    screen.press("7").wait(line("Change", "Base", "New"),
                           line(" 16 B to 32 B", estimate("leak", size("leak") - size("phases")),
                                estimate("phases", size("phases")), estimate("leak", size("leak"))))


def test_a_view_of_one_run_says_so(view):
    screen = compare_shops(view, size=(120, 60))
    screen.press("6").wait("only the new run")
    screen.press("9").wait(
        re.compile(f"At the end\n +live-bytes +{amount(live('shop-fixed', -1))}"),
        re.compile(f"At the end of the base\n +live-bytes +{amount(live('shop-leak', -1))}"))


def test_over_a_range_each_run_has_its_change(view):
    def growth(name):
        start, end = ([each for each in snapshots(name) if each["time"] <= time][-1]
                      for time in (1, 6))
        return amount((end["live_words"] - start["live_words"]) * WORD)

    screen = compare_shops(view, "--from", 1, "--to", 6)
    screen.wait(f"(new +{growth('shop-fixed')}, base +{growth('shop-leak')})",
                line("Self +/-", "Base +/-"), without="Self was")


def test_over_a_range_a_bar_that_shrank_differs_from_one_that_grew(view):
    peak = max((time / 10 for time in range(1, trace("phases")["duration_us"] // 100000)),
               key=lambda time: samples_at("phases", time * 1e6))
    screen = view(corpus("memtrace/phases.ctf"), "--from", peak, "--to", "end", size=(120, 70))
    screen.wait("q quit")
    text = screen.press("7").wait("Never freed", re.compile(r" -[\d.]+ MB .* ---+$", re.MULTILINE))
    for row in text.splitlines():
        if row.endswith("-"):
            assert re.search(r" ~?-[\d.]+ [kM]?B +\S+ [kM]?B +-+$", row)


def test_the_timeline_says_that_it_has_one_run(view):
    log = corpus("stats-log/raw.log")
    screen = view(log, "--base", corpus("stats-log/checkpoint.log"))
    screen.wait("q quit")
    screen.press("8").wait("Longest", "only the new run")


def test_a_time_past_the_new_run_is_that_time_in_the_base(view):
    screen = compare_traces(view, "--at", "38.1")
    screen.wait(f"on the base's {estimate('phases', samples_at('phases', 38_100_000))}")
    screen.press("t", "2", "0", "Enter")
    screen.wait(f"on the base's {estimate('phases', trace('phases')['live_samples_at_tenths'][4])}")
