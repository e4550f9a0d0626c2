"""Top-level values get their names from whatever the build has left, and never a wrong one."""

import os
import re
import shutil
import subprocess

import pytest

from harness import report
from holders.programs import SOURCES, compile_in, waiting

FILES = ["truth.ml", "named.mli", "named.ml", "names.ml"]
# By the line of each value in named.ml.
NAMES = {7: "hidden", 8: "exported", 9: "shadowed", 11: "shadowed", 13: "first", 14: "second",
         18: "Outer.secret", 19: "Outer.visible", 22: "Outer.Inner.deep", 29: "Private.within",
         32: "last"}
EXPORTED = {8, 11, 14, 19, 22}


def named_lines(executable, *options):
    """The lines whose values have their names. It asserts that nothing has a wrong one."""
    with waiting([executable]) as process:
        found = report("holders", "--pid", process.pid, *options)["holders"]
    large = {root["retained_bytes"] // 10_000: root for root in found
             if root["retained_bytes"] > 50_000}
    assert sorted(large) == sorted(NAMES)
    named = {}
    for line, root in large.items():
        if re.fullmatch(r"Named(\.\w+)*, (field [\d.]+|symbol \S+)", root["name"]):
            continue
        assert root["name"] == f"Named.{NAMES[line]}"
        named[line] = root["line"]
    return named


def remove(folder, *patterns):
    for pattern in patterns:
        for path in folder.glob(pattern):
            path.unlink()


@pytest.mark.parametrize("flags", [["-g", "-bin-annot"], ["-bin-annot"]])
def test_typed_trees_give_every_name_and_line(flags, tmp_path):
    executable = compile_in(tmp_path, "names", *FILES, flags=flags)
    assert named_lines(executable) == {line: line for line in NAMES}


def test_the_build_files_may_be_elsewhere(tmp_path):
    built = compile_in(tmp_path / "build", "names", *FILES, flags=["-bin-annot"])
    (tmp_path / "bin").mkdir()
    executable = shutil.move(built, tmp_path / "bin")
    moved = (tmp_path / "build").rename(tmp_path / "moved")
    assert named_lines(executable, "--source-dir", moved).keys() == NAMES.keys()


def test_debug_information_alone_names_plain_definitions(tmp_path):
    executable = compile_in(tmp_path, "names", *FILES)
    remove(tmp_path, "*.cm*", "*.o")
    named = named_lines(executable)
    plain = NAMES.keys() - {11, 13, 14}
    assert {line: named.get(line) for line in plain} == {line: line for line in plain}


def test_interfaces_alone_name_what_is_exported(tmp_path):
    executable = compile_in(tmp_path, "names", *FILES, flags=[])
    assert named_lines(executable).keys() >= EXPORTED


def test_a_stripped_program_without_its_build(tmp_path):
    executable = compile_in(tmp_path, "names", *FILES, flags=[])
    remove(tmp_path, "*.cm*", "*.o", "*.ml*")
    subprocess.run(["strip", executable], check=True)
    assert named_lines(executable).keys().isdisjoint({11, 14})


@pytest.mark.parametrize("flags", [["-g", "-bin-annot"], ["-bin-annot"]])
@pytest.mark.parametrize("old, new", [("hidden", "renamed"), ("exported", "renamed")])
def test_files_of_a_later_build_give_no_names(old, new, flags, tmp_path):
    executable = compile_in(tmp_path, "names", *FILES, flags=flags)
    an_hour_ago = executable.stat().st_mtime - 3600
    os.utime(executable, (an_hour_ago, an_hour_ago))
    for name in "named.mli", "named.ml":
        (tmp_path / name).write_text((SOURCES / name).read_text().replace(old, new))
    subprocess.run(["ocamlopt", *flags, "-c", "named.mli", "named.ml"], cwd=tmp_path, check=True)
    assert named_lines(executable).get(13) != 13  # a line that only the .cmt has
