"""The chart, the table and time, on Spacetime profiles."""

import re

import pytest

from harness import corpus
from tui.expected import WORD, live, peak_index, shop_own_lines, shop_through, snapshots
from tui.terminal import amount, line, selected

SHOP = snapshots("shop-leak")
PEAK = peak_index("shop-leak")


def moment(index):
    """The summary line at one of shop-leak's snapshots."""
    time = SHOP[index]["time"]
    when = f"{time * 1000:.0f} ms" if time < 1 else f"{time:#.3g} s"
    return line(f"live-bytes at {when}", f": {amount(live('shop-leak', index))}")


def test_opens_at_the_peak_with_chart_events_and_keys(shop):
    screen = shop().wait(moment(PEAK), "(peak)", f"peak {amount(live('shop-leak', PEAK))}",
                         line("▿load", "▿serve", "▿report"), "heap size", "▲",
                         line("Enter split", "Tab metric", "? help"))
    assert re.search(r"MB ┤.*█", screen)
    assert re.search(r"0 └.*─┬─", screen)


def test_the_heap_line_stays_while_frames_are_hidden_and_goes_with_a_focus(shop):
    shop("--user-code").wait("heap size")
    assert "heap" not in shop("--focus", "Shop").screen()


def test_a_heap_that_would_squash_the_chart_is_only_named(view):
    largest = WORD * max(snapshot["heap_words"] for snapshot in snapshots("zoo"))
    view(corpus("spacetime/zoo.spacetime")).wait(f"the heap reaches {amount(largest)}",
                                                 without="heap size")


def test_rows_have_the_colours_of_their_layers(shop):
    lines = shop().screen(colours=True).splitlines()
    heading = next(y for y, text in enumerate(lines) if "Share" in text)
    chart = "\n".join(lines[:heading])
    inks = [re.search(r"38;5;(\d+)m(\x1b\[[\d;]*m)*■", text)[1] for text in lines[heading + 1:][:3]]
    assert len(set(inks)) == 3
    assert all(f"8;5;{ink}m" in chart for ink in inks)


def test_moves_through_time(shop):
    screen = shop()
    for keys, index in [(["Left"], PEAK - 1), (["l", "Right"], PEAK + 1), (["0"], 0),
                        (["h", "l"], 1), (["$"], -1), (["Right", "Left"], -2), (["p"], PEAK),
                        (["0", "]"], 4), (["]"], 22), (["["], 4), (["L"], 9), (["H"], 4),
                        (["t", "3.1", "Enter"], 11)]:
        screen.press(*keys).wait(moment(index))
    screen.press("t", "2x", "Enter").wait("'2x' is not a time", "Go to time: 2x", moment(11))
    screen.press("BSpace", "Enter").wait(moment(7), without="not a time")


def test_a_typed_time_must_have_the_unit_of_the_axis(shop, view):
    shop().press("t", "3,100 MS", "Enter").wait(moment(11))
    screen = view(corpus("mame/sg_calls.tr"), size=(160, 40))
    screen.wait("q quit")
    screen.press("t", "1min", "Enter").wait("counted in instructions", "Go to time: 1min")


def test_a_burst_of_keys_loses_none(shop):
    shop().press("0", *["Right"] * 30, *["Left"] * 7).wait(moment(23))


def test_zoom_follows_the_moment(shop):
    screen = shop("--snapshot", 0)
    screen.press("+").wait(f"max {amount(live('shop-leak', 19))}", without="report")
    screen.press("$").wait(moment(-1), "report", without="load")
    screen.press("-").wait("load", "report")


def test_tab_goes_round_the_metrics_and_keeps_the_moment(shop):
    calls = corpus("spacetime/shop-leak.calls.txt").read_text().splitlines()
    screen = shop("--snapshot", 11)
    screen.press("Tab").wait(f"live-blocks at 3.00 s: {SHOP[11]['live_blocks']:,}")
    screen.press("Tab").wait(
        f"allocated-bytes at 3.00 s: {amount(SHOP[11]['allocated_words'] * WORD)}")
    screen.press("Tab").wait(
        f"calls over the whole run: {sum(int(text.split()[-1]) for text in calls):,}", without="▲")
    screen.press("Right").wait("has no moments")
    screen.press("BTab", "BTab", "BTab").wait(moment(11))


def test_mark_shows_the_change_since(shop):
    change = amount(live("shop-leak", 11) - live("shop-leak", 7))
    summary = f"from 2.00 s to 3.00 s: +{change} on {amount(live('shop-leak', 7))}"
    screen = shop("--snapshot", 7)
    screen.press("m", "l", "l", "l", "l").wait(summary, "△", line("Self +/-", "Self was"))
    screen.press("m").wait(moment(11), without="△")
    shop("--from", 2, "--to", 3).wait(summary)


def test_my_code_only_then_down_to_the_callers_and_back(shop):
    size = amount(shop_own_lines()["shop.ml:29"])
    screen = shop("--by", "line", "--at", "end")
    screen.press("u").wait("--user-code", selected(size, "shop.ml:29"))
    screen.press("Enter").wait(line("all ←", "shop.ml:29"), selected(size, "100", "shop.ml:49"))
    screen.press("Enter").wait(selected(size, "shop.ml:76"))
    screen.press("BSpace").wait(selected("shop.ml:49"))
    screen.press("Escape").wait(selected("shop.ml:29"), without="all ←")


def test_inverted_starts_from_the_outermost_frame(shop):
    screen = shop("--by", "line", "--at", "end", "--user-code")
    screen.press("i").wait("outermost first",
                           selected(amount(shop_through("shop.ml:76")), "shop.ml:76"))


