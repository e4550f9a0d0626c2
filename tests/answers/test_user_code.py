"""Which code is the user's: the dune project, the default, and the settings file."""

import shutil

import pytest

from answers.programs import write_trace
from harness import corpus, refusal, report, run, serving
from memtrace.decoder import decode

NAMES = ["async_jobs", "base_config", "core_types", "lwt_helpers", "main", "queue"]
OWN_IN_NAMES = {"lib/parser.ml", *(f"bin/{name}.ml" for name in NAMES)}


def own_files(trace, *options, **where):
    top = report("top", trace, "--user-code", "--by", "file", "--metric", "allocated-bytes",
                 "--limit", 0, *options, **where)
    return {row["file"] for row in top["rows"]} - {None}


def make_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def trace_through(path, *sites):
    """One block for each (function, file)."""
    codes = {code: (*site, 1) for code, site in enumerate(sites, 1)}
    return write_trace(path, codes, [([code], 1, code, None) for code in codes])


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(corpus("leaks/src/names"), tmp_path / "names")


@pytest.fixture
def names():
    return corpus("leaks/names.ctf")


def test_the_default_knows_the_common_libraries(names):
    assert own_files(names) == OWN_IN_NAMES
    files = own_files(corpus("leaks/leaky.ctf"))
    assert "lib/core/codec.ml" in files
    assert all((corpus("leaks/src/svc") / file).exists() for file in files)
    assert "No dune project" in run("leaks", names).stdout


def test_the_project_is_found_from_each_starting_point(names, project, tmp_path):
    moved = tmp_path / "moved.ctf"
    recorded = b"/srv/apps/names/_build/default/bin/main.exe"
    (tmp_path / "n").symlink_to(project)
    relative = b"." + b"n/_build/default/bin/main.exe".rjust(len(recorded) - 1, b"/")
    moved.write_bytes(names.read_bytes().replace(recorded, relative))
    for trace, options, folder in [(names, [], project / "bin"), (moved, [], tmp_path),
                                   (names, ["--source-dir", project / "lib"], tmp_path)]:
        leaks = report("leaks", trace, *options, cwd=folder)
        assert leaks["user_code"]["roots"] == [str(project.resolve())]
        assert f"the dune project in {project.resolve()}" in leaks["notes"][-1]
        assert own_files(trace, *options, cwd=folder) == OWN_IN_NAMES


def test_a_project_that_did_not_build_the_program_is_not_used(names):
    leaks = report("leaks", names, cwd=corpus("leaks/src/cases"))
    assert leaks["user_code"]["rule"] == "default"


def test_what_the_stanzas_say(tmp_path):
    root = make_files(tmp_path / "app", {
        "dune-project": "(lang dune 3.0)",
        "dune": "(vendored_dirs third_*)",
        "lib/dune": '; (library (name other))\n(include_subdirs unqualified)\n'
                    '(library (public_name my-shop) (name shop) (synopsis "a ) b"))',
        "flat/dune": "(library\r\n (name flat)\r\n (wrapped false))\r\n",
        "flat/lexer.mll": "", "flat/parser.ml": "", "flat/re.ml": "",
        "third_party/x/dune": "(library (name copied))", "third_party/x/copied.ml": "",
        "made/dune": "(include dune.inc)", "made/made.ml": "",
    })
    own = [("Shop__Cart.add", "lib/deep/cart.ml"), ("Shop__Grammar.rule", "<standard.mly>"),
           ("Lexer.token", "flat/lexer.ml"), ("Re.find", "flat/re.ml"), ("Made.f", "made/made.ml")]
    others = [("Other__Io.read", "lib/io.ml"), ("Unheard_of__Parser.run", "flat/parser.ml"),
              ("Copied.f", "third_party/x/copied.ml"), ("Unheard_of.g", "src/unheard_of.ml")]
    trace = trace_through(tmp_path / "trace", *own, *others)
    assert own_files(trace, cwd=root) == {file for _, file in own}


