"""Times certgen and its peers, stores the results, and rewrites docs/performance.md from them."""

import argparse
import re
import tempfile
from pathlib import Path

from benchmarks import page
from benchmarks.measuring import Results, describe_machine
from benchmarks.rows import GROUPS, ROWS, WARM_UP


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; default: all but test")
    add("-k", default="", metavar="REGEX", help="only the rows whose names match")
    add("--list", action="store_true", help="print the names of the rows, and run none")
    add("--page", action="store_true", help="only rewrite the page from the stored results")
    add("--dry", action="store_true", help="print the results, and store nothing")
    wanted = parser.parse_args()
    if unknown := set(wanted.groups) - set(GROUPS):
        parser.error(f"there is no group {', '.join(sorted(unknown))}")
    return wanted


def main() -> None:
    wanted = _arguments()
    groups = wanted.groups or [group for group in GROUPS if group != "test"]
    rows = [row for row in ROWS if row.group in groups and re.search(wanted.k, row.name)]
    if wanted.list:
        print(*(f"{row.group}: {row.name}" for row in rows), sep="\n")
        return
    results = Results.load()
    if rows and not wanted.page:
        results.machine = describe_machine()
        warm_up = WARM_UP if {"targets", "commands"} & {row.group for row in rows} else []
        for row in [*warm_up, *rows]:
            with tempfile.TemporaryDirectory(prefix="certgen-bench-") as scratch:
                measured = row.measure(Path(scratch))
            if row.group:
                results.rows |= measured
                print(*(f"{name}: {one}" for name, one in measured.items()), sep="\n", flush=True)
                if not wanted.dry:
                    results.save()
    if not wanted.dry:
        page.rewrite(results)


main()