def test_grouping_sorting_and_searching(shop):
    screen = shop("--at", "end", "--user-code")
    screen.press("b").wait("by line")
    screen.press("s").wait("Total▾", selected(amount(shop_through("shop.ml:76")), "shop.ml:76"))
    screen.press("/", "SHOP.ML:32").wait(selected("shop.ml:32"), "/SHOP.ML:32")
    screen.press("Escape").wait(selected("shop.ml:76"), "q quit")
    screen.press("/", "ml:32", "Enter", "g", "n").wait(selected("shop.ml:32"), "q quit")
    screen.press("/", "nowhere", "Enter").wait("/nowhere: no match in your code")
    screen.press("b", "s").wait("by function", "Name▾")


def test_the_selected_row_stays_as_time_moves(shop):
    screen = shop("--by", "line", "--at", "end", "--user-code")
    screen.wait(selected("shop.ml:29"))
    screen.press("t", "1.5", "Enter").wait(moment(5), selected("shop.ml:29"))
    screen.press("0").wait(moment(0), selected(" 0 B", "shop.ml:29"))
    screen.press("$").wait(selected(amount(shop_own_lines()["shop.ml:29"]), "shop.ml:29"))


def test_focus_ignore_and_hide(shop):
    size = shop_through("shop.ml:29")
    screen = shop("--by", "line", "--at", "end", "--user-code")
    screen.press("f").wait(line("--focus", "Shop", "create"), line("at 10.0 s", amount(size)))
    screen.press("U", "g", "X").wait("--ignore", f": {amount(live('shop-leak', -1) - size)}")
    screen.press("U", "g", "x").wait("--hide", moment(-1), selected("shop.ml:49"))
    screen.press("C").wait(moment(-1), without="filters:")


def test_a_bad_pattern_stays_at_the_prompt_to_be_mended(shop):
    screen = shop("--at", "end")
    screen.press("F").wait(selected("--focus"), without="--lifetime")
    screen.press("Enter", "(Shop.create", "Enter").wait(
        re.compile(r"'\(Shop.create'.*\n--focus RE: \(Shop.create\n"), without="filters:")
    screen.press(")", "Enter", "1").wait(line("at 10.0 s", amount(shop_through("shop.ml:29"))))
    screen.press("F", "Enter", "(", "Enter").wait("is malformed")
    screen.press("Escape").wait("q quit")
    screen.press("1").wait("--focus (Shop.create)\n", "Share")


def test_inverting_keeps_the_column_that_was_sorted_by(shop):
    screen = shop("--by", "line", "--at", "end", "--user-code")
    screen.press("s").wait("Total▾")
    screen.press("i").wait("outermost first", "Total▾",
                           selected(amount(shop_through("shop.ml:76")), "shop.ml:76"))


def test_enter_on_an_empty_table_is_harmless(shop):
    screen = shop("--focus", "no such frame")
    screen.press("Enter", "Down", "PgDn", "G", "f", "e", "3", "4", "5", "/", "a", "Enter", "2",
                 "Enter", "Down").wait("R fold", ": 0 B", without="(peak)")
    screen.press("Escape").wait("Share")
    screen.press("$", "c")
    screen.wait('The focus "no such frame" matches no function', "Share", without="▲")
    screen.press("C").wait(moment(-1))


def test_difference_from_a_base(view):
    old, new = live("shop-leak", -1), live("shop-fixed", -1)
    change = shop_own_lines("shop-fixed")["shop.ml:29"] - shop_own_lines()["shop.ml:29"]
    screen = view(corpus("spacetime/shop-fixed.spacetime"), "--by", "line",
                  "--base", corpus("spacetime/shop-leak.spacetime"))
    screen.wait(f"{amount(new - old)} on the base's {amount(old)}", "╌ base")
    screen.press("u").wait(
        selected(amount(change), amount(shop_own_lines()["shop.ml:29"]), "shop.ml:29"))
    screen.press("2").wait(line(amount(new - old), "self"))


@pytest.mark.parametrize("kind", ["tmux-256color", "xterm-256color"])
def test_the_mouse(shop, kind):
    screen = shop("--by", "line", "--at", "end", "--user-code", TERM=kind)
    screen.click_on("shop.ml:32").wait(selected("shop.ml:32"))
    screen.click_on("shop.ml:32").wait(line("all ←", "shop.ml:32"))
    screen.click_on("all ←").wait(selected("shop.ml:32"), without="all ←")
    screen.click(30, 30, button=64).click(30, 30, button=64).wait(selected("shop.ml:29"))
    screen.click_on("Name").wait("Name▾")
    screen.click_on("▿serve").wait(moment(4))
    screen.click_on("live-blocks").wait(f": {SHOP[4]['live_blocks']:,}")
    screen.click_on("6 Leaks").wait("Growth")


def test_a_killed_process_shows_totals_and_says_why(view):
    view(corpus("spacetime/killed.spacetime")).wait(
        "did not exit normally", f"peak {amount(live('killed', peak_index('killed')))}", "╌")


def test_no_snapshots_still_shows_the_calls(view):
    calls = corpus("spacetime/no-snapshots.calls.txt").read_text().splitlines()
    screen = view(corpus("spacetime/no-snapshots.spacetime"))
    screen.wait("CPU time")
    screen.press("Right", "p", "0", "m", "+").click_on(" calls ")
    screen.wait(f"over the whole run: {sum(int(text.split()[-1]) for text in calls):,}")
