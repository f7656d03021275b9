"""Whole programs of the user's own, described in a JSON file; see docs/benchmarks.md."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from compiler import each_compiler, vitro_and_tcc
from harness import Bench, Command


def described_with(bench: Bench, key: str) -> dict[str, Any]:
    described = json.loads(bench.projects.read_text()) if bench.projects else {}
    return {name: project for name, project in described.items() if key in project}


def protect_null_device(folder: Path) -> None:
    """tcc removes its output file first, even if that is a device."""
    if not os.access("/dev", os.W_OK):
        return
    for path in [*folder.rglob("*[Mm]akefile"), *folder.rglob("*.mk")]:
        if re.search(rb"-o\s*/dev/null", path.read_bytes()):
            sys.exit(f"{path} would have tcc replace /dev/null; run this as an ordinary user")


def make(bench: Bench) -> None:
    """Each compiler builds in a copy of the project's folder."""
    rows: dict[str, dict[str, Command]] = {}
    for name, project in described_with(bench, "folder").items():
        protect_null_device(Path(project["folder"]))
        rows[name] = {}
        for compiler, program in vitro_and_tcc(bench).items():
            copy = bench.scratch / f"{name}-made-by-{compiler}"
            shutil.copytree(project["folder"], copy, symlinks=True)
            rows[name][compiler] = ["make", "--always-make", "--silent", "-j2", "-C", copy,
                                    f"CC={program}", *project.get("make", [])]
    if rows:
        bench.table("make -j2", rows, "tcc")


def projects(bench: Bench) -> None:
    building: dict[str, dict[str, Command]] = {}
    running: dict[str, dict[str, Command]] = {}
    for name, project in described_with(bench, "build").items():
        builds = each_compiler(bench, "-O2", *project["build"])
        arguments = project.get("run", [])
        profiles = f"{name}-profiles"
        bench.run(*builds["vitro"], f"-fprofile-generate={profiles}", "-o", "training")
        bench.run("./training", *arguments)
        builds["-flto"] = [*builds["vitro"], "-flto"]
        builds["and a profile"] = [*builds["-flto"], f"-fprofile-use={profiles}"]
        programs = {column: bench.scratch / f"{name}-{column}" for column in builds}
        building[name] = {column: [*builds[column], "-o", programs[column]] for column in builds}
        running[name] = {column: [programs[column], *arguments] for column in builds}
    if building:
        bench.table("Building projects at -O2", building, "gcc", fewest_runs=1)
        bench.table("Running projects at -O2", running, "gcc")


TABLES = {"make": make, "projects": projects}
