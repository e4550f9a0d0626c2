"""Keys that must do one thing and no more, and the ways back."""

import os
import re
from pathlib import Path

import pytest

from harness import corpus
from tui.expected import estimate, live, shop_through, trace
from tui.terminal import amount, eventually, line, selected

OWN_LINES = ["--by", "line", "--at", "end", "--user-code"]
AT_END = f"(end): {amount(live('shop-leak', -1))}"


def send(screen, text):
    """Bytes as a terminal would send them for one key."""
    screen.tmux("send-keys", "-H", *(f"{ord(character):x}" for character in text))
    return screen


def place(screen, number):
    return screen.wait(re.compile(f" {number}/\\d+ *\n"))


@pytest.mark.parametrize("kind", ["screen-256color", "tmux-256color", "vt100"])
def test_shift_and_an_arrow_moves_through_time_and_keeps_the_filters(shop, kind):
    screen = shop("--snapshot", 4, "--user-code", TERM=kind)
    send(screen, "\x1b[1;2C").wait(f": {amount(live('shop-leak', 9))}", "--user-code", "Share")
    send(screen, "\x1b[1;2D").wait(f": {amount(live('shop-leak', 4))}", "--user-code", "Share")


def test_unknown_sequences_do_nothing(shop):
    screen = shop(*OWN_LINES, TERM="screen-256color")
    screen.press("Enter").wait("all ←")
    sequences = ["\x1b[1;5C", "\x1b[1;6q", "\x1b[25;2~", "\x1bO2S", "\x1b[[C", "\x1b[3$",
                 "\x1b[?1;2$y", "\x1b]0;qC\x07", "\x1bP1$rq\x1b\\", "\x1b[" + "1;" * 40 + "C"]
    send(screen, "".join(sequences) + "c").wait("all ←", "--user-code", "at 10.0 s", without="▲")
    screen.press("/")
    send(screen, "a" + "".join(sequences) + "z").wait("\n/az\n")


def wait_until_idle(tmp_path):
    status = Path("/proc", (tmp_path / "pid").read_text().strip(), "status")
    eventually(lambda: re.search(r"(?s)sleeping.*ShdPnd:\s+0+\n", status.read_text()))


def test_alt_and_a_letter_does_nothing(shop, tmp_path):
    screen = shop(*OWN_LINES)
    screen.press("Enter").wait("all ←")
    wait_until_idle(tmp_path)
    send(screen, "\x1bCc").wait("all ←", "--user-code", without="▲")


def test_keys_that_queue_up_are_told_from_alt_and_a_letter(shop, tmp_path):
    """An editor that reads nothing keeps the viewer busy for as long as the test likes."""
    os.mkfifo(tmp_path / "gate")
    editor = f"stty -icanon echo echoctl; echo busy; read word <{tmp_path}/gate #"
    screen = shop(*OWN_LINES, EDITOR=editor)
    screen.press("Enter", "Enter").wait(line("all ←", "shop.ml:29", "shop.ml:49"))
    screen.press("e").wait("busy")
    echo = ""
    for key in ["\x1bC", "\x1b", "c", "\x1bq"]:
        echo += key.replace("\x1b", "^[")
        send(screen, key).wait(echo)
        wait_until_idle(tmp_path)
    (tmp_path / "gate").write_text("go\n")
    screen.wait(re.compile("all ← shop.ml:29 +a all"), "--user-code", "q quit", without="▲")


def test_q_closes_only_the_help_and_ctrl_c_only_a_prompt(shop):
    screen = shop("--at", "end")
    screen.press("?").wait("q close")
    screen.press("q").wait(AT_END, "q quit")
    screen.press("t", "1").wait("Go to time: 1")
    screen.press("C-c").wait(AT_END, "q quit")
    screen.press("?").wait("q close")
    screen.press("C-c").wait("restored, status 0.")


def test_pages_and_half_pages(shop):
    screen = shop("--at", "end")
    rows = int(screen.show("#{pane_height}")) - 5  # four lines of headings, and one of keys
    screen.press("c").wait(re.compile(f"(^.■.*\n){{{rows}}}", re.MULTILINE), without="▲")
    page, half = rows - 1, rows // 2
    place(screen.press("C-d"), 1 + half)
    place(screen.press("C-u", "Space"), 1 + page)
    place(screen.press("C-u"), 1 + page - half)


def test_one_escape_undoes_a_zoom_of_several_levels(shop):
    screen = shop(*OWN_LINES)
    box = line(amount(shop_through("shop.ml:29")), "self", "shop.ml:29")
    screen.press("2", "Down", "Down", "Down").wait(box)
    screen.press("Enter").wait(line("all →", "shop.ml:76", "shop.ml:49", "shop.ml:29"))
    screen.press("Escape").wait(box, AT_END, without="all →")


def test_one_escape_undoes_following_a_call(shop):
    screen = shop(*OWN_LINES)
    screen.press("5", "Up", "Enter", "Up", "Enter").wait("shop.ml:76: total")
    screen.press("Escape").wait("shop.ml:49: total", selected("caller", "shop.ml:76"))
    screen.press("Escape").wait("shop.ml:29: total")
    screen.press("Escape").wait("Share")


def test_one_escape_undoes_going_to_the_next_value(shop):
    screen = shop(*OWN_LINES, size=(80, 24))
    first = screen.press("3").wait(selected(" 29 ", "Bytes.make 200"), "from column")
    second = screen.press("Enter").wait(selected(amount(shop_through("shop.ml:32")), " 32 "))
    screen.press("Enter").wait(without=selected(" 32 "))
    screen.press("Escape").wait(second)
    screen.press("Escape").wait(first)
    screen.press("Escape").wait("Share")


def test_enter_on_a_verdict_opens_no_other_line(shop):
    screen = shop(*OWN_LINES)
    screen.press("6", "g", "Enter").wait(selected("Leak:"), "This line has no source")


def test_one_escape_undoes_the_choice_of_a_bar(view):
    screen = view(corpus("memtrace/leak.ctf"), "--at", "end")
    screen.wait("q quit")
    screen.press("7", "/", "128 B to", "Enter", "Enter").wait("--size 128..255", "Share")
    screen.press("Enter").wait("all ←")
    screen.press("Escape").wait("--size 128..255", without="all ←")
    total = estimate("leak", trace("leak")["live_samples_at_end"])
    screen.press("Escape").wait(selected("128 B to 256 B"), f"about {total}", without="filters:")


def test_one_escape_undoes_the_choice_of_a_part_of_the_memory(view):
    screen = view(corpus("recording/svc.profview"))
    screen.wait("q quit")
    screen.press("M", "/", "native", "Enter", "Enter").wait("native-bytes at")
    screen.press("Escape").wait(selected("native memory"))
    screen.press("Escape").wait("live-bytes at")


def test_one_key_returns_to_the_root(shop):
    screen = shop(*OWN_LINES)
    screen.press("Enter", "Enter").wait(line("all ←", "shop.ml:29", "shop.ml:49", "a all"))
    screen.press("3", "a").wait(AT_END, "Share", selected("shop.ml:29"), without="all ←")
    screen.press("2", "Down", "Enter", "Down", "Enter").wait(line("all →", "→"))
    screen.press("a").wait(AT_END, "R fold", without="all →")
