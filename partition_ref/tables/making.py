"""Work out a table's rows, from its journal where there is one, and write them out."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import IO

from partition_ref.batches import InOrder, Workers, checked_workers, finished_batches
from partition_ref.catalogue.family import ParameterValue, value_text
from partition_ref.data.whole import PathLike, refuse_overwriting, write_whole
from partition_ref.errors import InputError
from partition_ref.exact.planning import Progress
from partition_ref.tables.cells import WORK_LIMIT, Cell, Mark, Row, cells_at
from partition_ref.tables.journal import Journal, journal_beside
from partition_ref.tables.page import page_of
from partition_ref.tables.table import Table
from partition_ref.tables.writers import FORMATS, chosen_format


@dataclass(frozen=True)
class Summary:
    """How many cells of a written table hit a work limit, and where and why the first did.

    >>> import os
    >>> from partition_ref.tables import Table, write
    >>> write(Table(p=1, n="inf", distance=2, quantities="series"), os.devnull, "csv").unsettled
    1
    """

    unsettled: int
    reason: str | None


def rows(
    table: Table,
    *,
    workers: Workers = None,
    executor: Executor | None = None,
    journal: PathLike | None = None,
    progress: Progress | None = None,
) -> Generator[Row, None, None]:
    """The rows of `table` in order, as they are worked out. Where that happens changes no digit.

    By default it is in this process. `workers` is a number of processes to start, or "auto" for
    every core once that pays; beside an `executor` it is how many jobs that runs at once. Rows in
    the file `journal` are not worked out again, and new ones are added to it.

    >>> from partition_ref.tables import Table, rows
    >>> row = next(rows(Table(p=2, n=10, distance=2, quantities="probability,4.7", places=6)))
    >>> row.cells
    {'probability': Decimal('0.171118'), 'simple_bound': Decimal('0.164559')}
    """
    workers = checked_workers(workers)
    with _opened(journal, table) as saved:
        yield from _rows(table, workers, executor, saved, progress)


def write(
    table: Table,
    output: PathLike | IO[str],
    format: str | None = None,
    *,
    workers: Workers = None,
    executor: Executor | None = None,
    journal: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write the table as text, csv, jsonl, markdown or latex: by default, as the file's name says.

    A file is written whole or not at all. Until then its rows are kept in a journal beside it, so
    the same call resumes an interrupted one. The journal is removed at the end.
    The `output` of the `table` is a path or an open stream, and `format` is one of those names.

    >>> import sys
    >>> from partition_ref.tables import Table, write
    >>> _ = write(Table(p=2, n=10, distance="1:2", places=4, pivot="distance"), sys.stdout)
    p  n   distance=1  distance=2
    2  10  0.3348      0.1711
    """
    path = output if isinstance(output, (str, os.PathLike)) else None
    format = chosen_format(format, path)
    if format == "jsonl" and table.pivot is not None:
        raise InputError("JSON Lines has a line for each setting, so it cannot be pivoted")
    workers = checked_workers(workers)
    if path is not None:
        refuse_overwriting(path)
        if journal is not None and os.path.realpath(journal) == os.path.realpath(path):
            raise InputError(f"{path} cannot be both the output and the journal")
        journal = journal or journal_beside(path, table)
    with _opened(journal, table) as saved:
        work = partial(_rows, table, workers, executor, saved)
        if path is not None and saved is not None:
            # Fill the journal first: then even `kill -9` during the work leaves no draft behind.
            deque(work(progress), maxlen=0)
            progress = None
        target = (
            write_whole(output) if isinstance(output, (str, os.PathLike)) else nullcontext(output)
        )
        with target as file:
            summary = _write_rows(table, work(progress), format, file)
    if journal is not None:
        with suppress(FileNotFoundError, PermissionError):  # Another run removed it, or holds it.
            os.unlink(journal)
    return summary


def _opened(journal: PathLike | None, table: Table) -> AbstractContextManager[Journal | None]:
    return nullcontext() if journal is None else closing(Journal(journal, table))


def _rows(
    table: Table,
    workers: Workers,
    executor: Executor | None,
    journal: Journal | None,
    progress: Progress | None,
) -> Generator[Row, None, None]:
    family, names = table.family, [column.name for column in table.columns]
    queue: InOrder[list[Cell]] = InOrder()

    @lru_cache(maxsize=1024)  # A row needs it for its job, and again when that is finished.
    def point(row: int) -> dict[str, ParameterValue]:
        return family.spelled_out(table.parameters(row))

    def in_order(finished: Iterable[tuple[int, list[Cell]]]) -> Iterator[Row]:
        for row, cells in queue.add(finished):
            yield Row(point(row), dict(zip(names, cells, strict=True)))

    if journal is not None:
        yield from in_order(journal.replay())
    total, early = len(table), set(queue.held)
    done = queue.released + len(early)
    jobs = ((row, point(row)) for row in range(queue.released, total) if row not in early)
    function = partial(cells_at, family, table.columns, table.digits, table.places)
    with closing(finished_batches(function, jobs, total - done, workers, executor)) as batches:
        for batch in batches:
            if journal is not None:
                journal.record(batch)
            done += len(batch)
            if progress is not None:
                progress(done, total)
            yield from in_order(batch)


def _write_rows(
    table: Table, source: Generator[Row, None, None], format: str, file: IO[str]
) -> Summary:
    unsettled, reason = 0, None

    def counted() -> Iterator[Row]:
        nonlocal unsettled, reason
        for row in source:
            for name, cell in row.cells.items():
                if isinstance(cell, Mark) and cell.code == WORK_LIMIT:
                    unsettled += 1
                    reason = reason or f"{name} at {_where(row)}: {cell.reason}"
            yield row

    with closing(source):
        for line in FORMATS[format](page_of(table, counted())):
            file.write(line)
        file.flush()
    return Summary(unsettled, reason)


def _where(row: Row) -> str:
    return ", ".join(f"{name}={value_text(value)}" for name, value in row.parameters.items())
