"""Where trials run: in a process for each core, or on a Dask cluster. Both give outcomes as they end."""

import logging
import multiprocessing
import os
import pickle
import re
import signal
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from threadpoolctl import threadpool_limits

from ...base.errors import InputError, OstendError
from ...base.wording import excerpt
from .schema import TrialResult
from .trials import AnyProblem, Trial, run_trial

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60

Results = Generator[TrialResult, None, None]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_this_machine(problems: Mapping[str, AnyProblem], trials: Sequence[Trial], workers: int) -> Results:
    """Each process has a pipe of its own. In a shared pool, one that is killed would fail every trial under way."""
    waiting = deque(trials)
    processes: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, Trial] = {}
    sent: dict[Connection, str] = {}

    def assign(pipe: Connection) -> None:
        trial = busy[pipe] = waiting.popleft()
        with suppress(OSError):  # The death of a process is noticed when its pipe is read.
            pipe.send((None if sent.get(pipe) == trial.problem else problems[trial.problem], trial))
        sent[pipe] = trial.problem

    try:
        while waiting or busy:
            for pipe in [_start(processes) for _ in range(min(len(waiting), workers - len(busy)))]:
                assign(pipe)
            ready = wait(list(busy))
            for pipe in [pipe for pipe in busy if pipe in ready]:
                trial = busy.pop(pipe)
                try:
                    outcome = pipe.recv()
                except (EOFError, OSError):
                    processes[pipe].join()
                    cause = f"its process died with exit code {processes.pop(pipe).exitcode}"
                    outcome = TrialResult(run=trial.number, error=cause)
                else:
                    if waiting:
                        assign(pipe)
                yield outcome
    finally:
        for pipe, process in processes.items():
            process.kill()
            process.join()
            pipe.close()


def _start(processes: dict[Connection, BaseProcess]) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,), daemon=True)
    with _deaf_to_interrupts():
        process.start()
    theirs.close()
    processes[ours] = process
    return ours


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Ctrl-C is the parent's to handle. A child that starts now ignores it, even while it is still importing."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread can set a handler.
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _serve(pipe: Connection) -> None:
    problem = None
    with suppress(EOFError, OSError), threadpool_limits(1):
        while True:
            new_problem, trial = pipe.recv()
            problem = new_problem or problem
            assert problem is not None
            pipe.send(run_trial(problem, trial))


def on_cluster(problems: Mapping[str, AnyProblem], trials: Sequence[Trial], scheduler: str) -> Results:
    """A dialogue's problem travels as its two indexes. A society's files are read by the workers."""
    address = re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", scheduler)
    if not address or int(address[4]) > 65535:
        raise InputError(f"{excerpt(scheduler)} is not a scheduler's address; write tcp://HOST:PORT")
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('--scheduler needs the dask extra: pip install ".[dask]" in the checkout') from None
    for name in ("distributed", "distributed.client"):  # They log tracebacks for what is reported below.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OstendError(f"cannot reach a Dask scheduler at {excerpt(scheduler)}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise OstendError(f"no worker joined {excerpt(scheduler)} in {WORKER_WAIT_SECONDS} s") from None
        ours = version("ostend")
        installed = cast(dict[str, object], client.run(version, "ostend", on_error="return"))
        for worker, theirs in installed.items():
            if theirs != ours:
                raise OstendError(f"the worker at {excerpt(worker)} lacks ostend {ours}; install it there")
        # As tasks, unlike scattered data, the problems are made again if the workers that hold them are lost.
        shipped = {name: client.submit(pickle.loads, pickle.dumps(problems[name]), pure=False) for name in problems}
        futures = client.map(run_trial, [shipped[trial.problem] for trial in trials], trials, pure=False)
        trial_of = dict(zip(futures, trials, strict=True))
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = TrialResult(run=trial_of[future].number, error="each worker that tried it died")
            except Exception as error:
                # A trial catches its own errors, so this is the cluster's, and the next trial would meet it too.
                cause = excerpt(f"{type(error).__name__}: {error}".splitlines()[0])
                raise OstendError(f"the cluster failed, and the same command resumes: {cause}") from error
            yield outcome
