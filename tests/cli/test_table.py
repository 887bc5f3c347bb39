import csv
import io
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Context, Decimal
from pathlib import Path

import pytest

from partition_ref.tables import cluster as dask

GRID = ["table", "--p", "1:3", "--n", "10,20", "--distance", "0.5:3:0.5", "--digits", "30"]
ENDLESS = ["table", "--p", "1:100", "--n", "1:100", "--distance", "1:100"]
COMMAND = [sys.executable, "-m", "partition_ref"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, signals and rlimits")


def test_csv_has_the_reference_values(cli, data, tmp_path):
    words = shlex.split("--p 1:3 --n1 1, 10 --n2 1 10 --distance 0.1,1,3 --digits 40")
    assert cli("table", *words, "-o", tmp_path / "t.csv") == (0, "", "")
    header, *ours = csv.reader(io.StringIO((tmp_path / "t.csv").read_text()))
    known = {
        tuple(r[:4]): r[4] for r in csv.reader(io.StringIO((data / "john-grid.csv").read_text()))
    }
    pairs = [(row[4], known[tuple(row[:4])]) for row in ours if tuple(row[:4]) in known]
    assert (header, len(ours)) == (["p", "n1", "n2", "distance", "probability"], 36)
    assert len(pairs) >= 6
    assert all(Decimal(cell) == Context(40).plus(Decimal(truth)) for cell, truth in pairs)


def test_the_bytes_are_the_same_with_processes(cli):
    assert cli(*GRID, "--workers", 2) == cli(*GRID, "--workers", 1) == cli(*GRID)


def test_a_work_limit_marks_its_cell_and_gives_status_3(cli, tmp_path):
    words = shlex.split("table --p 1 --n inf --distance 0:2 --quantity series --places 2 -o")
    status, _, err = cli(*words, tmp_path / "t.csv")
    cells = [line.split(",")[-1] for line in (tmp_path / "t.csv").read_text().splitlines()]
    assert (status, cells) == (3, ["series", "0.50", "work-limit", "work-limit"])
    assert "2 cell(s) are marked work-limit. The first is series at p=1, n1=inf" in err
    assert "distance=1: " in err
    assert os.listdir(tmp_path) == ["t.csv"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--n 1 --distance 1", "give --p"),
        ("--p 1 --n 1 --distance 1 --pivot p --pivot n", "--pivot: given as both 'p' and 'n'"),
        ("--p 1 --n 1 --distance 1 --skip-blanks", "is for --compare"),
        ("--p 1:1e12 --n 1 --distance 1", "past the limit"),
        ("--p 1 --n 1 --distance 1 --workers 1025", "at most"),
        ("--p 1 --n 1 --distance 1 --rounding either", "or enclosure"),
        ("--compare t.csv --pivot p", "not for --compare"),
        ("--compare absent.csv", "absent.csv: No such file"),
    ],
)
def test_bad_input_gives_status_2(cli, words, message):
    status, out, err = cli("table", *words.split())
    assert (status, out, message in err) == (2, "", True)


def test_compare_reports_each_cell_and_gives_its_verdict_as_the_status(cli, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("n,distance,P\ninf,2,0.1587\ninf,10,0.5\n")
    assert cli("table", "--compare", path, "--p", 2, "--format", "csv") == (
        1,
        "line,p,n1,n2,distance,quantity,printed,reference,correct_digits,verdict\n"
        "2,2,inf,inf,2,probability,0.1587,0.158655,4,right\n"
        "3,2,inf,inf,10,probability,0.5,2.86652e-7,0,wrong\n",
        "1 right, 1 wrong\n",
    )
    assert "would replace the input" in cli("table", "--compare", path, "-o", path).err
    path.write_text("p,n,distance,series\n1,inf,2,0.16\n")
    status, out, _ = cli("table", "--compare", path)
    assert (status, out.endswith("0 wrong, 1 not judged within the work limit\n")) == (3, True)


def test_a_blank_cell_fails_the_comparison(cli, tmp_path):
    (path := tmp_path / "t.csv").write_text("p,n,distance,P\n1,inf,2,0.1587\n1,inf,4,\n")
    status, out, _ = cli("table", "--compare", path)
    assert (status, "1 right, 0 wrong, 1 missing" in out) == (1, True)
    assert cli("table", "--compare", path, "--skip-blanks").status == 0
    path.write_text("p,n,distance,P\n1,inf,2,#NUM!\n1,inf,2,\n")
    assert cli("table", "--compare", path, "--format", "csv").out.splitlines()[1:] == [
        "2,1,inf,inf,2,probability,NaN,0.158655,0,wrong",
        "3,1,inf,inf,2,probability,NA,0.158655,0,missing",
    ]


@pytest.mark.parametrize(
    "words",
    [
        "john --p 1 --p 2",
        "table --digits 3 --digits=4",
        "fit x --losses 1 2 --losses 2 1",
        "vectors -o a --output b",
        "check --seed 0 --seed 1",
    ],
)
def test_no_command_drops_the_first_of_two_values(cli, words):
    status, _, err = cli(*words.split())
    assert (status, "give it once" in err) == (2, True)


def test_an_option_may_be_repeated_with_the_same_value(cli):
    assert cli(*GRID, "--digits", 30) == cli(*GRID)


def test_compare_finds_the_reference_grid_right(cli, data):
    status, out, _ = cli("table", "--compare", data / "john-grid.csv", "--workers", 1)
    assert (status, out.splitlines()[-1]) == (0, "150 right, 0 wrong")


@pytest.fixture
def cluster(monkeypatch):
    """A scheduler of our own on this machine, with no workers yet."""
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(dask, "DASK_PATIENCE_SECONDS", 3)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs=loopback, **options) as started:
        yield started


