"""Names, lines and inlined frames from real executables. Made-up captures carry the addresses."""

import struct
import subprocess

import pytest

from harness import corpus, refusal, report, run

PROGRAM = """\
static volatile int sink;

static inline __attribute__((always_inline)) void inner(int x)
{
    sink = x * 3;
}

static inline __attribute__((always_inline)) void middle(int x)
{
    inner(x + sink);
    sink = 7;
}

__attribute__((noinline)) void outer(int x)
{
    middle(x);
    sink = 9;
}

int main(void)
{
    outer(sink);
    return 0;
}
"""


def capture(tmp_path, addresses):
    path = tmp_path / "capture"
    path.write_bytes(b"".join(struct.pack("<3I", 0xB0000001, time, address)
                              for time, address in enumerate(addresses)))
    return path


def build(tmp_path, *options, compiler="gcc", source="program.c"):
    (tmp_path / source).write_text(PROGRAM)
    subprocess.run([compiler, "-O2", "-no-pie", *options, source, "-o", "program"], cwd=tmp_path,
                   check=True)
    return tmp_path / "program"


def addresses_in(program, symbol):
    table = subprocess.check_output(["nm", "-S", program], text=True)
    start, size = next(line.split()[:2] for line in table.splitlines() if line.endswith(symbol))
    return range(int(start, 16), int(start, 16) + int(size, 16), 2)


def stacks(path, by, *executables):
    """Each stack, innermost frame first and without its core."""
    options = [word for executable in executables for word in ("-e", executable)]
    text = run("export", path, *options, "--format", "folded", "--by", by, "-o", "-").stdout
    return {tuple(line.rsplit(" ", 1)[0].split(";")[:0:-1]) for line in text.splitlines()}


@pytest.mark.parametrize("debug", [["-gdwarf-4"], ["-gdwarf-5"], ["-g", "-gz"]], ids=" ".join)
def test_inlined_c_frames(tmp_path, debug):
    program = build(tmp_path, *debug)
    samples = capture(tmp_path, addresses_in(program, " outer"))
    assert ("inner", "middle", "outer") in stacks(samples, "function", program)
    assert stacks(samples, "symbol", program) == {("outer",)}
    rows = report("top", samples, "-e", program, "--by", "line", "--limit", 0)["rows"]
    places = {(row["function"], row["file"], row["line"]) for row in rows}
    source = str(tmp_path.resolve() / "program.c")
    assert {("inner", source, 5), ("middle", source, 10), ("outer", source, 16)} <= places


def test_without_debug_information(tmp_path):
    program = build(tmp_path)
    samples = capture(tmp_path, addresses_in(program, " outer"))
    assert stacks(samples, "function", program) == {("outer",)}


def test_cpp_names_are_demangled(tmp_path):
    program = build(tmp_path, "-g", compiler="g++", source="program.cc")
    samples = capture(tmp_path, addresses_in(program, " _Z5outeri"))
    assert ("inner", "middle", "outer") in stacks(samples, "function", program)
    assert stacks(samples, "symbol", program) == {("_Z5outeri",)}


def test_an_object_file_is_refused(tmp_path):
    line = refusal("top", capture(tmp_path, [0]), "-e", build(tmp_path, "-c"))
    assert "not a linked executable" in line


@pytest.mark.parametrize("name", ["md_calls", "md_tricks", "arm_calls"])
def test_cross_compiled_lines(tmp_path, name):
    expected = [line.split("\t") for line in corpus(f"mame/{name}.lines").read_text().splitlines()]
    samples = capture(tmp_path, [int(address, 16) for address, *_ in expected])
    functions = {tuple(place.split()[0] for place in places) for _, *places in expected}
    assert stacks(samples, "function", corpus(f"mame/{name}.elf")) == functions
    rows = report("top", samples, "-e", corpus(f"mame/{name}.elf"), "--by", "line", "--limit", 0)
    lines = {f"{row['file']}:{row['line']}" for row in rows["rows"] if row["line"]}
    assert lines == {place.split()[1] for _, *places in expected for place in places
                     if not place.endswith((":0", ":?"))}


def test_a_list_with_thumb_bits_and_data(tmp_path):
    (tmp_path / "list").write_text("00000100 t $t\n00000101 T first\n00000121 t second\n"
                                   "00000140 R table\n         U missing\n")
    samples = capture(tmp_path, [0x100, 0x120, 0x140])
    assert stacks(samples, "symbol", tmp_path / "list") == \
        {("first",), ("second",), ("0x00000140",)}


def test_the_nearest_symbol_of_several_lists(tmp_path):
    (tmp_path / "rom").write_text("0000 T boot\n")
    (tmp_path / "game").write_text("4000 T play\n")
    samples = capture(tmp_path, [0, 0x4002])
    assert stacks(samples, "symbol", tmp_path / "rom", tmp_path / "game") == {("boot",), ("play",)}


@pytest.mark.parametrize("profile, executable", [
    ("pico/two-core.bin", "mame/md_tricks.elf"), ("mame/md_calls.tr", "mame/md_tricks.elf"),
    ("mame/md_tricks.tr", "mame/md_calls.elf"), ("mame/md_calls.tr", "pico/demo.elf"),
    ("mame/sg_calls.tr", "mame/arm_calls.elf"), ("mame/md_hblank.tr", "mame/md_calls.elf")])
def test_another_program_on_a_bare_machine(profile, executable):
    done = run("top", corpus(profile), "-e", corpus(executable), "--json")
    assert "wrong executable" in done.stderr
    assert done.stdout == run("top", corpus(profile), "--json").stdout


def test_another_build_for_arm(tmp_path):
    """Moved a little, the code still lies in functions, but some of it among their constants."""
    words = corpus("pico/two-core.samples.tsv").read_text().splitlines()[1:]
    moved = [int(line.split("\t")[3].split()[0], 16) + 16 for line in words]
    assert "wrong executable" in run("top", capture(tmp_path, moved), "-e",
                                     corpus("pico/demo.elf")).stderr
