"""Forked workers and child processes: results, time-outs and crashes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from certgen.errors import InputError
from certgen.toolchain.process import run
from certgen.toolchain.smt import Answer, ask_z3
from certgen.toolchain.workers import Crashed, TimedOut, run_tasks


def run_all(tasks, **options):
    return run_tasks(lambda task: task(), tasks, activity=str, progress=print, **options)


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_failing_task_takes_no_other_with_it(jobs):
    tasks = [lambda: 1, lambda: 1 // 0, lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: 4]
    first, raised, killed, last = run_all(tasks, jobs=jobs)
    assert (first, last) == (1, 4)
    assert "ZeroDivisionError" in raised.description
    assert killed == Crashed("the process ended with status -9")


def test_a_task_that_hangs_times_out():
    assert run_all([lambda: time.sleep(1000)], jobs=1, timeout=0.2) == [TimedOut()]


def test_a_users_error_is_raised_in_the_caller():
    def refuse():
        raise InputError("no")

    with pytest.raises(InputError, match="no"):
        run_all([refuse], jobs=1)


def test_a_program_that_hangs_times_out():
    assert run(["sleep", "1000"], timeout=0.1).status is None


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_child_outlives_certgen(tmp_path, ending):
    pid_file = tmp_path / "pid"
    script = """
import signal, sys
from certgen.toolchain import process, workers
signal.signal(signal.SIGINT, signal.default_int_handler)
command = ["sh", "-c", 'echo $$ > "$0"; exec sleep 1000', sys.argv[1]]
workers.run_tasks(process.run, [command], jobs=1, activity=str, progress=print)
"""
    command = [sys.executable, "-c", script, pid_file]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=subprocess.PIPE) as parent:
        assert wait_until(lambda: pid_file.exists() and pid_file.read_text())
        parent.send_signal(ending)
        parent.communicate()
    assert wait_until(lambda: is_gone(int(pid_file.read_text())))


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("(assert false)(check-sat)(check-sat)", Answer.UNSAT),
        ("(push)(assert false)(check-sat)(pop)(check-sat)", Answer.SAT),
        ("(assert nonsense)(assert false)(check-sat)", Answer.FAILED),
        ("(assert false)", Answer.FAILED),
    ],
)
def test_z3_answers(query, answer):
    assert ask_z3(query, timeout=60) is answer


@pytest.mark.parametrize("interrupted", ["__init__", "__del__"])
def test_a_worker_that_is_stopped_prints_no_traceback(interrupted):
    script = f"""if True:
        import time
        from certgen.toolchain.workers import run_tasks
        class Handle:
            def __init__(self):
                time.sleep({10 * (interrupted == "__init__")})
                self.owner = True
            def __del__(self):
                time.sleep(10 * self.owner)
        run_tasks(lambda _: bool(Handle()), [0], jobs=1, activity=str, progress=print, timeout=0.1)
    """
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
