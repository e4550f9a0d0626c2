"""What the screen shows for memtrace traces and for CPU profiles."""

import re

from harness import corpus
from tui.expected import WORD, blocks, estimate, samples_at_end, trace
from tui.terminal import line, selected

LEAK = trace("leak")


def test_memtrace_values_are_marked_as_estimates(view):
    screen = view(corpus("memtrace/leak.ctf"), "--by", "function", "--user-code")
    screen.wait(f"at 2.49 s (peak): about {estimate('leak', LEAK['peak_live_samples'])}",
                "sample rate 0.0005")
    audit = samples_at_end("leak", lambda frames: any("Leak.audit@" in f for f in frames))
    rare = samples_at_end("leak", lambda frames: any("Leak.handle@leak.ml:36" in f for f in frames))
    assert audit > 1000 and rare < 5
    screen.press("$").wait(f"about {estimate('leak', LEAK['live_samples_at_end'])}",
                           line(f" {estimate('leak', audit)}", "%", "Leak.audit"),
                           re.compile(r"■ +~.*Leak\.(handle|remember)"))
    screen.press("6").wait(selected("B/s", "Leak.audit"))
    screen.press("9").wait(line("executable", LEAK["executable"]), line("pid", str(LEAK["pid"])))


def test_block_filters(view):
    phases = trace("phases")
    screen = view(corpus("memtrace/phases.ctf"), "--metric", "allocated-bytes")
    screen.wait(f"about {estimate('phases', phases['total_samples'])}")
    screen.press("F", "/", "heap", "Enter", "Enter", "external", "Enter", "1")
    screen.wait("--heap external", f"about {estimate('phases', phases['external_samples'])}")
    screen.press("F", "Enter", "C-u", "major", "Enter", "1")
    screen.wait("filters: --heap major\n", f"about {estimate('phases', phases['major_samples'])}")
    screen.press("F", "Enter", "C-u", "stack", "Enter").wait("'stack'", ": stack\n",
                                                             selected("--heap", "major"))
    screen.press("C-u", "Enter", "1")
    screen.wait(f"about {estimate('phases', phases['total_samples'])}", without="filters:")


def test_a_bin_of_a_histogram_becomes_a_filter(view):
    lines = estimate("leak", samples_at_end(  # Bytes.make 200, and nothing else of that size
        "leak", lambda frames: "Bytes.make" in frames[0] and "Leak.audit" in frames[1]))
    screen = view(corpus("memtrace/leak.ctf"), "--at", "end")
    screen.wait("q quit")
    screen.press("7").wait(line("128 B to 256 B", lines), "lifetime")
    screen.press("/", "128 B to", "Enter", "Enter").wait("--size 128..255", f"about {lines}")


def test_a_bin_narrows_the_filter_and_keeps_the_moment(view):
    def live(low, high):
        return sum(block.samples for block in blocks("leak")
                   if block.collected is None and low <= block.length * WORD <= high)

    assert 0 < live(24, 31) < live(16, 31)
    screen = view(corpus("memtrace/leak.ctf"), "--at", "end", "--size", "24..")
    screen.wait("q quit")
    screen.press("7", "/", "16 B to", "Enter", "Enter").wait(
        "Share", f"(end): about {estimate('leak', live(24, 31))}")


def test_blocks_that_were_never_freed_are_marked(view):
    kept = sum(block.samples for block in blocks("leak")
               if block.collected is None and LEAK["duration_us"] - block.allocated >= 2e6)
    screen = view(corpus("memtrace/leak.ctf"), "--metric", "allocated-bytes", size=(120, 70))
    screen.wait("q quit")
    screen.press("7").wait("Never freed", "Dashed blocks were never freed",
                           line("2 s to 5 s", estimate("leak", kept)), "╍")


def test_the_timeline_leads_to_the_longest_call_and_gives_whole_lengths(view):
    rows = [row.split("\t") for row in
            corpus("stats-log/raw.expected.tsv").read_text().splitlines()[1:]]
    longest = sorted((int(row[4]) for row in rows), reverse=True)
    screen = view(corpus("stats-log/raw.log"), size=(80, 24))
    screen.wait("q quit")
    text = screen.press("8", "s", "s").wait("Longest▾", selected("Snap::Checkpointer::checkpoint"))
    shown = [float(each) for each in re.findall(r"s +([\d.]+) ms  ", text)]
    assert shown[:8] == [each / 1000 for each in longest[:8]]
    screen.press("Enter").wait(f"takes {longest[0] // 1000} ms",
                               selected(" 1 ", "157 ms", "157 ms"),
                               line("Child creation", "105 ms", "▶"), "only this stretch")
    screen.press("Escape").wait(selected(" 2 ", "269 ms"), without="only this stretch")


def test_a_lane_leads_to_its_own_function(view):
    total = corpus("stats-log/raw.expected.tsv").read_text().splitlines()[1].split("\t")[1]
    screen = view(corpus("stats-log/raw.log"))
    screen.wait(selected("Child creation"))
    screen.press("8").wait(selected("Snap::Checkpointer::checkpoint"))
    screen.press("5").wait(f"Snap::Checkpointer::checkpoint(): total {int(total) // 1000} ms")
    screen.press("Escape").wait("Longest")
    screen.press("f").wait(line("--focus", "checkpoint"), "_copy_all", without="Snap::Restorer")


def test_a_cpu_profile_says_nothing_of_heaps(view):
    folded = corpus("mame/md_calls.folded").read_text().splitlines()
    total = sum(int(text.split()[-1]) for text in folded)
    name, _, flat, _, inclusive, *_ = \
        corpus("mame/md_calls.funcs").read_text().splitlines()[1].split()
    screen = view(corpus("mame/md_calls.tr"), "-e", corpus("mame/md_calls.elf"), "--by", "symbol",
                  size=(120, 90))
    texts = [screen.wait(line("instructions at", f"(end): {total:,}"),
                         selected(f"{int(flat):,}", f"{int(inclusive):,}", name)),
             screen.press("6", "7", "p", "F").wait("--focus"),
             screen.press("9").wait("format"),
             screen.press("?").wait("Mouse")]
    for text in texts:
        assert not re.search("heap|leak|peak|alloc|block", text, re.IGNORECASE)


def test_the_timeline_of_a_log(view):
    rows = corpus("stats-log/raw.expected.tsv").read_text().splitlines()
    calls, total, own, _, longest, _ = rows[1].split("\t")
    screen = view(corpus("stats-log/raw.log"), size=(200, 50))
    screen.wait("8 Timeline")
    screen.press("8").wait(line("Snap::Checkpointer::checkpoint", f" {calls} ",
                                *(f"{int(us) / 1000:#.3g}".rstrip(".") + " ms"
                                  for us in (total, own, longest)), "▆"))
