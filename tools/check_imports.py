#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the folders beneath it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"

# What a folder may import, besides base and whatever those may import in turn.
IMPORTS: dict[str, list[str]] = {
    "base": [],
    "target": [],
    "global": ["target"],
    "pp": ["target"],
    "c": ["pp", "global"],
    "ir": ["global"],
    "lower": ["c", "ir"],
    "opt": ["ir"],
    "obj": [],
    "elf": ["obj"],
    "dwarf": ["obj"],
    "mc": ["obj", "ir"],
    "isa": ["mc"],
    "asm": ["isa", "dwarf", "elf"],
    "regalloc": ["mc"],
    "isel": ["ir", "isa"],
    "codegen": ["isel", "regalloc", "asm"],
    "debug": ["c", "codegen"],
    "link": ["elf", "dwarf", "target"],
    "lto": ["opt", "elf"],
    "driver": ["debug", "lower", "lto", "codegen", "link"],
    "disassemble": ["isa"],
    "inspect": ["driver", "disassemble"],
    "record": ["inspect"],
    "debugger": ["record", "inspect"],
    "objdump": ["inspect"],
    "view": ["debugger"],
    "page": ["view", "debugger"],
    "programs": ["driver", "objdump", "view"],
}


def reachable(folder: str) -> set[str]:
    return {folder, "base"}.union(*(reachable(other) for other in IMPORTS[folder]))


def faults(path: Path) -> Iterator[str]:
    name = path.relative_to(SOURCE.parent)
    folder = name.parts[1]
    if folder not in IMPORTS:
        yield f"{name}: src/{folder} is missing from {Path(__file__).name}"
        return
    allowed = reachable(folder)
    for number, line in enumerate(path.read_text().split("\n"), 1):
        match = re.match(r'\s*#\s*include "([^"/]*)', line)
        if match and match[1] not in allowed:
            yield f"{name}:{number}: {folder} may not import {match[1]}"


def main() -> int:
    found = [fault for path in sorted(SOURCE.rglob("*.[ch]")) for fault in faults(path)]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
