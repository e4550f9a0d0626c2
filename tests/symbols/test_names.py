"""Readable names for the symbols of each compiler."""

import re
import subprocess

import pytest

from symbols.test_native import addresses_in, build, capture, stacks

OCAML = {
    "camlFoo__my__helper_12": "Foo.my__helper",
    "camlFoo__a__B__c_12": "Foo.a__B__c",
    "camlFoo___hidden_12": "Foo._hidden",
    "camlFoo____hidden_12": "Foo.__hidden",
    "camlFoo__trailing__12": "Foo.trailing_",
    "camlFoo__sha_256_12": "Foo.sha_256",
    "camlFoo__get_code_12": "Foo.get_code",
    "camlFoo__anon_fn_count_12": "Foo.anon_fn_count",
    "camlFoo__fun_count_12": "Foo.fun_count",
    "camlFoo__fn_12": "Foo.fn",
    "camlFoo__fun_12": "Foo.(fun)",
    "camlFoo__go$27_12": "Foo.go'",
    "camlFoo$27__go_12": "Foo'.go",
    "camlFoo__let$2a_12": "Foo.let*",
    "camlFoo__$3e$3e$3d_12": "Foo.(>>=)",
    "camlFoo__entry": "Foo.entry",
    "camlFoo__bar__entry": "Foo.Bar.entry",
    "camlLib____entry": "Lib.entry",
    "camlLib__Foo__my__helper_12": "Lib.Foo.my__helper",
    "camlDune__exe__Main__my__helper_12": "Main.my__helper",
    "camlStdlib__hashtbl__replace_715": "Stdlib.Hashtbl.replace",
    "camlStdlib__print_string_715": "Stdlib.print_string",
    # From OCaml 5.1
    "camlStdlib__List.map_334": "Stdlib.List.map",
    "camlFoo.my__helper_12": "Foo.my__helper",
    "camlFoo.cold_start_12": "Foo.cold_start",
    "camlFoo.part_12": "Foo.part",
    "camlFoo.$2b._12": "Foo.(+.)",
    "camlFoo..$25$28$29_12": "Foo.(.%())",
    "camlPack.Foo.run_12": "Pack.Foo.run",
    "camlLib__.entry": "Lib.entry",
    "camlCaf$c3$a9.$c3$a9t$c3$a9_12": "Café.été",
    # Where the joint is a dollar sign
    "camlStdlib__List$map_334": "Stdlib.List.map",
    "camlFoo$add_12": "Foo.add",
    "camlFoo$c3po_12": "Foo.c3po",
    "camlFoo$fun_12": "Foo.(fun)",
    "camlFoo$$2b_12": "Foo.(+)",
    "camlFoo$$$2b$$2e_12": "Foo.(+.)",
    "camlFoo$go$$27_12": "Foo.go'",
    # flambda and flambda2
    "camlFoo__anon_fn_12": "Foo.(fun)",
    "camlFoo__anon_fn$5bfoo$2eml$3a3$2c8$2d$2d20$5d_41": "Foo.(fun)",
    "camlFoo__anon$2dfn$5bfoo$2eml$3a3$2c8$2d$2d20$5d_41": "Foo.(fun)",
    "camlFoo.anon_fn$5bmy__foo.ml$3a3$2c8$2d$2d20$5d_41": "Foo.(fun)",
    "camlLib__Foo__fn$5b$2fsrc$2ffoo.ml$3a3$2c8$2d$2d20$5d_1_7_code": "Lib.Foo.(fun)",
    "camlFoo__sha_256_3_10_code": "Foo.sha_256",
    "camlFoo__$2b._3_10_code": "Foo.(+.)",
}

NATIVE = {
    "parse.llvm.12345678901234567890": "parse",
    "parse.llvm.A5310EB9": "parse",
    "parse.12.llvm.34": "parse.12",
    "parse.part.0": "parse",
    "parse.cold": "parse",
    "parse.cold.1": "parse",
    "parse.isra.0.constprop.3.cold": "parse",
    "parse.lto_priv.0": "parse",
    "parse.localalias": "parse",
    "parse.__uniq.2281947.llvm.33": "parse",
    "parse.specialized.1": "parse",
    "caml_alloc.cold": "caml_alloc",
    "fopen@@GLIBC_2.2.5": "fopen",
    "fopen@GLIBC_2.0": "fopen",
    "Main@Loop": "Main@Loop",
    "Enemy.clone": "Enemy.clone",
    "Music.part": "Music.part",
    "parse.clone.2": "parse",
    "fopen@plt": "fopen@plt",
    "engine.coldstart": "engine.coldstart",
    "engine.part.load": "engine.part.load",
    "loop.1": "loop.1",
    ".cold": ".cold",
    "_ZN4Snap7restoreEi.cold": "Snap::restore",
    "_ZL5parsePKc.__uniq.2281947.llvm.33": "parse",
    "_ZN4shop5Cache6insert17h0123456789abcdefE.llvm.81": "shop::Cache::insert",
    "_ZN4core3ptr35drop_in_place$LT$shop..part..Id$GT$17h0123456789abcdefE.llvm.81":
        "core::ptr::drop_in_place<shop::part::Id>",
}


@pytest.mark.parametrize("symbol, name", {**OCAML, **NATIVE}.items())
def test_a_readable_name(tmp_path, symbol, name):
    (tmp_path / "list").write_text(f"00000100 T {symbol}\n")
    assert stacks(capture(tmp_path, [0x100]), "function", tmp_path / "list") == {(name,)}


@pytest.mark.parametrize("sizes", [(8, 32), (32, 8)])
def test_the_order_of_a_symbol_that_is_listed_twice_does_not_matter(tmp_path, sizes):
    (tmp_path / "list").write_text("".join(f"00000100 {size:08x} T work\n" for size in sizes))
    assert stacks(capture(tmp_path, [0x110]), "function", tmp_path / "list") == {("work",)}


def split_by_build_id(program, folder):
    """Strips a program, as Debian does. libbfd looks for .build-id in the working directory too,
    which spares the tests /usr/lib/debug."""
    notes = subprocess.check_output(["readelf", "-n", program], text=True)
    start, rest = re.search(r"Build ID: (..)(\w+)", notes).groups()
    debug = folder / ".build-id" / start / f"{rest}.debug"
    debug.parent.mkdir(parents=True)
    subprocess.run(["objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug],
                   check=True)
    subprocess.run(["strip", program], check=True)
    return debug


def test_a_debug_file_that_is_stored_by_build_id(tmp_path, monkeypatch):
    program = build(tmp_path, "-g", "-Wl,--build-id")
    samples = capture(tmp_path, addresses_in(program, " outer"))
    debug = split_by_build_id(program, tmp_path)
    monkeypatch.chdir(tmp_path)
    assert ("inner", "middle", "outer") in stacks(samples, "function", program)

    another_build = build(debug.parent, "-g", "-Wl,--build-id=0x1234")
    another_build.replace(debug)
    assert all(name.startswith("0x") for (name,) in stacks(samples, "function", program))


def test_a_public_alias_names_a_local_function(tmp_path):
    (tmp_path / "alias.c").write_text(
        "static int __GI_work(int x) { return x + 1; }\n"
        'int work(int) __attribute__((weak, alias("__GI_work")));\n'
        "int main(void) { return work(1); }\n")
    subprocess.run(["gcc", "-no-pie", "alias.c", "-o", "alias"], cwd=tmp_path, check=True)
    samples = capture(tmp_path, addresses_in(tmp_path / "alias", " work"))
    assert stacks(samples, "function", tmp_path / "alias") == {("work",)}
