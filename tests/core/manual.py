"""The commands and options that --help lists."""

import re

from harness import run

COMMANDS = re.findall(r"^  (\w+)  ", run("--help").stdout.split("Commands:")[1], re.M)


def options(command):
    """{long option: (short option or "", argument or "")}"""
    rows = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)(?: ([A-Z][A-Z.]*)(?:  |$))?",
                      run(command, "--help").stdout, re.M)
    return {name: (letter, argument) for letter, name, argument in rows}
