"""Numbered jobs, done in batches on any executor, with a bounded number of results held."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Literal, TypeAlias, TypeVar

from partition_ref.errors import InputError
from partition_ref.exact.numbers import integer
from partition_ref.version import VERSION
from partition_ref.workers import MOST_WORKERS, ProcessPool, core_count, worker_lost

Job = TypeVar("Job")
Output = TypeVar("Output")
Workers: TypeAlias = int | Literal["auto"] | None
"""A number of processes, or "auto" to choose one."""

# Clocks decide only where and when a job runs, never its result.
BATCH_SECONDS = 0.2
TRIAL_SECONDS = 0.25  # Spent in this process, to learn what a job costs.
POOL_SECONDS = 1.5  # Less work than this does not repay starting processes.
FULL_BATCH = 128
LEAD_PER_WORKER = 4 * FULL_BATCH  # How far the work may run ahead of the oldest unfinished job.


class InOrder(Generic[Output]):
    """Holds numbered results back until all those before them have come.

    >>> queue = InOrder()
    >>> list(queue.add([(1, "b")])), list(queue.add([(0, "a"), (0, "again")]))
    ([], [(0, 'a'), (1, 'b')])
    """

    def __init__(self) -> None:
        self.released = 0
        self.held: dict[int, Output] = {}

    def add(self, results: Iterable[tuple[int, Output]]) -> Iterator[tuple[int, Output]]:
        for number, result in results:
            if number >= self.released:
                self.held[number] = result
            while self.released in self.held:
                self.released += 1
                yield self.released - 1, self.held.pop(self.released - 1)


def checked_workers(workers: object) -> Workers:
    if workers is None:
        return None
    return "auto" if workers == "auto" else integer(workers, "workers", 1, MOST_WORKERS)


def finished_batches(
    function: Callable[[Job], Output],
    jobs: Iterator[tuple[int, Job]],
    count: int,
    workers: Workers,
    executor: Executor | None,
) -> Generator[list[tuple[int, Output]], None, None]:
    """The results of `count` jobs with rising numbers, in the order in which they finish."""
    wanted = workers if isinstance(workers, int) else core_count()
    if executor is not None:
        yield from _spread(function, jobs, wanted, executor)
        return
    if workers is None:
        wanted = 1
    done, spent = 0, 0.0
    while done < count:
        pays = spent >= TRIAL_SECONDS and spent * (count - done) >= POOL_SECONDS * done
        if (size := min(wanted, count - done)) > 1 and (pays or workers != "auto"):
            with ProcessPool(size) as pool:
                yield from _spread(function, jobs, size, pool)
            return
        number, job = next(jobs)
        start = time.monotonic()
        result = function(job)
        done, spent = done + 1, spent + time.monotonic() - start
        yield [(number, result)]


def run_batch(
    version: str, function: Callable[[Job], Output], batch: list[tuple[int, Job]]
) -> list[tuple[int, Output]]:
    """A worker's part: the first jobs of a batch, until time is up, so that none waits unsaved."""
    if version != VERSION:
        raise InputError(
            f"a worker has partition-ref {VERSION}, but the work came from {version}",
            "version-mismatch",
        )
    deadline = time.monotonic() + BATCH_SECONDS
    results = []
    for number, job in batch:
        results.append((number, function(job)))
        if time.monotonic() >= deadline:
            break
    return results


@dataclass
class _CalledWhenUnpickled:
    """A task that `pickle.loads` runs, so that a worker without this package raises `ImportError`.

    Dask waits for ever on a task that its worker cannot unpickle beforehand.
    """

    function: Callable[..., object]
    arguments: tuple[object, ...]

    def __reduce__(self) -> tuple[object, ...]:
        return self.function, self.arguments


def _spread(
    function: Callable[[Job], Output],
    jobs: Iterator[tuple[int, Job]],
    workers: int,
    executor: Executor,
) -> Iterator[list[tuple[int, Output]]]:
    running: dict[Future[list[tuple[int, Output]]], list[tuple[int, Job]]] = {}
    ready: deque[tuple[int, Job]] = deque()  # Drawn from `jobs`, or sent back undone.
    size = 1
    try:
        while True:
            while len(running) < 2 * workers:
                ready += islice(jobs, max(0, size - len(ready)))
                if not ready:
                    break
                oldest = min((batch[0][0] for batch in running.values()), default=ready[0][0])
                if ready[0][0] - oldest > workers * LEAD_PER_WORKER:
                    break
                batch = [ready.popleft() for _ in range(min(size, len(ready)))]
                task = pickle.dumps(_CalledWhenUnpickled(run_batch, (VERSION, function, batch)))
                running[executor.submit(pickle.loads, task)] = batch
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            for future in sorted(done, key=_failed):  # Save what there is before failing.
                batch, results = running.pop(future), future.result()
                undone = batch[len(results) :]
                ready = deque(sorted([*undone, *ready], key=lambda job: job[0]))
                size = len(results) if undone else min(2 * len(results), FULL_BATCH)
                yield results
    except (BrokenExecutor, CancelledError):
        raise worker_lost() from None
    except ImportError as error:
        raise InputError(
            f"install partition-ref {VERSION} on every worker: one says {error}", "version-mismatch"
        ) from None
    finally:
        for future in running:
            future.cancel()


def _failed(future: "Future[Output]") -> bool:
    return future.cancelled() or future.exception() is not None
