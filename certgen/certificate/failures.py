"""Turns whatever stops a command into a report."""

from collections.abc import Callable

from certgen.certificate.attempts import OUR_BUG
from certgen.certificate.manifest import AlteredError
from certgen.certificate.origin import StaleError
from certgen.errors import CertgenError, Span, UnsupportedError
from certgen.results import Diagnostic, Problem, Report
from certgen.toolchain.compiled_library import LibraryError
from certgen.toolchain.process import ToolError
from certgen.toolchain.workers import describe_crash

_PROBLEMS = {
    AlteredError: Problem.ALTERED,
    StaleError: Problem.STALE,
    UnsupportedError: Problem.UNSUPPORTED,
    ToolError: Problem.TOOL,
    LibraryError: Problem.TOOL,
}


def reporting(work: Callable[[], Report]) -> Report:
    try:
        return work()
    except CertgenError as error:
        problem = next((p for of, p in _PROBLEMS.items() if isinstance(error, of)), Problem.INPUT)
        failure = Diagnostic(error.message, error.span, error.help, problem)
    except OSError as error:
        span = Span(str(error.filename)) if error.filename else None
        failure = Diagnostic(error.strerror or str(error), span, problem=Problem.INPUT)
    except Exception as error:
        message = f"internal error: {describe_crash(error)}"
        failure = Diagnostic(message, help=OUR_BUG, problem=Problem.INTERNAL)
    return Report(errors=(failure,))
