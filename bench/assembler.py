"""The assembler's table: vitro-as beside GNU as, on what gcc writes."""

from harness import HERE, WORKLOADS, Bench

INPUTS = {
    "javascript.c, -O0 -g": (WORKLOADS / "javascript.c", "-O0 -g"),
    "javascript.c, -O2 -g": (WORKLOADS / "javascript.c", "-O2 -g"),
    "jpeg.c, -O3, Intel syntax": (WORKLOADS / "jpeg.c", "-O3 -march=haswell -masm=intel"),
    "one small file": (HERE.parent / "examples" / "shop.c", "-O0"),
}


def assembling(bench: Bench) -> None:
    names = {title: f"input{i}.s" for i, title in enumerate(INPUTS)}
    for title, (source, flags) in INPUTS.items():
        bench.run("gcc", "-w", "-S", *flags.split(), source, "-o", names[title])
    bench.table("Assembling gcc's output", {
        title: {"vitro": [bench.program("vitro-as"), name, "-o", "out.o"],
                "GNU as": ["as", name, "-o", "out.o"]}
        for title, name in names.items()}, "GNU as")


TABLES = {"assemble": assembling}
