import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, count

import pytest

from partition_ref import batches, tables, workers
from partition_ref.batches import finished_batches, run_batch
from partition_ref.errors import WorkLimitError
from partition_ref.version import VERSION
from tests.helpers import refused

TABLE = tables.Table(p="1:3", n="5,inf", distance="0:3:1/3", quantities="probability,eta")


@pytest.mark.parametrize("seconds", [0, 0.2])
def test_any_executor_gives_the_same_rows(seconds, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SECONDS", seconds)  # At 0, batches come back part done.
    reports = []
    with ThreadPoolExecutor(3) as pool:
        found = list(tables.rows(TABLE, executor=pool, progress=lambda *r: reports.append(r)))
    assert found == list(tables.rows(TABLE))
    assert reports[-1] == (60, 60)


def test_a_worker_hands_back_what_it_has_when_time_is_up(monkeypatch):
    assert run_batch(VERSION, abs, [(0, -1), (1, -2)]) == [(0, 1), (1, 2)]
    monkeypatch.setattr(batches, "BATCH_SECONDS", 0)
    assert run_batch(VERSION, abs, [(0, -1), (1, -2)]) == [(0, 1)]
    with refused("the work came from 0.0.0", "version-mismatch"):
        run_batch("0.0.0", abs, [(0, -1)])


SEEN = []


def slow_first_job(number):
    while not number and len(SEEN) != (time.sleep(0.05) or len(SEEN)):
        pass  # The first job ends only once the others have stopped.
    SEEN.append(number)


def test_the_work_never_runs_far_ahead_of_a_slow_job():
    with ThreadPoolExecutor(2) as pool:
        done = finished_batches(slow_first_job, enumerate(range(3000)), 3000, 1, pool)
        assert sorted(number for number, _ in chain(*done)) == list(range(3000))
    assert SEEN.index(0) <= batches.LEAD_PER_WORKER + batches.FULL_BATCH


@pytest.mark.parametrize(
    ("wanted", "jobs", "pools"),
    [("auto", 14, []), ("auto", 40, [4]), (None, 40, []), (1, 40, []), (3, 2, [2]), (3, 1, [])],
)
def test_processes_start_when_they_are_asked_for_or_would_pay(wanted, jobs, pools, monkeypatch):
    started, ticks = [], count()

    @contextmanager
    def pool(size):
        started.append(size)
        with ThreadPoolExecutor(1) as threads:
            yield threads

    class Clock:  # Each job takes 0.1 s.
        monotonic = staticmethod(lambda: next(ticks) / 10)

    for name, value in {"ProcessPool": pool, "core_count": lambda: 4, "time": Clock}.items():
        monkeypatch.setattr(batches, name, value)
    done = finished_batches(str, enumerate(range(jobs)), jobs, wanted, None)
    assert (sorted(chain(*done)), started) == ([(i, str(i)) for i in range(jobs)], pools)


def test_a_worker_that_dies_ends_the_run():
    with refused("a worker stopped", "worker-lost", WorkLimitError):
        list(finished_batches(os._exit, enumerate([1, 1]), 2, 2, None))


@pytest.mark.parametrize(
    ("texts", "cores"),
    [
        (["150000 100000\n"], 2),
        (["50000\n", "100000\n"], 1),
        (["800000 100000\n"], 4),
        (["max 100000\n"], 4),
        (["-1\n", "100000\n"], 4),
    ],
)
def test_cores_are_counted_within_the_affinity_and_the_quota(texts, cores, tmp_path, monkeypatch):
    paths = [tmp_path / str(number) for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    monkeypatch.setattr(workers, "QUOTA_FILES", [[tmp_path / "absent"], paths])
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6}, raising=False)
    assert workers.core_count() == cores
