"""The disassembler's table: vitro-objdump beside GNU objdump."""

from harness import EXAMPLES, SILENTLY, TARGETS, WORKLOADS, Bench


def disassembling(bench: Bench) -> None:
    rows = {}
    for target, gcc in TARGETS.items():
        libc = bench.run(*gcc, "-print-file-name=libc.so.6").strip()
        small, large = f"shop-{target}.o", f"javascript-{target}.o"
        bench.run(*gcc, "-g", "-c", EXAMPLES / "shop.c", "-o", small)
        bench.run(bench.program("vitro-cc"), f"--target={target}", "-w", "-g", "-c",
                  WORKLOADS / "javascript.c", "-o", large)
        commands = {"libc.so.6, -d": ["-d", libc], "javascript.o, -drSl": ["-drSl", large],
                    "one small object, -dr": ["-dr", small]}
        if target == "x86_64":
            commands["libc.so.6, -d -M intel"] = ["-d", "-M", "intel", libc]
        # A shell would take as long to start as a small object takes to list.
        for title, words in commands.items():
            start = [] if small in words else SILENTLY
            rows[f"{title}, {target}"] = {
                "vitro": [*start, bench.program("vitro-objdump"), *words],
                "GNU objdump": [*start, gcc[0].replace("gcc", "objdump"), *words]}
    bench.table("Disassembling", rows, "GNU objdump")


TABLES = {"disassemble": disassembling}
