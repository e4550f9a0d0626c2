"""Terminals of every size and kind, hostile names, and the ways out."""

import os
import random
import re
import shlex
import signal

import pytest

from harness import PROFVIEW, ROOT, corpus, refusal
from tui.expected import live, peak_index
from tui.terminal import amount, eventually, line, selected

SHOP = "spacetime/shop-leak.spacetime"
AT_PEAK = f"(peak): {amount(live('shop-leak', peak_index('shop-leak')))}"
MODES = "#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_cursor_flag}"
PLAIN_MODES, VIEWER_MODES = "0 1 0 0", "1 0 1 1"


def test_without_a_terminal_it_points_to_top():
    assert re.search("needs a terminal.*profview top", refusal("view", corpus(SHOP)))


@pytest.mark.parametrize("kind", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_draw_is_refused(view, kind):
    view(corpus(SHOP), TERM=kind).wait(f"type '{kind}'", "profview top", "restored, status 1.")


def test_a_bad_option_is_refused_before_the_screen_opens(view):
    view(corpus(SHOP), "--snapshot", 40).wait("snapshot", "restored, status 1.")
    view(corpus(SHOP), "--size", "1..").wait("--size", re.compile("restored, status [12]"))


def test_a_profile_from_a_pipe(view):
    screen = view("-", before=f"cat {shlex.quote(str(corpus(SHOP)))} |")
    screen.wait(AT_PEAK)
    screen.press("$").wait(f"(end): {amount(live('shop-leak', -1))}")


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_quitting_restores_the_terminal(shop, key):
    screen = shop()
    assert screen.show(MODES) == VIEWER_MODES
    screen.press(key).wait("restored, status 0.", without="Share")
    assert screen.show(MODES) == PLAIN_MODES


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGABRT])
def test_a_signal_restores_the_terminal(shop, tmp_path, number):
    screen = shop()
    os.kill(int((tmp_path / "pid").read_text()), number)
    screen.wait(f"restored, status {128 + number}.")
    assert screen.show(MODES) == PLAIN_MODES


def test_suspending(terminal):
    screen = terminal(["bash", "--norc", "-i"], PS1="ready>", HISTFILE="")
    screen.wait("ready>")
    screen.type(shlex.join([str(PROFVIEW), "view", str(corpus(SHOP))]) + "\n").wait(AT_PEAK)
    screen.press("C-z").wait("Stopped")
    assert screen.show(MODES) == PLAIN_MODES
    screen.resize(70, 20).type("fg\n").wait(AT_PEAK, re.compile(r"\A(.*\n){19}.{60,65}quit\n"))
    screen.press("Left").wait("live-bytes at", without="(peak)")
    eventually(lambda: screen.show(MODES) == VIEWER_MODES, lambda: screen.show(MODES))


def test_every_view_survives_a_tiny_window(shop):
    screen = shop("--user-code", "--by", "line")
    for size in [(40, 12), (31, 17), (12, 4), (2, 2), (1, 1), (200, 3), (3, 60)]:
        screen.resize(*size)
        for key in "234569F?1":
            screen.press(key, "PgDn", "Up")
        screen.press("/", "wider than the window", "Enter", "g")
    screen.resize(40, 6).wait(selected("MB", "shop.ml:"), "live-bytes at", "q quit", without="▲")
    screen.resize(120, 40).wait(AT_PEAK, "▲", "Trend")


def test_ascii_for_a_locale_without_utf8(view):
    screen = view(corpus("spacetime/zoo.spacetime"), "--by", "file", LC_ALL="C")
    texts = [screen.wait("###", "+--", selected(), "gen/<b>caf? & co;x y.ml"),
             screen.press("Enter").wait("all <"),
             screen.press("2").wait(selected("all"))]
    assert all(text.isascii() for text in texts)


def test_no_color(shop):
    screen = shop(NO_COLOR="1")
    text = screen.screen(colours=True)
    codes = {code for codes in re.findall(r"\x1b\[([\d;]*)m", text) for code in codes.split(";")}
    assert codes <= {"0", "1", "7", "39", "49"}
    swatches = re.findall(r"^[ ▸](\S) .*%", screen.screen(), re.MULTILINE)[:3]
    assert len(set(swatches)) == 3


def test_escape_sequences_stay_text(view, tmp_path):
    screen = view(corpus("spacetime/zoo.spacetime"))
    screen.wait("q quit")
    screen.press("9").wait(r"=half <script>alert(1)</script>\x1b[31m\x0a\xff")

    (tmp_path / "shop.ml").write_bytes(b"\r\n" * 28 + b"\tlet \x1b]2;title\x07 \xc2\x9b\r\n")
    screen = view(corpus(SHOP), "--user-code", "--at", "end")
    screen.wait("q quit")
    screen.press("3").wait(selected(r"29         let \x1b]2;title\x07 \xc2\x9b" + "\n"))
    assert screen.show("#{pane_title}") != "title"


def test_wide_and_long_names_are_cut_in_the_middle(view, tmp_path):
    path = tmp_path / ("始" + "漢字" * 30 + "終.spacetime")
    path.write_bytes(corpus(SHOP).read_bytes())
    for width in (100, 101):
        text = view(path, size=(width, 24)).wait(line("始漢", "…", "字終.spacetime"), AT_PEAK)
        assert "live-bytes" in text.splitlines()[1]


@pytest.mark.parametrize("profile", [SHOP, "memtrace/phases.ctf", "stats-log/raw.log",
                                     "spacetime/no-snapshots.spacetime"])
def test_any_sequence_of_keys_is_harmless(view, profile):
    keys = [*"123456789?FjkhlHLgG0p$[]m+-ibBsRufxXUCcnN/tawz<>", "C-d", "C-u", "Space",
            "Tab", "BTab", "PgDn", "PgUp", "C-g", *["Enter", "Down", "BSpace"] * 4]
    chance = random.Random(profile)
    screen = view(corpus(profile), directory=ROOT / "tests/corpus/spacetime/src")
    screen.wait("q quit")
    for _ in range(30):
        screen.resize(chance.randint(1, 140), chance.randint(1, 50))
        screen.press(*chance.choices(keys, k=10))
    screen.resize(80, 24).press("C-g", "1", "q").wait("restored, status 0.")