def with_a_worker(cluster):
    cluster.scale(1)
    cluster.wait_for_workers(1, timeout=60)
    return ["--scheduler", cluster.scheduler_address]


def test_a_dask_cluster_gives_the_same_bytes(cli, cluster):
    assert "has no workers" in cli(*GRID, "--scheduler", cluster.scheduler_address).err
    assert cli(*GRID, *with_a_worker(cluster))[:2] == cli(*GRID)[:2]
    assert any(cluster.scheduler.task_prefixes["loads"].state_counts.values())


def test_a_dask_worker_without_the_package_is_named_as_the_cause(cli, cluster):
    address = with_a_worker(cluster)
    with cluster.get_client() as client:
        client.run(exec, "import sys; sys.modules['partition_ref'] = None")
    status, _, err = cli(*GRID, *address)
    assert (status, "on every worker" in err) == (2, True)


@pytest.mark.parametrize("lost", ["workers", "scheduler"])
def test_a_dask_run_ends_when_its_cluster_is_lost(lost, cli, cluster, tmp_path):
    def stop():
        wait_until(lambda: any(f.stat().st_size > 500 for f in tmp_path.glob("*.resume")))
        cluster.scale(0) if lost == "workers" else cluster.close()

    address = with_a_worker(cluster)
    with ThreadPoolExecutor(1) as thread:
        stopped = thread.submit(stop)
        status, _, err = cli(*ENDLESS, *address, "-o", tmp_path / "t.csv")
        stopped.result()
    assert (status, "a worker stopped" in err, "the same command resumes" in err) == (3, True, True)


@pytest.mark.parametrize("fault", ["lost-result", "killed"])
def test_a_loss_that_dask_reports_as_an_error_gives_no_traceback(
    fault, cli, cluster, monkeypatch, tmp_path
):
    """A worker can go just after its result came, and then Dask takes the result for an error."""
    import distributed

    async def result(future, raiseit):
        killed = distributed.KilledWorker("task", None, 3)
        return (type(killed), killed, None) if fault == "killed" else ["one", "two"]

    address = with_a_worker(cluster)
    monkeypatch.setattr(distributed.Future, "_result", result)
    status, _, err = cli(*GRID, *address, "-o", tmp_path / "t.csv")
    assert (status, "a worker stopped" in err, "the same command resumes" in err) == (3, True, True)


def test_a_closed_port_is_no_scheduler(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask, "DASK_PATIENCE_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        status, _, err = cli(*GRID, "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (status, "no Dask scheduler" in err, "Traceback" in err) == (2, True, False)


def test_dask_is_an_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = cli(*GRID, "--scheduler", "tcp://127.0.0.1:0")
    assert (status, 'pip install ".[dask]"' in err) == (2, True)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def heed_signals():
    """Even if the tests run in the background or under nohup."""
    for stop in signal.SIGINT, signal.SIGHUP:
        signal.signal(stop, signal.SIG_DFL)


def workers_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [
        int(c)
        for c in children
        if b"partition_ref.workers" in Path(f"/proc/{c}/cmdline").read_bytes()
    ]


@linux
@pytest.mark.parametrize(
    ("stop", "status", "message"),
    [
        (lambda process: os.killpg(process.pid, signal.SIGINT), 130, "interrupted"),
        (lambda process: os.killpg(process.pid, signal.SIGHUP), 130, "interrupted"),
        (lambda process: os.kill(workers_of(process)[0], signal.SIGKILL), 3, "a worker stopped"),
        (lambda process: process.kill(), -9, ""),
    ],
    ids=["ctrl-c", "hang-up", "killed worker", "killed"],
)
def test_a_stopped_run_leaves_the_old_file_and_a_journal(stop, status, message, tmp_path):
    (output := tmp_path / "t.csv").write_text("old")
    with subprocess.Popen(
        [*COMMAND, *ENDLESS, "--workers", "2", "-o", output],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=heed_signals,
    ) as process:
        try:
            wait_until(lambda: any(f.stat().st_size > 500 for f in tmp_path.glob("*.resume")))
            stop(process)
            err = process.communicate(timeout=60)[1]  # It ends only when the workers have, too.
        finally:
            process.kill()
    assert (process.returncode, message in err, "Traceback" in err) == (status, True, False)
    assert ("the same command resumes" in err) == (status > 0)
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".csv", ".resume"]
    assert output.read_text() == "old"


@linux
@pytest.mark.parametrize("room", [1000, 3000], ids=["for the journal", "for the output"])
def test_a_full_disk_damages_nothing_and_the_run_resumes(room, cli, tmp_path):
    import resource

    (output := tmp_path / "t.jsonl").write_text("old")
    done = subprocess.run(
        [*COMMAND, *GRID, "--workers", "1", "-o", output],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, output.read_text()) == (2, "old")
    assert done.stderr.endswith((".resume" if room == 1000 else ".jsonl") + ": File too large\n")
    assert "resuming from" in cli(*GRID, "-o", output).err
    assert output.read_text() == cli(*GRID, "--format", "jsonl").out
    assert os.listdir(tmp_path) == ["t.jsonl"]


@linux
def test_a_closed_pipe_ends_the_run_quietly():
    command = [*COMMAND, *ENDLESS, "--format", "jsonl", "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b'{"version":1,"p":"1"')
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
