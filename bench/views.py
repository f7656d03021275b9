"""The views' tables: each beside a plain build of the same sources, and the page in a browser."""

import shutil

from harness import EXAMPLES, HERE, SILENTLY, TARGETS, WORKLOADS, Bench, print_head, print_line

JAVASCRIPT = [WORKLOADS / "javascript.c", "-lm"]
INPUTS = {
    "shop.c and cost.c": [EXAMPLES / "shop.c", EXAMPLES / "cost.c"],
    "javascript.c": JAVASCRIPT,
    "javascript.c, -O2": [*JAVASCRIPT, "-O2"],
}
VIEWS = ["frames", "frames --asm", "frames --depth", "layout", "links", "explain -o -"]
FULL_PAGES = {"a small program": [HERE.parent / "tests" / "page" / "long.c"],
              "javascript.c": JAVASCRIPT}


def viewing(bench: Bench) -> None:
    bench.table("Views", {
        f"{title}, {target}": {
            "vitro-cc -g": [*SILENTLY, bench.program("vitro-cc"), "-g", *words],
            **{view: [*SILENTLY, bench.program("vitro"), *view.split(), *words] for view in VIEWS}}
        for title, inputs in INPUTS.items() for target in TARGETS
        for words in [[*inputs, f"--target={target}"]]}, "frames")


def paging(bench: Bench) -> None:
    print_head("A page of 100,000 steps, in Chromium", ["MB", "opening, ms", "jump, ms"])
    page = bench.scratch / "explain.html"
    for title, words in FULL_PAGES.items():
        for target in TARGETS:
            bench.run(bench.program("vitro"), "explain", f"--target={target}", *words)
            times = bench.run("node", HERE / "page_times.js", str(shutil.which("chromium")), page)
            print_line([f"{title}, {target}", f"{page.stat().st_size / 1e6:.1f}", *times.split()])


TABLES = {"views": viewing, "page": paging}
