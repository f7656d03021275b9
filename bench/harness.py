"""Times commands side by side and prints tables of ratios."""

import os
import shlex
import shutil
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORKLOADS = HERE / "workloads"
EXAMPLES = HERE.parent / "examples"
# Each target's gcc, with Vitro's choice of instructions.
TARGETS = {"x86_64": ["gcc"],
           "i386": ["gcc", "-m32", "-msse2", "-mfpmath=sse",
                    "-idirafter", "/usr/include/x86_64-linux-gnu"],
           "aarch64": ["aarch64-linux-gnu-gcc"]}
SILENTLY = ["sh", "-c", 'exec "$@" > /dev/null', "sh"]
FEWEST_RUNS = 3
MOST_RUNS = 101

Command = Sequence[str | Path]
Rows = Mapping[str, Mapping[str, Command]]  # by the row's name, then by the column's

# Under make, Vitro would keep to make's share of the processors.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}


@dataclass
class Sample:
    seconds: list[float] = field(default_factory=list)
    kilobytes: int = 0
    has_failed: bool = False
    fewest_runs: int = FEWEST_RUNS

    def wants_more(self, budget: float) -> bool:
        enough = len(self.seconds) >= self.fewest_runs and sum(self.seconds) >= budget
        return not self.has_failed and not enough


@dataclass
class Bench:
    build: Path
    scratch: Path  # where commands run
    sources: list[Path]  # the workloads, and any that the user has added
    budget: float  # the seconds to spend on each command
    projects: Path | None

    def program(self, name: str) -> Path:
        return self.build / "bin" / name

    def run(self, *command: str | Path) -> str:
        """Runs a command that must succeed, untimed, and returns what it prints."""
        return subprocess.run(command, cwd=self.scratch, env=ENVIRONMENT, check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    def measure(self, command: Command, sample: Sample) -> None:
        words = [shutil.which(command[0]) or str(command[0]), *map(str, command[1:])]
        result = subprocess.run(["./measure", *words], cwd=self.scratch, env=ENVIRONMENT,
                                capture_output=True, text=True, errors="replace")
        if result.returncode:
            sample.has_failed = True
            print(f"Failed: {shlex.join(words)}\n{result.stderr[:300]}")
            return
        seconds, kilobytes = result.stdout.split()
        sample.seconds.append(float(seconds))
        sample.kilobytes = max(sample.kilobytes, int(kilobytes))

    def race(self, commands: Mapping[str, Command], fewest_runs: int) -> dict[str, Sample]:
        """The commands take turns, so that a change in the machine's pace hits all alike."""
        samples = {name: Sample(fewest_runs=fewest_runs) for name in commands}
        for _ in range(MOST_RUNS):
            for name, command in commands.items():
                if samples[name].wants_more(self.budget):
                    self.measure(command, samples[name])
        return {name: sample for name, sample in samples.items() if not sample.has_failed}

    def table(self, title: str, rows: Rows, baseline: str, fewest_runs: int = FEWEST_RUNS) -> None:
        """Prints each median time over that of the `baseline` column, with the peak memory."""
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        print_head(f"{title}: time over {baseline}'s (peak MB)", [f"{baseline}, ms", *columns])
        ratios: dict[str, list[float]] = {column: [] for column in columns}
        for name, commands in rows.items():
            samples = self.race(commands, fewest_runs)
            if baseline not in samples:
                continue
            unit = statistics.median(samples[baseline].seconds)
            cells = {}
            for column, sample in samples.items():
                ratios[column].append(statistics.median(sample.seconds) / unit)
                megabytes = sample.kilobytes / 1024
                cells[column] = f"{ratio_text(ratios[column][-1])} ({megabytes:.0f})"
            print_line([name, f"{unit * 1000:.1f}", *(cells.get(each, "-") for each in columns)])
        if len(rows) > 1:
            print_means(*ratios.values())


def ratio_text(ratio: float) -> str:
    return f"{ratio:.3f}" if ratio < 0.1 else f"{ratio:.2f}"


def print_line(cells: list[str]) -> None:
    print("| " + " | ".join([cells[0].ljust(22), *(cell.rjust(13) for cell in cells[1:])]) + " |",
          flush=True)


def print_head(title: str, columns: list[str]) -> None:
    print(f"\n## {title}\n")
    print_line(["", *columns])
    print_line(["---"] * (len(columns) + 1))


def print_means(*columns: list[float]) -> None:
    """The last line of a table of ratios, whose first column of figures is the baseline's own."""
    print_line(["geometric mean", "", *(
        ratio_text(statistics.geometric_mean(ratios)) if ratios else "-" for ratios in columns)])
