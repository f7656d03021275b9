"""The disassembler's table: vitro-objdump beside GNU objdump."""

from harness import HERE, WORKLOADS, Bench

SILENTLY = ["sh", "-c", 'exec "$@" > /dev/null', "sh"]


def disassembling(bench: Bench) -> None:
    libc = bench.run("gcc", "-print-file-name=libc.so.6").strip()
    bench.run("gcc", "-w", "-g", "-c", WORKLOADS / "javascript.c", HERE.parent / "examples/shop.c")
    commands = {
        "libc.so.6, -d": ["-d", libc],
        "libc.so.6, -d -M intel": ["-d", "-M", "intel", libc],
        "javascript.o, -drSl": ["-drSl", "javascript.o"],
        "one small object, -dr": ["-dr", "shop.o"],
    }
    bench.table("Disassembling", {
        title: {"vitro": [*SILENTLY, bench.program("vitro-objdump"), *words],
                "GNU objdump": [*SILENTLY, "objdump", *words]}
        for title, words in commands.items()}, "GNU objdump")


TABLES = {"disassemble": disassembling}
