"""A trace's profile.pb.gz in the standalone pprof, which names its addresses from the ELF."""

import pytest

from harness import run
from mame.traces import expected_functions, sample
from outside.validators import pprof_top


@pytest.mark.parametrize("metric, flat_column, total_column", [
    ("instructions", "flat", "incl"), ("cycles", "flat_cycles", "incl_cycles"),
])
@pytest.mark.parametrize("name", ["md_hblank", "md_tricks", "arm_calls"])
def test_pprof_symbolises_the_export(name, metric, flat_column, total_column, tmp_path):
    run("export", sample(f"{name}.regs.tr"), "--format", "pprof", cwd=tmp_path)
    flat, total = pprof_top("-noinlines", f"-sample_index={metric}", sample(f"{name}.elf"),
                            tmp_path / "profile.pb.gz")
    for found, column in (flat, flat_column), (total, total_column):
        expected = expected_functions(name, column)
        assert +found == {function: count for function, count in expected.items() if count}
