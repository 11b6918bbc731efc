"""Where trials run: in a process for each core, or on a Dask cluster. Both give outcomes as they end."""

import logging
import os
import pickle
import re
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from importlib.metadata import version
from typing import cast

import cloudpickle
import loky
from threadpoolctl import threadpool_limits

from ...base.errors import InputError, OstendError
from ...base.wording import excerpt
from .schema import TrialResult
from .trials import AnyProblem, Trial, run_trial

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60

Results = Generator[TrialResult, None, None]


def on_this_machine(problems: Mapping[str, AnyProblem], trials: Sequence[Trial], workers: int | None) -> Results:
    """Each process is a pool of its own. In a shared pool, one that is killed would fail every trial under way."""
    waiting, pickled = deque(trials), lru_cache(1)(lambda name: _pickled(problems[name]))
    running: dict[Future[TrialResult], tuple[loky.ProcessPoolExecutor, Trial]] = {}
    pools: list[loky.ProcessPoolExecutor] = []

    def assign(pool: loky.ProcessPoolExecutor | None) -> None:
        """Give the next trial to this pool, or to a new one if there is none or its process has died."""
        trial = waiting.popleft()
        job = _run_here, pickled(trial.problem), _pickled(trial)
        if pool is not None:
            with suppress(BrokenExecutor):
                running[pool.submit(*job)] = pool, trial
                return
        pools.append(pool := loky.ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),)))
        with _deaf_to_interrupts():
            running[pool.submit(*job)] = pool, trial

    try:
        for _ in range(min(len(waiting), workers or loky.cpu_count())):
            assign(None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                pool, trial = running.pop(future)
                try:
                    outcome = future.result()
                except BrokenExecutor:
                    outcome = TrialResult(run=trial.number, error="its process died")
                except (Exception, SystemExit) as error:  # A function that does not unpickle, or that exits.
                    outcome = TrialResult(run=trial.number, error=excerpt(f"{type(error).__name__}: {error}", 500))
                if waiting:
                    assign(pool)
                yield outcome
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _pickled(work: AnyProblem | Trial) -> bytes:
    """With the code of any function that a worker could not import, such as a lambda or a notebook's."""
    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        raise InputError(
            f"a function of yours cannot be sent to the workers: {error}; "
            "let it open files and knowledge bases itself, or use what it is given"
        ) from error


def _run(problem: AnyProblem, trial: bytes) -> TrialResult:
    """Each trial unpickles its own functions, so what one keeps in a closure does not reach the next."""
    return run_trial(problem, pickle.loads(trial))


_last_problem = lru_cache(1)(pickle.loads)


def _run_here(problem: bytes, trial: bytes) -> TrialResult:
    return _run(_last_problem(problem), trial)


def _prepare(parent: int) -> None:
    def end_with_parent() -> None:
        """After a kill -9 nobody shuts the pool down, and its process would wait for ever."""
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threadpool_limits(1)
    if os.name == "posix":  # Elsewhere an orphan keeps its parent's id.
        threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Ctrl-C is the parent's to handle. A child that starts now ignores it, even while it is still importing."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread can set a handler.
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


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
        shipped = {name: client.submit(pickle.loads, _pickled(problems[name]), pure=False) for name in problems}
        held, sent = [shipped[trial.problem] for trial in trials], list(map(_pickled, trials))
        futures = client.map(_run, held, sent, key="run_trial", pure=False)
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