def test_files_of_one_name_stay_apart(names, project):
    blocks = [block for block in decode(names).blocks if block.stack[-1].file == "lib/parser.ml"]
    mine = sum(block.samples for block in blocks if block.stack[-1].function.startswith("App__"))
    theirs = sum(block.samples for block in blocks) - mine
    assert mine and theirs
    processed = project / "names.p"
    run("process", names, "-o", processed)
    for profile in names, processed:
        with serving(profile, cwd=project) as server:
            rows = server.api("top", by="file", metric="allocated-bytes", limit=0)["rows"]
            own = server.api("source", file="lib/parser.ml", metric="allocated-bytes")
            library = server.api("source", file="angstrom/lib/parser.ml")
        sizes = {row["file"]: row["self"] for row in rows}
        assert sizes["lib/parser.ml"] == mine * 80_000
        assert sizes["angstrom/lib/parser.ml"] == theirs * 80_000
        assert [line["line"] for line in own["lines"]] == [3] and "let parse" in own["text"]
        assert library["text"] is None and "Angstrom" in library["missing"]


def test_a_librarys_file_is_not_shown_as_the_users_even_if_that_has_no_samples(project):
    with serving(corpus("leaks/leaky.ctf"), "--source-dir", project) as server:
        assert server.api("source", file="lib/parser.ml")["text"] is None


@pytest.mark.parametrize("text", [
    "# Ours.\nmine ^Uri[.]\nlibrary queue\n",
    "\ufeffmine = ^Uri[.]  # ours\r\n\r\n  Library: 'queue'\r\n",
    "# Ours.\rmine ^Uri[.]\rlibrary queue\r",
    '--mine "^Uri[.]"\n--library=queue'])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_settings_file_as_people_type_it(names, project, text, encoding):
    if encoding == "utf-16":
        text = text.lstrip("\ufeff")
    (project / ".profview").write_bytes(text.encode(encoding))
    assert own_files(names, cwd=project / "lib") == OWN_IN_NAMES - {"bin/queue.ml"} | {"lib/uri.ml"}


def test_options_overrule_the_settings(names, project):
    (project / ".profview").write_text("mine ^Uri[.]\nlibrary queue\n")
    options = ["--library", "^Uri", "--mine", "queue"]
    assert own_files(names, *options, cwd=project) == OWN_IN_NAMES
    rule = report("leaks", names, *options, cwd=project)["notes"][-1]
    assert ".profview" in rule and "--mine" in rule


def test_the_settings_can_name_the_project(names, project, tmp_path):
    elsewhere = make_files(tmp_path / "traces", {".profview": "source-dir ../names\n"})
    assert report("leaks", names, cwd=elsewhere)["user_code"]["roots"] == [str(project.resolve())]


@pytest.mark.parametrize("line, cause", [("mien x", "'mien' is not"), ("mine", "needs a value"),
                                         ("library a(", "malformed")])
def test_a_bad_settings_file(names, project, line, cause):
    (project / ".profview").write_text(f"# Ours.\n{line}\n")
    message = refusal("leaks", names, cwd=project)
    assert ".profview: line 2: " in message and cause in message


def test_the_server_takes_the_options(names):
    with serving(names, "--mine", "^Uri[.]", "--library", "queue") as server:
        served = server.api("leaks")
    assert served == report("leaks", names, "--mine", "^Uri[.]", "--library", "queue")
    files = {each["file"] for each in served["suspects"]}
    assert "lib/uri.ml" in files and "bin/queue.ml" not in files
    assert "malformed" in refusal("serve", names, "--port", 0, "--mine", "(", status=2)


def test_a_pattern_can_name_a_line(names):
    def total(pattern):
        return report("top", names, "--metric", "allocated-bytes", "--focus", pattern)["total"]

    samples = sum(block.samples for block in decode(names).blocks
                  if ("bin/main.ml", 6) in [frame[1:] for frame in block.stack])
    assert total("main[.]ml:6$") == samples * 80_000 > 0
    assert total("6$") == 0
