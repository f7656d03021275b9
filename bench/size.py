"""The bytes of code at -Os, beside gcc's and clang's."""

from pathlib import Path

from compiler import each_compiler
from harness import Bench, print_head, print_line, print_means, ratio_text
from projects import described_with


def code_size(bench: Bench, command: list[str | Path]) -> int:
    bench.run(*command, "-o", "small.o")
    sections = [line.split() for line in bench.run("size", "-A", "small.o").splitlines()]
    return sum(int(words[1]) for words in sections if words and words[0].startswith(".text"))


def size(bench: Bench) -> None:
    programs: dict[str, list[str | Path]] = {source.name: [source] for source in bench.sources}
    for name, project in described_with(bench, "build").items():
        programs[name] = [word for word in project["build"] if not word.startswith("-l")]
    ratios: dict[str, list[float]] = {name: [] for name in each_compiler(bench, "-Os")}
    print_head("Code at -Os: size over gcc's", ["gcc, bytes", *ratios])
    for name, words in programs.items():
        sizes = {compiler: code_size(bench, list(command))
                 for compiler, command in each_compiler(bench, "-Os", "-r", *words).items()}
        for compiler, values in ratios.items():
            values.append(sizes[compiler] / sizes["gcc"])
        print_line([name, str(sizes["gcc"]), *(ratio_text(each[-1]) for each in ratios.values())])
    print_means(*ratios.values())


TABLES = {"size": size}
