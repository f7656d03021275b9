"""The views' table: each beside a plain build of the same sources."""

from harness import HERE, WORKLOADS, Bench
from objdump import SILENTLY

EXAMPLES = HERE.parent / "examples"
INPUTS = {
    "shop.c and cost.c": [EXAMPLES / "shop.c", EXAMPLES / "cost.c"],
    "javascript.c": [WORKLOADS / "javascript.c", "-lm"],
    "javascript.c, -O2": [WORKLOADS / "javascript.c", "-lm", "-O2"],
}
VIEWS = ["frames", "frames --asm", "frames --depth", "layout", "links"]


def viewing(bench: Bench) -> None:
    bench.table("Views", {
        title: {"vitro-cc -g": [*SILENTLY, bench.program("vitro-cc"), "-g", *words],
                **{view: [*SILENTLY, bench.program("vitro"), *view.split(), *words]
                   for view in VIEWS}}
        for title, words in INPUTS.items()}, "frames")


TABLES = {"views": viewing}
