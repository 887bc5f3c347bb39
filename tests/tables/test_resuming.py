import os
from contextlib import suppress

import pytest

from partition_ref import tables
from partition_ref.tables.journal import Journal, fingerprint, journal_beside
from tests.helpers import refused

REQUEST = {"p": 1, "n": "inf", "distance": "1:6", "quantities": "zeta,eta", "places": 1}
TABLE = tables.Table(**REQUEST)
# With both means known, ζ = Δ/2.
TEXT = "p,n1,n2,distance,zeta,eta\n" + "".join(
    f"1,inf,inf,{d},{d / 2},not-finite\n" for d in range(1, 7)
)


def run(output, table=TABLE, stop_at=None):
    """Write the table, or be interrupted, and give the number of rows that were worked out."""
    reports = []

    def progress(done, total):
        reports.append(done)
        if done == stop_at:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        tables.write(table, output, progress=progress)
    return len(reports)


@pytest.fixture
def output(tmp_path):
    (path := tmp_path / "t.csv").write_text("old")
    return path


def test_an_interrupted_run_keeps_the_old_file_and_loses_no_row(output):
    assert (run(output, stop_at=2), run(output, stop_at=5), output.read_text()) == (2, 3, "old")
    assert set(output.parent.iterdir()) == {output, journal_beside(output, TABLE)}
    assert (run(output), output.read_text(), os.listdir(output.parent)) == (1, TEXT, ["t.csv"])


@pytest.mark.parametrize("cut", [1, 2, 5, 40, 100])
def test_a_torn_last_line_is_worked_out_again(output, cut):
    run(output, stop_at=3)
    journal = journal_beside(output, TABLE)
    journal.write_bytes(journal.read_bytes()[:-cut])
    assert run(output, stop_at=5) == (2 if cut == 1 else 3)  # Only a newline is gone at 1.
    assert (run(output), output.read_text()) == (1, TEXT)


def test_lines_may_be_out_of_order_repeated_or_damaged(output):
    run(output, stop_at=5)
    journal = journal_beside(output, TABLE)
    header, a, _, c, d, e = journal.read_bytes().splitlines(keepends=True)
    damaged = c.replace(b"1.5", b"1.6")
    assert damaged != c
    journal.write_bytes(header + e + a + damaged + b"\0\xff\n" + d + a)
    assert (run(output), output.read_text()) == (3, TEXT)


def test_another_request_neither_takes_nor_destroys_the_saved_rows(output):
    other = tables.Table(**REQUEST | {"distance": "2:7"})
    run(output, stop_at=4)
    Journal(journal_beside(output, other), other).close()
    with journal_beside(output, other).open("ab") as file:  # Even if they are pasted in.
        file.write(journal_beside(output, TABLE).read_bytes())
    assert run(output, other) == 6
    assert (run(output), output.read_text()) == (2, TEXT)


@pytest.mark.parametrize("stop_at", [None, 4], ids=["finishes", "is interrupted"])
def test_a_run_is_not_disturbed_by_an_identical_one(output, stop_at):
    reports = []

    def progress(done, total):
        reports.append(done)
        if done == 2:
            run(output, stop_at=stop_at)

    tables.write(TABLE, output, progress=progress)
    assert reports == [1, 2, 3, 4, 5, 6]
    assert (output.read_text(), os.listdir(output.parent)) == (TEXT, ["t.csv"])


def test_all_that_decides_a_cell_is_in_the_fingerprint():
    changes = [
        {},
        {"p": 2},
        {"n": 3},
        {"distance": "1:11:2"},
        {"distance": "1:7"},
        {"distance": None, "distance_squared": "1:6"},
        {"quantities": "eta,zeta"},
        {"places": 2},
        {"places": None, "digits": 1},
        {"places": None, "digits": 2},
        {"rounding": "up"},
        {"pivot": "p"},
    ]
    assert len({fingerprint(tables.Table(**REQUEST | c)) for c in changes}) == len(changes)


def test_a_named_journal_that_is_something_else_is_left_alone(output):
    with refused("not a version 1 journal of this table", "foreign-journal"):
        tables.write(TABLE, output.with_name("u.csv"), journal=output)
    assert (output.read_text(), os.listdir(output.parent)) == ("old", ["t.csv"])
