"""The pool of worker processes, which tables and audits share."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from partition_ref.errors import WorkLimitError

MOST_WORKERS = 1024
# A container's share of processor time, and the period that it is a share of: cgroups 2 and 1.
QUOTA_FILES = [
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
]
_WORKER = "import sys; sys.path[:] = sys.argv[1:]; from partition_ref.workers import work; work()"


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
        "a worker stopped before its jobs were done: it was killed, out of memory, or cut off "
        "from its scheduler",
        "worker-lost",
    )


class ProcessPool(ThreadPoolExecutor):
    """Threads that each pass a call to a worker process. The workers never outlive this process.

    The pools of `multiprocessing` either fork, which is unsafe beside a library's threads, or run
    the user's script again in each worker, so that it needs a main guard.
    """

    def __init__(self, size: int) -> None:
        super().__init__(size)
        command, pipe = [sys.executable, "-c", _WORKER, *map(str, sys.path)], subprocess.PIPE
        # In a session of its own, a worker leaves the terminal's signals to this process.
        self._workers = [
            subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
            for _ in range(size)
        ]
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Future[Any]":
        return super().submit(self._in_a_worker, pickle.dumps(partial(function, *args, **kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop the workers at once. Whoever still wants a result has waited for it."""
        for worker in self._workers:
            worker.kill()
        super().shutdown(cancel_futures=True)
        for worker in self._workers:
            with suppress(OSError), worker:  # This closes its pipes and reaps it.
                pass

    def _in_a_worker(self, call: bytes) -> Any:
        worker = self._idle.get()
        try:
            pickle.dump(call, worker.stdin)
            worker.stdin.flush()
            result, error = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise BrokenExecutor from None
        finally:
            self._idle.put(worker)
        if error is not None:
            raise error
        return result


def work() -> None:
    """A worker's loop: read a pickled call on standard input, and reply on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the replies.
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    reply: tuple[object, Exception | None]
    try:
        while True:
            try:
                reply = pickle.loads(calls.get())(), None
            except Exception as error:
                reply = None, error
            pickle.dump(reply, replies)
            replies.flush()
    except BrokenPipeError:
        os._exit(1)


def _listen(calls: SimpleQueue[bytes]) -> None:
    """The input ends when the parent does, even if it is killed. The worker then stops mid-call."""
    try:
        with open(0, "rb") as source:
            while True:
                calls.put(pickle.load(source))
    finally:
        os._exit(1)
