"""The assembler's table: vitro-as beside GNU as, on what gcc writes."""

from pathlib import Path

from harness import EXAMPLES, WORKLOADS, Bench

INPUTS = {
    "javascript.c, -O0 -g": (WORKLOADS / "javascript.c", "-O0 -g"),
    "javascript.c, -O2 -g": (WORKLOADS / "javascript.c", "-O2 -g"),
    "jpeg.c, -O3, Intel syntax": (WORKLOADS / "jpeg.c", "-O3 -march=haswell -masm=intel"),
    "one small file": (EXAMPLES / "shop.c", "-O0"),
}
AARCH64_INPUTS = {
    "javascript.c, -O2 -g": (WORKLOADS / "javascript.c", "-O2 -g"),
    "jpeg.c, -O3": (WORKLOADS / "jpeg.c", "-O3"),
    "one small file": (EXAMPLES / "shop.c", "-O0"),
}


def compare(bench: Bench, heading: str, prefix: str, inputs: dict[str, tuple[Path, str]]) -> None:
    """`prefix` starts the names of a target's tools, and is empty for the host's."""
    names = {title: f"input{i}.s" for i, title in enumerate(inputs)}
    for title, (source, flags) in inputs.items():
        bench.run(f"{prefix}gcc", "-w", "-S", "-idirafter", "/usr/include", *flags.split(), source,
                  "-o", names[title])
    bench.table(heading, {
        title: {"vitro": [bench.program(f"{prefix}vitro-as"), name, "-o", "out.o"],
                "GNU as": [f"{prefix}as", name, "-o", "out.o"]}
        for title, name in names.items()}, "GNU as")


def assembling(bench: Bench) -> None:
    compare(bench, "Assembling gcc's output", "", INPUTS)
    compare(bench, "Assembling gcc's output for AArch64", "aarch64-linux-gnu-", AARCH64_INPUTS)


TABLES = {"assemble": assembling}
