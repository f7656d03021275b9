#!/usr/bin/env python3
"""Runs the tests in tests/test_*.py on the programs in $VITRO_BUILD (default: build)."""

import argparse
import multiprocessing
import os
import re
import sys
import time
import unittest
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SLOWEST_SHOWN = 15
# The parts of a traceback that are not in a test file.
NOISE = re.compile(r'(?m)^Traceback .*\n|^  File "(?!.*/test_).*\n(    .*\n)*|^ +[~^]+\n')
selected = []  # filled before the workers are forked


def flatten(suite):
    for entry in suite:
        if isinstance(entry, unittest.TestSuite):
            yield from flatten(entry)
        else:
            yield entry


def run_test(index):
    """Returns the test's failure reports, whether it was skipped, and its seconds."""
    result = unittest.TestResult()
    start = time.monotonic()
    unittest.TestSuite([selected[index]]).run(result)
    reports = [f"FAIL {test.id()}\n{NOISE.sub('', text)}"
               for test, text in result.errors + result.failures]
    return reports, bool(result.skipped), time.monotonic() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only tests whose full name has one of these")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--slowest", action="store_true", help="list the slowest tests")
    arguments = parser.parse_args()

    tests = flatten(unittest.defaultTestLoader.discover(str(Path(__file__).parent)))
    selected.extend(test for test in tests
                    if any(name in test.id() for name in arguments.names or [""]))
    failed, skipped, times = 0, 0, []
    with ProcessPoolExecutor(arguments.jobs, multiprocessing.get_context("fork")) as pool:
        outcomes = pool.map(run_test, range(len(selected)))
        for test, (reports, is_skipped, seconds) in zip(selected, outcomes):
            for report in reports:
                print(report, flush=True)
            failed += bool(reports)
            skipped += is_skipped and not reports
            times.append((seconds, test.id()))
    if arguments.slowest:
        for seconds, name in sorted(times, reverse=True)[:SLOWEST_SHOWN]:
            print(f"{seconds:6.2f} s  {name}")
    if skipped:
        print(f"{skipped} skipped")
    print(f"{len(selected) - failed - skipped} passed, {failed} failed")
    return 1 if failed or not selected else 0


if __name__ == "__main__":
    sys.exit(main())
