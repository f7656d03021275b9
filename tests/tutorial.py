#!/usr/bin/env python3
"""Runs the commands of the pages in PAGES. As a program, it writes their output into the pages."""

import re
import shutil
import subprocess
import tempfile

import support

PAGES = [support.ROOT / "docs" / name for name in ("tutorial.md", "views.md", "debugger.md")]

# In a console block, a command and the lines up to the next one.
BLOCK = re.compile(r"(?ms)(?<=^```console\n).*?(?=^```$)")
COMMAND = re.compile(r"(?m)^\$ (.*)\n(?:(?!\$ ).*\n)*")


def refreshed(page):
    """The text of the page with each command's output as it is now."""
    with tempfile.TemporaryDirectory(prefix="vitro-test-") as folder:
        shutil.copytree(support.EXAMPLES, folder, dirs_exist_ok=True)

        def run(command):
            output = subprocess.run(
                ["sh", "-c", command[1]], cwd=folder, env=support.ENVIRONMENT | support.ON_PATH,
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                encoding="utf-8", timeout=support.TIMEOUT).stdout
            return f"$ {command[1]}\n" + re.sub(r"(?m) +$", "", output.expandtabs())

        return BLOCK.sub(lambda block: COMMAND.sub(run, block[0]), page.read_text())


def without_addresses(text):
    """Linked addresses and the amount of start-up code depend on the system's C library."""
    text = re.sub(r"\d+(?= library instructions)", "N", text)
    text = re.sub(r"(?m)^(  after .*\[).*(\])", r"\1\2", text)
    text = re.sub(r"(?m)^(\d.* hidden|Hidden|  \.\w).*", lambda line: re.sub(r"\d+", "N", line[0]),
                  text)
    text = re.sub(r"\.\.[0-9a-f]{4}\b", "ADDRESS", text)
    return re.sub(r" +", " ", re.sub(r"\b(0x[0-9a-f]{3,}|[0-9][0-9a-f]{3,})\b", "ADDRESS", text))


if __name__ == "__main__":
    for each in PAGES:
        each.write_text(refreshed(each))
