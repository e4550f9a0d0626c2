"""--help, the man page, the completions and the docs say the same, and what they show works."""

import os
import pty
import re
import shlex
import subprocess

import pytest

from core.manual import COMMANDS, options
from harness import BUILD, PROFVIEW, ROOT, corpus, refusal, serving, standin, unpacked

pytestmark = pytest.mark.smoke

PAGE = (ROOT / "man/profview.1").read_text().replace("\\-", "-")
COMPLETIONS = ROOT / "data/completions"
DOCS = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "TERM": "xterm",
               "BROWSER": "true"}


def listed(text):
    """The options that head the entries of a part of the man page."""
    return {flag for head in re.findall(r"^\.TP\n(.*)", text, re.M)
            for flag in re.findall(r"\\fB(-[\w-]+)\\fR", head)}


def flags(command):
    return {flag for name, (letter, _) in options(command).items()
            for flag in (name, letter) if flag}


def test_the_man_page_has_each_command_and_option_and_no_other():
    commands, shared = PAGE.split(".SH COMMANDS")[1].split(".SH KEYS")[0].split(".SH QUERY OPTIONS")
    own = {re.match(r"\w+", section)[0]: listed(section) for section in commands.split('.SS "')[1:]}
    assert sorted(own) == sorted(COMMANDS)
    for command in COMMANDS:
        borrowed = own["serve"] if command in ("demo", "record") else set()
        assert own[command] <= flags(command) <= own[command] | listed(shared) | borrowed, command
    assert listed(shared) <= set().union(*map(flags, COMMANDS))


@pytest.mark.parametrize("page", ["profview.1", "pftrace.3"])
def test_man_pages_render_without_warnings(page):
    done = subprocess.run(["man", "--warnings", "-l", ROOT / "man" / page], capture_output=True)
    assert (done.stderr, done.returncode) == (b"", 0) and b"SYNOPSIS" in done.stdout


def bash_offers(*words):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _profview "$1"; '
              'echo "${COMPREPLY[@]}"')
    return subprocess.run(["bash", "-c", script, COMPLETIONS / "profview", PROFVIEW, *words],
                          capture_output=True, text=True, check=True).stdout.split()


def read_until(terminal, wanted):
    text = b""
    while wanted not in text:
        text += os.read(terminal, 65536)
    return text.decode(errors="replace")


@pytest.fixture(scope="module")
def zsh_offers():
    """Completes in a real, interactive zsh, where Ctrl-O puts every match on the line."""
    terminal, inner = pty.openpty()
    shell = subprocess.Popen(["zsh", "-f", "-i"], stdin=inner, stdout=inner, stderr=inner,
                             env=ENVIRONMENT, start_new_session=True)
    os.close(inner)
    os.write(terminal, f"""fpath=({shlex.quote(str(COMPLETIONS))} $fpath); bindkey -e
autoload compinit; compinit -u -D; zle -C all complete-word _generic; bindkey '^O' all
zstyle ':completion:all:*' completer _all_matches _complete; zstyle ':completion:all:*' insert true
tell() {{ print -r "<<"$BUFFER">>"; BUFFER= }}; zle -N tell; bindkey '^T' tell; echo RE''ADY
""".encode())
    read_until(terminal, b"READY")

    def offers(*words):
        os.write(terminal, f"profview {' '.join(words)}\x0f\x14".encode())
        line = re.search("<<(profview.*)>>", read_until(terminal, b">>\r\n"))[1]
        return [word.rstrip("=\\") for word in line.split()[len(words):]]

    yield offers
    shell.kill()
    shell.wait()
    os.close(terminal)


def test_both_shells_offer_every_command_and_option(zsh_offers):
    assert sorted(bash_offers("")) == sorted([*COMMANDS, "--help", "--version"])
    assert sorted(zsh_offers("")) == sorted(COMMANDS)
    for command in COMMANDS:
        assert sorted(bash_offers(command, "--")) == sorted(options(command))
        assert sorted(zsh_offers(command, "--")) == sorted(options(command))


@pytest.mark.parametrize("command, option", [
    ("top", "--by"), ("top", "--sort"), ("top", "--heap"), ("print", "--mode"),
    ("export", "--format"), ("export", "--plot"), ("sql", "--format"), ("top", "--input-format"),
])
def test_both_shells_offer_the_values_that_an_error_lists(zsh_offers, command, option):
    operands = [corpus("memtrace/leak.ctf"), *(["SELECT 1"] if command == "sql" else [])]
    extra = ["-f", "svg", "-o", "/dev/null"] if option == "--plot" else []
    message = refusal(command, option, "zzz", *extra, *operands, status=2)
    values = bash_offers(command, option, "")
    assert values and set(values) <= set(re.findall(r"[\w-]+", message))
    assert sorted(zsh_offers(command, option, "")) == sorted(values)


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    text = doc.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = doc.parent / path if path else doc
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
    assert doc.parent.name != "docs" or f"(docs/{doc.name})" in DOCS[0].read_text()


def shown_commands(doc):
    """Less those that build or test the project, which CI runs, and the example of the library,
    which tests/perfetto builds against an installed copy."""
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", doc.read_text(), re.M | re.S))
    elsewhere = r"(sudo )?(make|\./quickstart|npm) |.*toy_cpu|$"
    return [line for line in blocks.replace("\\\n", "").splitlines()
            if not re.match(elsewhere, line)]


def run_in_terminal(words, folder):
    terminal, inner = pty.openpty()
    with subprocess.Popen(words, stdin=inner, stdout=inner, cwd=folder, env=ENVIRONMENT) as process:
        os.close(inner)
        read_until(terminal, b"quit")
        os.write(terminal, b"q")
    os.close(terminal)
    assert process.returncode == 0


@pytest.mark.parametrize("doc", filter(shown_commands, DOCS), ids=lambda doc: doc.name)
def test_every_command_that_the_docs_show(doc, tmp_path):
    for name, target in {
        "data": ROOT / "data", "tests": ROOT / "tests", "foo.exe": standin("shop-leak"),
        "spacetime-1234": corpus("spacetime/shop-leak.spacetime"),
        "app.ctf": corpus("memtrace/leak.ctf"), "trace.ctf": corpus("memtrace/leak.ctf"),
        "app.profview": unpacked(ROOT / "data/demo/desk.profview"),
        "game.tr": corpus("mame/md_calls.regs.tr"), "game.elf": corpus("mame/md_calls.elf"),
    }.items():
        (tmp_path / name).symlink_to(target)
    for line in shown_commands(doc):
        words = shlex.split(line, comments=True)
        if words[1] in ("serve", "demo"):
            with serving(*words[2:], command=words[1], cwd=tmp_path, env=ENVIRONMENT) as server:
                assert server.api("top")["rows"]
        elif words[1] == "view":
            run_in_terminal(words, tmp_path)
        else:
            subprocess.run(line, shell=True, check=True, cwd=tmp_path, env=ENVIRONMENT)


def test_a_folder_uses_only_those_above_it_in_the_architecture():
    order = re.findall(r"^\| `src/(\w+)/`", (ROOT / "docs/architecture.md").read_text(), re.M)
    files = list((ROOT / "src").rglob("*.[ch]"))
    assert set(order) == {file.relative_to(ROOT / "src").parts[0] for file in files}
    for file in files:
        own = order.index(file.relative_to(ROOT / "src").parts[0])
        used = re.findall(r'^#include "(\w+)/', file.read_text(), re.M)
        assert set(used) <= set(order[:own + 1]), file
