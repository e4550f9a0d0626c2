"""A file that grows, or is replaced, under the terminal viewer."""

import re
import shutil

import pytest

from harness import ROOT, corpus, run
from tui.expected import estimate, trace
from tui.terminal import line, selected

LEAK, PHASES = trace("leak"), trace("phases")
AT_END = f"about {estimate('leak', LEAK['live_samples_at_end'])}"
ALLOCATED = f"about {estimate('leak', LEAK['total_samples'])}"


class Growing:
    """The first part of a trace of the corpus."""

    def __init__(self, folder, name, part):
        self.whole = corpus(f"memtrace/{name}.ctf").read_bytes()
        self.path = folder / "running.ctf"
        self.path.write_bytes(self.whole[:int(part * len(self.whole))])

    def grow(self, part=1):
        with self.path.open("ab") as file:
            file.write(self.whole[self.path.stat().st_size:int(part * len(self.whole))])


@pytest.fixture
def leak(tmp_path):
    return Growing(tmp_path, "leak", 0.5)


def test_it_follows_unless_paused(view, leak):
    screen = view(leak.path, "--at", "end", "--by", "function")
    screen.wait("(end)", "Warning", without=AT_END)
    screen.press("/", "Leak.audit", "Enter", "r").wait("has not grown")
    leak.grow(0.75)
    screen.wait("Following the file.", without="Warning")
    screen.press("P").wait("Paused.")
    leak.grow()
    screen.wait("The file has grown", without=AT_END)
    screen.press("r").wait(AT_END, "Paused.", selected("Leak.audit"), without="has grown")


def test_the_peak_moves_with_the_file(view, leak):
    screen = view(leak.path)
    screen.wait("(peak)")
    leak.grow()
    screen.wait(f"(peak): about {estimate('leak', LEAK['peak_live_samples'])}")


def test_a_mark_at_the_end_stays_at_its_time(view, leak):
    screen = view(leak.path, "--at", "end")
    end = re.search(r" at (.*) \(end\)", screen.wait("(end)"))[1]
    screen.press("m").wait(f"from {end} to {end}")
    leak.grow()
    screen.wait(f"from {end} to {LEAK['duration_us'] / 1e6:.2f} s")


def test_a_range_keeps_its_times_when_earlier_events_arrive(view, tmp_path):
    domains = Growing(tmp_path, "domains", 0.5)
    screen = view(domains.path, "--from", "116ms", "--to", "200ms")
    times = re.search(r"from \d+ ms to \d+ ms", screen.wait("live-bytes from"))[0]
    domains.grow()
    screen.wait("Following the file.", times)


def inks(screen):
    """The colour of each row's swatch, by the row's name."""
    rows = re.findall(r"38;5;(\d+)m(?:\x1b\[[\d;]*m)*■.*?((?:Phases|Stdlib)[\w.()]*)",
                      screen.screen(colours=True))
    return {name: ink for ink, name in rows if ink != "243"}


def test_a_colour_stays_with_its_group(view, tmp_path):
    phases = Growing(tmp_path, "phases", 0.5)
    screen = view(phases.path, "--metric", "allocated-bytes", "--by", "function")
    screen.wait("q quit")
    before = inks(screen)
    phases.grow()
    screen.wait(f"about {estimate('phases', PHASES['total_samples'])}", "q quit")
    after = inks(screen)
    kept = [name for name in after if name in before]
    assert [list(before).index(name) for name in kept] != [list(after).index(n) for n in kept]
    assert [before[name] for name in kept] == [after[name] for name in kept]


@pytest.mark.parametrize("keys, shown", [
    (["2", "Down", "Down", "Down"], line("self", "Leak.handle")),
    (["3"], selected("Bytes.make 200")),
    (["4", "Down"], selected("Leak.handle")),
    (["5", "Up"], selected("caller", "Leak.handle")),
])
def test_a_view_keeps_its_subject_and_its_selection(view, leak, keys, shown):
    screen = view(leak.path, "--by", "function", "--user-code", directory=ROOT / "data/demo")
    screen.wait(selected("Leak.audit"))
    screen.press(*keys).wait(shown)
    leak.grow()
    screen.wait("Following the file.", shown)


def test_a_rerun_is_offered_and_then_compared_or_shown(view, leak):
    leak.grow()
    screen = view(leak.path, "--metric", "allocated-bytes")
    screen.wait(ALLOCATED)
    leak.path.write_bytes(b"")
    screen.wait("missing or empty", ALLOCATED)
    leak.path.write_bytes(leak.whole[:30])
    screen.wait("The file was replaced.", ALLOCATED)
    screen.press("r").wait("first packet", ALLOCATED)
    shutil.copyfile(corpus("memtrace/phases.ctf"), leak.path)
    screen.press("d").wait(f"on the base's {estimate('leak', LEAK['total_samples'])}",
                           without="replaced")
    leak.path.write_bytes(leak.whole)
    screen.click_on("show the new run").wait(ALLOCATED, without="base")


def test_a_comparison_with_a_run_that_was_cut_says_so(view, leak):
    screen = view(leak.path)
    screen.wait("Warning: ", "ends inside a packet")
    shutil.copyfile(corpus("memtrace/phases.ctf"), leak.path)
    screen.wait("The file was replaced.")
    screen.press("d").wait("Warning about the base: ", "ends inside a packet")


def test_an_overwritten_cache_is_offered_but_cannot_be_compared(view, tmp_path):
    shown, other = tmp_path / "shown.p", tmp_path / "other.p"
    run("process", corpus("memtrace/phases.ctf"), "-o", shown)
    run("process", corpus("memtrace/leak.ctf"), "-o", other)
    screen = view(shown, "--metric", "allocated-bytes")
    screen.wait("q quit")
    shutil.copyfile(other, shown)
    screen.wait("show the new run", without="compare")
    screen.press("r").wait(ALLOCATED)
