"""Prints a report in the style that the command line asks for."""

import io
import json
import sys

from certgen.report import terminal
from certgen.report.as_json import as_json
from certgen.report.sarif import as_sarif
from certgen.results import Report


def print_report(report: Report, style: str) -> None:
    """Results go to standard output, and diagnostics to standard error."""
    if style != "text":
        print(json.dumps(as_json(report) if style == "json" else as_sarif(report), indent=1))
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for text, is_diagnostic in terminal.paragraphs(report):
        print(text, file=sys.stderr if is_diagnostic else sys.stdout, flush=True)
