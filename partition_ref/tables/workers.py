"""Where the work runs: this machine's cores, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from traceback import walk_tb
from typing import Any

from partition_ref.errors import InputError, WorkLimitError, missing_extra, shown

MOST_WORKERS = 61 if sys.platform == "win32" else 1024
DASK_PATIENCE_SECONDS = 10  # For a scheduler to answer, or for a lost worker to be replaced.
# A container's share of processor time, and the period that it is a share of: cgroups 2 and 1.
QUOTA_FILES = [
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
]
# Time for a worker to hand over its batch: a pool waits for ever on a half-sent one.
_GRACE_SECONDS = 0.5


def core_count() -> int:
    """The cores that this process may use: those it is bound to, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for paths in QUOTA_FILES:
        with suppress(OSError, ValueError):  # No quota is "max", or −1.
            quota, period = (int(x) for path in paths for x in Path(path).read_text().split())
            if quota > 0:
                cores = min(cores or 1, -(-quota // period))
    return min(cores or 1, MOST_WORKERS)


def worker_lost() -> WorkLimitError:
    return WorkLimitError(
        "a worker stopped before its cells were done: it was killed, out of memory, or cut off "
        "from its scheduler",
        "worker-lost",
    )


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Processes that end with the block, or with this process if it is killed.

    They start by `spawn`, which every system has and which is safe beside threads.
    """
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    with _interrupts_held():  # This starts Python's resource tracker, which lets Ctrl-C back in.
        pool = ProcessPoolExecutor(workers, context, _start_worker, (lifeline,))
    try:
        with _interrupts_held():
            for _ in range(workers):
                pool.submit(int)  # A pool starts a process only when it has work for one.
        yield pool
    finally:
        our_end.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the cluster whose scheduler has this address, and its number of threads."""
    try:
        import distributed
    except ImportError:
        raise missing_extra("dask", "Work on a Dask cluster") from None
    connect: Any = distributed.Client
    with _logs_held(), ExitStack() as stack:
        try:
            client = connect(address, timeout=DASK_PATIENCE_SECONDS, set_as_default=False)
        except Exception as error:  # Dask has many kinds, for what answers but is no scheduler.
            raise InputError(
                f"no Dask scheduler at {shown(address)}: {error}", "no-cluster"
            ) from None
        stack.callback(_disconnect, client)
        if not (threads := _threads(client)):
            raise InputError(f"the Dask scheduler at {shown(address)} has no workers", "no-cluster")
        finished = threading.Event()
        stack.callback(finished.set)
        threading.Thread(target=_watch, args=(client, finished), daemon=True).start()
        try:
            yield client.get_executor(pure=False), min(threads, MOST_WORKERS)
        except Exception as error:
            # Besides `KilledWorker`, a loss at the wrong moment trips Dask's own code in many ways.
            *_, (frame, _) = walk_tb(error.__traceback__)
            is_dasks = frame.f_globals.get("__name__", "").startswith("distributed.")
            if is_dasks or client.status != "running":
                raise worker_lost() from None
            raise


def _threads(client: Any) -> int:
    """How many the cluster has: none, if its scheduler does not answer."""
    with suppress(Exception):
        return int(sum(client.nthreads(callback_timeout=DASK_PATIENCE_SECONDS).values()))
    return 0


def _watch(client: Any, finished: threading.Event) -> None:
    """Dask waits for ever for new workers. Disconnecting cancels the tasks, which ends the run."""
    last_seen = time.monotonic()
    while not finished.wait(DASK_PATIENCE_SECONDS / 10):
        if _threads(client):
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen >= DASK_PATIENCE_SECONDS:
            _disconnect(client)


def _disconnect(client: Any) -> None:
    with suppress(Exception):  # A scheduler that has gone cannot be told.
        client.close(timeout=DASK_PATIENCE_SECONDS)


@contextmanager
def _logs_held() -> Iterator[None]:
    """Dask logs a traceback when it loses its scheduler, beside the error that says so."""
    previous = logging.root.manager.disable
    logging.disable(max(previous, logging.ERROR))
    try:
        yield
    finally:
        logging.disable(previous)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put off a terminal's signals. A process started meanwhile is deaf to them from the first."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    held = [signal.SIGINT, signal.SIGHUP, signal.SIGQUIT]
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, held)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _start_worker(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    threading.Thread(target=_exit_once_closed, args=(lifeline,), daemon=True).start()


def _exit_once_closed(lifeline: Any) -> None:
    try:
        lifeline.poll(None)
    finally:
        time.sleep(_GRACE_SECONDS)
        os._exit(1)
