"""The command line: arguments in, one call of `certgen.api`, a report out.

The rest of certgen is imported only once the arguments are read, so that `--help` is quick.
"""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from certgen import __version__

if TYPE_CHECKING:
    from certgen.results import Report

_EXIT_STATUSES = """exit status:
  0  every claim is proved (for emit and archive: written)
  1  a claim is refuted, or a certificate is stale or altered
  2  bad usage, a malformed file, or a missing tool
  3  a claim is conditional or unknown"""


class _UsageError(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(message, f"see `{self.prog} --help`")


def _assignments(text: str) -> list[tuple[str, int]]:
    try:
        pairs = [
            (name.replace(" ", ""), int(value))
            for name, value in (p.split("=") for p in text.split(","))
        ]
    except ValueError:
        pairs = []
    if not pairs or not all(name for name, _ in pairs):
        raise argparse.ArgumentTypeError(f"expected NAME=INTEGER, not {text!r}")
    return pairs


def _program_options() -> _Parser:
    options = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    add = options.add_argument
    add("files", nargs="+", metavar="FILE.c", help="the files of one program")
    add("-I", dest="include_dirs", action="append", metavar="DIR", help="look for headers here")
    add("-D", dest="defines", action="append", metavar="NAME[=VALUE]", help="define a macro")
    add("--function", metavar="NAME", help="only this function")
    add("--spec", metavar="FILE", help="contracts kept apart from the code")
    add(
        "--set",
        dest="instance",
        action="extend",
        type=_assignments,
        metavar="NAME=N",
        help="the value of a size, in every instance",
    )
    return options


def _run_options() -> _Parser:
    options = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    add = options.add_argument
    add(
        "-j",
        "--jobs",
        type=int,
        metavar="N",
        help="claims to work on at once (default: one for each core, up to 4)",
    )
    add("--no-cache", dest="cache", action="store_false", help="check again what has not changed")
    add("--timeout", type=float, metavar="SECONDS", help="for each claim (default 600)")
    add_format = options.add_mutually_exclusive_group().add_argument
    add_format("--json", dest="format", action="store_const", const="json", help="print JSON")
    add_format("--sarif", dest="format", action="store_const", const="sarif", help="print SARIF")
    return options


def _parser() -> _Parser:
    parser = _Parser(
        prog="certgen",
        description="Proof certificates, checked by Coq, for C numerical code.",
        epilog=_EXIT_STATUSES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"certgen {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    program, run = _program_options(), _run_options()

    def command(name: str, summary: str, *parents: _Parser) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=parents)

    for name, summary in (
        ("emit", "write the certificate FILE.cert/; needs no Coq"),
        ("verify", "emit, then check"),
    ):
        add = command(name, summary, program, run).add_argument
        add("-o", "--output", metavar="DIR", help="the certificate's folder")
        add("--depfile", metavar="TARGET.d", help="write a make rule: TARGET needs the sources")
    command("check", "check certificates against their sources, with Coq and Z3", run).add_argument(
        "certificates", nargs="+", metavar="CERT", help="a folder, an archive, or a folder of them"
    )
    command("lift", "say what code computes, and print a contract to paste", program, run)
    archive = command("archive", "write a .tar.gz that `make check` checks without certgen", run)
    archive.add_argument("certificate", metavar="CERT")
    archive.add_argument("-o", "--output", metavar="FILE", help="default: CERT.tar.gz")
    command("witness", "show the exact change of basis of a small Poisson solver", program, run)
    command("doctor", "say which tools are found and which are missing").add_argument(
        "--build", action="store_true", help="compile the whole Coq library into the cache"
    )
    command("prepare", "link the library and Z3 into CERT/build/, for its Makefile").add_argument(
        "certificate", metavar="CERT"
    )
    return parser


def _progress(message: str) -> None:
    print(f"certgen: {message}", file=sys.stderr, flush=True)


def _run(arguments: dict[str, Any]) -> Report:
    from certgen.startup import tune_interpreter

    tune_interpreter()
    from certgen import api

    if "instance" in arguments:
        arguments["instance"] = dict(arguments["instance"])
    report: Report = getattr(api, arguments.pop("command"))(**arguments, progress=_progress)
    return report


def _answer(argv: Sequence[str]) -> int:
    try:
        arguments = vars(_parser().parse_args(argv))
        style = arguments.pop("format", "text")
        report = _run(arguments)
    except _UsageError as error:
        from certgen.results import Diagnostic, Problem, Report

        style = next((name for name in ("json", "sarif") if f"--{name}" in argv), "text")
        message, help = error.args
        report = Report(errors=(Diagnostic(message, None, help, Problem.INPUT),))
    from certgen.report.printing import print_report

    print_report(report, style)
    return report.exit_status


def main(argv: Sequence[str] | None = None) -> NoReturn:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = _answer(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 128 + signal.SIGPIPE
    sys.exit(status)
