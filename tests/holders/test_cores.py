"""A core gives what the process gave, and a bad one gives its cause."""

import json
import random
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import PROFVIEW, refusal, report, run
from holders.programs import assert_has, program, sizes, started, waiting

SECRET = b"password-in-the-heap"


def gcore(process, folder):
    subprocess.run(["gcore", "-o", folder / "core", str(process.pid)], check=True,
                   capture_output=True)
    return folder / f"core.{process.pid}"


@pytest.fixture(scope="module")
def structures(tmp_path_factory):
    with waiting(program("structures")) as process:
        process.core = gcore(process, tmp_path_factory.mktemp("core"))
    del process.truth["live"]
    return process


def test_a_core_from_gcore(structures):
    assert_has(sizes("-e", *program("structures"), structures.core), structures.truth)


def test_a_core_is_no_processed_file(structures):
    assert "this is a core file: leave out -p" in refusal("top", "-p", structures.core)


def test_threads_and_plugins_in_a_core(tmp_path):
    with waiting(program("roots")) as process:
        core = gcore(process, tmp_path)
    names = ["stack of Roots.main", "stack of Roots.worker", "Loaded.cache"]
    assert_has(sizes(core), {name: process.truth[name] for name in names})


def allow_cores():
    _, most = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (most, most))


# Elsewhere the kernel hands its cores to a service, from which a test cannot take them.
if Path("/proc/sys/kernel/core_pattern").read_text() == "core\n" and \
        resource.getrlimit(resource.RLIMIT_CORE)[1] == resource.RLIM_INFINITY:
    def test_a_core_from_the_kernel(tmp_path):
        with waiting(program("structures"), cwd=tmp_path, preexec_fn=allow_cores) as process:
            process.send_signal(signal.SIGABRT)
            process.wait()
        [core] = tmp_path.glob("core*")
        del process.truth["live"]
        assert_has(sizes("-e", *program("structures"), core), process.truth)


def test_a_compressed_core_through_a_pipe(structures):
    packed = subprocess.check_output(["zstd", "-c", structures.core])
    found = report("holders", "-", stdin=packed)["holders"]
    assert_has({root["name"]: root["retained_bytes"] for root in found}, structures.truth)


def test_every_command_reads_a_core(structures, tmp_path):
    core, truth = structures.core, structures.truth
    rows = report("top", core, "--by", "function", "--inverted", "--limit", 0)["rows"]
    assert_has({row["name"]: row["total"] for row in rows}, truth)
    focused = report("top", core, "--focus", r"^Structures\.map$")
    assert focused["total"] == truth["Structures.map"]
    folded = run("export", core, "-f", "folded", "--by", "function", "-o", "-").stdout
    assert "Structures.giant;array 36000008\n" in folded
    run("check", core, "--max-peak", "60MB")
    run("check", core, "--max-peak", "40MB", status=3)
    assert report("leaks", core)["verdict"] == "undecided"
    run("process", core, "-o", tmp_path / "core.p")
    assert_has(sizes(tmp_path / "core.p"), truth)


@pytest.mark.linux
def test_nothing_that_is_saved_has_a_string_of_the_heap(structures, tmp_path):
    assert SECRET in structures.core.read_bytes()
    run("process", structures.core, "-o", tmp_path / "core.p")
    dumped = subprocess.check_output([PROFVIEW, "holders", tmp_path / "core.p", "--json"])
    page = run("export", structures.core, "-f", "html", "-o", "-", binary=True).stdout
    run("record", "-o", tmp_path / "run.profview", "--", *program("structures"))
    assert "Structures.buffer" in sizes(tmp_path / "run.profview")
    for content in dumped, page, *(path.read_bytes() for path in tmp_path.iterdir()):
        assert SECRET not in content


@pytest.mark.parametrize("share", [0.00001, 0.5, 0.999])
def test_a_cut_core(structures, share):
    content = structures.core.read_bytes()
    message = refusal("holders", "-", stdin=content[:int(len(content) * share)])
    assert "byte " in message and "the core is cut short" in message


def test_the_wrong_executable(structures):
    message = refusal("holders", "-e", *program("server"), structures.core)
    assert structures.core.name in message
    assert "is not the build of structures that the process ran" in message


def test_an_executable_that_has_moved(tmp_path):
    first = Path(shutil.copy(*program("sleepers"), tmp_path / "first"))
    with waiting([first]) as process:
        core = gcore(process, tmp_path)
    second = first.rename(tmp_path / "second")
    assert str(first) in refusal("holders", core) and " -e" in refusal("holders", core)
    assert process.truth["Sleepers.data"] in sizes("-e", second, core).values()


def test_a_core_of_another_language(tmp_path):
    with started(["cat"]) as process:
        core = gcore(process, tmp_path)
    assert "has no OCaml runtime" in refusal("holders", core)


def test_a_core_of_another_machine(structures):
    head = bytearray(structures.core.read_bytes()[:4096])
    head[18] = 183
    assert "AArch64" in refusal("holders", "-", stdin=bytes(head))


def test_words_of_a_core_in_each_others_places(tmp_path):
    """Bytes at random seldom make a pointer, so these mistakes reach further than the fuzzer's."""
    with waiting(program("roots")) as process:
        content = gcore(process, tmp_path).read_bytes()
    sound = memoryview(content[:len(content) // 8 * 8]).cast("Q")
    chooser = random.Random(1)
    used = [place for place in chooser.sample(range(len(sound)), 400_000) if sound[place]]
    answers = 0
    for count in [3, 30, 300, 3000] * 4:
        damaged = bytearray(content)
        words = memoryview(damaged)[:8 * len(sound)].cast("Q")
        for place in chooser.choices(used, k=count):
            words[place] = sound[chooser.choice(used)]
        done = subprocess.run([PROFVIEW, "holders", "-", "--json"], input=damaged,
                              capture_output=True, timeout=120)
        assert done.returncode in (0, 1) and b"Sanitizer" not in done.stderr, done.stderr
        answers += done.returncode == 0 and json.loads(done.stdout)["total_bytes"] > 0
    assert answers >= 4
