"""The parts of one screen agree, and what is empty or unknown is said to be."""

import re

import pytest

from harness import corpus
from tui.expected import live, peak_index, shop_own_lines, shop_through, snapshots
from tui.terminal import amount, line, selected

OWN_LINES = ["--by", "line", "--at", "end", "--user-code"]
SESSIONS = amount(shop_through("shop.ml:29"))


def test_a_heap_profile_opens_on_the_lines_of_your_code(shop):
    peak = f"(peak): {amount(live('shop-leak', peak_index('shop-leak')))}"
    screen = shop()
    screen.wait(peak, "by line", selected("shop.ml:29"), "u show everything", without="Stdlib")
    screen.press("u").wait(peak, "Stdlib", "u my code", without="filters:")


def test_an_option_keeps_the_defaults_of_the_commands(shop):
    shop("--at", "peak").wait("by site", without="filters:")


def test_sorted_by_total_a_row_opens_to_its_total_and_its_trend_follows_that(shop):
    total = shop_through("shop.ml:49")
    assert total > 4 * shop_own_lines()["shop.ml:49"]
    screen = shop(*OWN_LINES)
    share = 100 * shop_through("shop.ml:76") / live("shop-leak", -1)
    screen.press("s").wait(line("Total▾", "Share", "Trend", "Self"),
                           selected(f"{share:.1f}%", "▁", "▆", " 0 B", "shop.ml:76"))
    screen.press("Down", "Enter").wait(line("at 10.0 s", amount(total)), "ml:49 and its callees",
                                       selected(amount(total), "100", "shop.ml:76"))
    screen.press("Escape").wait("Total▾", selected("shop.ml:49"), without="all ←")


def test_names_sort_by_the_number_of_the_line(shop):
    text = shop(*OWN_LINES, size=(120, 70)).press("s", "s").wait("Name▾")
    numbers = [int(number) for number in re.findall(r"shop\.ml:(\d+)", text)]
    assert numbers == sorted(numbers) and {4, 37} <= set(numbers)


def test_a_suspect_opens_where_it_is_largest(shop):
    screen = shop()
    screen.press("6", "Enter").wait("at 10.0 s", selected(SESSIONS, "Bytes.make 200"))
    screen.press("Escape", "Escape").wait("at 6.75 s (peak)", "Share")


def test_the_peak_is_that_of_the_path_and_the_zoom_centres_on_it(shop):
    screen = shop()
    screen.press("Enter").wait("at 6.75 s:", f"peak {SESSIONS}")
    screen.press("p").wait(f"at 10.0 s (peak): {SESSIONS}")
    rows = screen.press("a", "p", "+").wait("at 6.75 s", "max").splitlines()
    axis = next(row for row in rows if "▲" in row)
    assert abs(axis.index("▲") - (axis.index("└") + len(axis)) / 2) <= 2


def test_a_zoomed_chart_has_no_gap_after_its_last_snapshot(shop):
    rows = shop("--snapshot", 20).press("+", "+").wait("max").splitlines()
    foot = next(y for y, row in enumerate(rows) if "└" in row)
    lowest = rows[foot - 1][rows[foot].index("└") + 1:]
    assert " " not in lowest and len(lowest) == len(rows[foot].split("└")[1])


def test_the_memory_view_names_the_highest_point_of_the_zoomed_stretch(view):
    screen = view(corpus("recording/svc.profview"))
    screen.wait("q quit")
    peak = re.search(r"peak ([\d.]+ MB)", screen.press("M").wait("resident at"))[1]
    screen.press("0", "+", "+").wait("max ", without=f"max {peak}")


def test_the_source_of_a_caller_is_the_call(view):
    stacks = corpus("memtrace/leak.live-end.folded").read_text()
    [number] = set(re.findall(r"Leak\.handle@leak\.ml:(\d+)[^;]*;Leak\.audit", stacks))
    assert int(number) > min(map(int, re.findall(r"Leak\.handle@leak\.ml:(\d+)", stacks)))
    screen = view(corpus("memtrace/leak.ctf"), "--by", "function", "--user-code",
                  "--source-dir", corpus("memtrace/src"))
    screen.wait(selected("Leak.audit"))
    screen.press("Enter", "3").wait(selected(f" {number} ", "audit"))
    screen.press("a", "5", "Up", "3").wait(selected(f" {number} ", "audit"))


@pytest.mark.parametrize("kind", ["tmux-256color", "screen"])
def test_no_two_bands_share_a_colour(shop, kind):
    screen = shop(TERM=kind, size=(120, 60))
    for keys, sign in [("u", "u my code"), ("b", "by function"), ("i", "outermost"),
                       ("iu", "u everything")]:
        screen.press(*keys).wait(sign)
        inks = re.findall(r"(38;5;\d+|3\d)m(?:\x1b\[[\d;]*m)*■", screen.screen(colours=True))
        layers = [ink for ink in inks if ink not in ("38;5;243", "37")]
        assert layers and len(layers) == len(set(layers))


def test_the_line_of_the_heap_has_a_switch(shop, view):
    screen = shop()
    screen.wait("╌ heap size")
    largest = amount(8 * max(each["heap_words"] for each in snapshots("shop-leak")))
    screen.press("z").wait(f"the heap reaches {largest}", without="╌")
    screen = view(corpus("spacetime/zoo.spacetime"))
    screen.wait("the heap reaches")
    screen.press("z").wait("╌ heap size")


def test_an_empty_view_gives_the_true_reason_and_keeps_its_path(shop):
    reason = f"has no live-bytes at 250 ms, but has {SESSIONS} at 10.0 s"
    screen = shop(*OWN_LINES)
    screen.press("5", "0").wait(f"shop.ml:29 {reason}")
    screen.press("1", "$", "Enter", "0").wait(reason, "all ←")
    screen.press("a", "$", "2", "Down", "Down", "Down", "Enter", "0").wait(
        reason, line("all →", "shop.ml:29"))
    shop("--from", 2, "--focus", "nowhere").wait('"nowhere" matches no function', without="changed")


def test_without_snapshots_the_live_bytes_are_unknown(view):
    screen = view(corpus("spacetime/no-snapshots.spacetime"), "--metric", "live-bytes")
    screen.wait("live-bytes: unknown", "has no snapshots", without="0 B")
    screen.press("9").wait(line("live-bytes", "unknown"), without="0 B")


def test_the_domains_do_not_read_as_a_count(view):
    screen = view(corpus("memtrace/phases.ctf"))
    screen.wait("q quit")
    screen.press("9").wait(line("domains", "1 (number 0)"))


def test_the_callers_of_a_probe_come_with_a_warning(view):
    screen = view(corpus("pico/probe-walk.bin"), size=(80, 24))
    screen.wait("q quit", without="unreliable")
    for keys, sign in [(["5"], "Enter follow"), (["2"], "Enter zoom"), (["1", "Enter"], "all ←")]:
        screen.press(*keys).wait(sign, "callers are unreliable", "flame graphs.")


def test_an_executable_is_advised_only_where_it_can_help(view):
    for profile, words in [("pico/probe-walk.bin", "with -e"),
                           ("stats-log/raw.log", "only the names")]:
        screen = view(corpus(profile))
        screen.wait("q quit")
        assert ("-e" in screen.press("3").wait(words)) == ("-e" in words)
