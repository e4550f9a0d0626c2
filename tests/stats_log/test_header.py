"""Real programs, profiled with profview_profile.h."""

import subprocess

import pytest

from harness import ROOT
from stats_log.logs import timings

pytestmark = pytest.mark.smoke

SCOPE = 'even "rounds" \\STATE\\'

TIMED = """\
#include <stdio.h>
#include <time.h>

static unsigned long long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
}

#define PROFILE_CLOCK() microseconds()
#define PROFILE_OUTPUT(text) fputs(text, stdout)
#include <profview_profile.h>

static int fib(int n)
{
    PROFILE_FUNCTION();
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(void)
{
    PROFILE_FUNCTION();
    return fib(15) != 610;
}
"""


def output(tmp_path, *command, source=ROOT / "tests/stats_log/profiled.c"):
    subprocess.run([*command, "-O2", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic",
                    "-Werror", source, "-o", tmp_path / "program"], check=True)
    return subprocess.check_output(tmp_path / "program")


@pytest.mark.parametrize("command, main, step", [
    (["gcc", "-std=c99"], "main", "step"),
    (["gcc", "-DPROFILE_BUFFER_SIZE=8"], "main", "step"),
    (["g++", "-std=c++11", "-xc++"], "int main()", "int step(int)")])
def test_known_times(tmp_path, command, main, step):
    assert timings(output(tmp_path, *command)) == {
        main: (1, 1707, 7, 1707, 1707), step: (5, 1700, 500, 340, 500),
        SCOPE: (3, 1200, 1200, 400, 400)}


def test_a_real_clock(tmp_path):
    (tmp_path / "timed.c").write_text(TIMED)
    found = timings(output(tmp_path, "gcc", "-Wno-sign-conversion", f"-I{ROOT}/data/include",
                           source=tmp_path / "timed.c"))
    assert (found["main"][0], found["fib"][0]) == (1, 1973)
    assert found["main"][1] == found["main"][2] + found["fib"][1]
    assert found["fib"][1] == found["fib"][2] == found["fib"][4]


def test_disabled(tmp_path):
    assert output(tmp_path, "gcc", "-DPROFILE_DISABLE") == b"booting\n"
