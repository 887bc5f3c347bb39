"""A Dask cluster as an executor, which ends the run if its workers or its scheduler are lost."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from traceback import walk_tb
from typing import Any

from partition_ref.errors import InputError, missing_extra, shown
from partition_ref.workers import MOST_WORKERS, worker_lost

DASK_PATIENCE_SECONDS = 10  # For a scheduler to answer, or for a lost worker to be replaced.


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
