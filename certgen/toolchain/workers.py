"""Runs tasks in forked processes, so that one that hangs or crashes takes no other with it.

A worker inherits the function and its inputs by forking, and keeps its caches from task to task.
Only results are pickled.
"""

import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar

from certgen.errors import CertgenError
from certgen.toolchain.process import die_with_parent

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[str], None]

_FIRST_NEWS_SECONDS = 3.0
_NEWS_EVERY_SECONDS = 15.0
_POLL_SECONDS = 0.2
_MOST_JOBS_BY_DEFAULT = 4
"""A run of Coq on a large claim needs gigabytes."""


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, _MOST_JOBS_BY_DEFAULT)


@dataclass(frozen=True, slots=True)
class Limits:
    jobs: int = field(default_factory=default_jobs)
    timeout: float = 600
    """Seconds for each claim, in the search and again in Coq."""
    progress: Progress = lambda _: None
    cache: bool = field(default_factory=lambda: not os.environ.get("CERTGEN_NO_CACHE"))
    """Whether to rely on what earlier runs have found and checked."""


@dataclass(frozen=True, slots=True)
class TimedOut:
    pass


@dataclass(frozen=True, slots=True)
class Crashed:
    description: str


def describe_crash(error: BaseException) -> str:
    """One line for a bug report. `CERTGEN_DEBUG=1` prints the traceback too."""
    if os.environ.get("CERTGEN_DEBUG"):
        traceback.print_exception(error)
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {last.name}, line {last.lineno}: {error}"[:500]


def _exit_quietly(*_: object) -> None:
    """The exit may interrupt a constructor or a finaliser, for which Python prints a traceback."""
    sys.unraisablehook = lambda fault: os._exit(1) if fault.exc_type is SystemExit else None
    sys.exit(1)


def _serve(function: Callable[[Task], object], tasks: Sequence[Task], pipe: Connection) -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _exit_quietly)
    while True:
        task = tasks[pipe.recv()]
        try:
            pipe.send(function(task))
        except CertgenError as error:
            pipe.send(error)
        except Exception as error:
            pipe.send(Crashed(describe_crash(error)))


class _Worker(Generic[Task, Result]):
    def __init__(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> None:
        context = multiprocessing.get_context("fork")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(function, tasks, theirs))
        self.process.start()
        theirs.close()

    def begin(self, index: int) -> None:
        self.index = index
        self.started = time.monotonic()
        self.next_news = _FIRST_NEWS_SECONDS
        self.pipe.send(index)

    def poll(self, timeout: float | None) -> list[Result | TimedOut | Crashed]:
        """The result, if there is one yet. A worker that fails its task is stopped."""
        if self.pipe.poll():
            try:
                result = self.pipe.recv()
            except (EOFError, ConnectionError):
                self.stop()
                return [Crashed(f"the process ended with status {self.process.exitcode}")]
            if isinstance(result, CertgenError):
                raise result
            return [result]
        if timeout is not None and time.monotonic() - self.started > timeout:
            self.stop()
            return [TimedOut()]
        return []

    def tell(self, activity: str, progress: Progress) -> None:
        elapsed = time.monotonic() - self.started
        if elapsed >= self.next_news:
            self.next_news = elapsed + _NEWS_EVERY_SECONDS
            progress(f"{activity} ({elapsed:.0f} s)")

    def stop(self) -> None:
        """Lets it end its own children first."""
        self.process.terminate()
        self.process.join(1)
        self.process.kill()
        self.process.join()
        self.pipe.close()


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    jobs: int,
    activity: Callable[[Task], str],
    progress: Progress,
    timeout: float | None = None,
) -> list[Result | TimedOut | Crashed]:
    """The results, in the order of the tasks. A `CertgenError` in a task is raised here."""
    results: dict[int, Result | TimedOut | Crashed] = {}
    waiting = deque(range(len(tasks)))
    busy: list[_Worker[Task, Result]] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                busy.append(_Worker(function, tasks))
                busy[-1].begin(waiting.popleft())
            wait([worker.pipe for worker in busy], _POLL_SECONDS)
            for worker in list(busy):
                if not (result := worker.poll(timeout)):
                    worker.tell(activity(tasks[worker.index]), progress)
                    continue
                results[worker.index] = result[0]
                if waiting and not worker.pipe.closed:
                    worker.begin(waiting.popleft())
                else:
                    worker.stop()
                    busy.remove(worker)
    finally:
        for worker in busy:
            worker.stop()
    return [results[index] for index in range(len(tasks))]
