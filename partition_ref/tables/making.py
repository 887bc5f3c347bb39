"""Work out a table's rows, from its journal where there is one, and write them out."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from partition_ref.errors import InputError
from partition_ref.exact.text import number_text
from partition_ref.files.whole import PathLike, write_whole
from partition_ref.progress import Progress
from partition_ref.tables.axis import with_both_sizes
from partition_ref.tables.batches import (
    InOrder,
    Workers,
    checked_workers,
    finished_batches,
)
from partition_ref.tables.cells import WORK_LIMIT, Cell, Mark, cells_at
from partition_ref.tables.journal import Journal, journal_beside
from partition_ref.tables.page import Row, page_of
from partition_ref.tables.table import Table
from partition_ref.tables.writers import FORMATS, chosen_format


@dataclass(frozen=True)
class Summary:
    """How many cells of a written table hit a work limit, and where and why the first did."""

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
    """The table's rows in order, as they are worked out. Where that happens changes no digit.

    By default it is in this process. `workers` is a number of processes to start, or "auto" for
    every core once that pays; beside an `executor` it is how many jobs that runs at once. Rows in
    the file `journal` are not worked out again, and new ones are added to it.

    >>> row = next(rows(Table(p=2, n=10, distance=2, quantities="probability,4.7", places=6)))
    >>> row.cells
    {'probability': Decimal('0.171118'), 'simple_bound': Decimal('0.164559')}
    """
    workers = checked_workers(workers)
    saved = None if journal is None else Journal(journal, table)
    names = [column.name for column in table.columns]
    with closing(_numbered_cells(table, workers, executor, saved, progress)) as numbered:
        for row, cells in numbered:
            yield Row(with_both_sizes(table.parameters(row)), dict(zip(names, cells, strict=True)))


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
    """
    path = output if isinstance(output, (str, os.PathLike)) else None
    format = chosen_format(format, path)
    if format == "jsonl" and table.pivot is not None:
        raise InputError("JSON Lines has a line for each setting, so it cannot be pivoted")
    if path is not None:
        journal = _journal_for(path, table, journal)
    work = partial(rows, table, workers=workers, executor=executor, journal=journal)
    if not isinstance(output, (str, os.PathLike)):
        summary = _pour(table, work(progress=progress), format, output)
    else:
        if journal is not None:
            # Fill the journal first: then even `kill -9` during the work leaves no draft behind.
            deque(work(progress=progress), maxlen=0)
            progress = None
        with write_whole(output) as file:
            summary = _pour(table, work(progress=progress), format, file)
    if journal is not None:
        Path(journal).unlink(missing_ok=True)
    return summary


def _journal_for(output: PathLike, table: Table, named: PathLike | None) -> PathLike | None:
    """The journal to keep, once it is known that the work will have somewhere to go."""
    target = Path(os.path.realpath(output))
    if target.is_dir() or not (target.parent.is_dir() or Path(output).exists()):
        raise InputError(f"the output {output} is not the name of a file in an existing folder")
    if named is not None and Path(os.path.realpath(named)) == target:
        raise InputError(f"{output} cannot be both the output and the journal")
    return journal_beside(output, table) if named is None else named


def _numbered_cells(
    table: Table,
    workers: Workers,
    executor: Executor | None,
    journal: Journal | None,
    progress: Progress | None,
) -> Generator[tuple[int, list[Cell]], None, None]:
    queue: InOrder[list[Cell]] = InOrder()
    if journal is not None:
        yield from queue.add(journal.replay())
    total, early = len(table), set(queue.held)
    done = queue.released + len(early)
    wanted = (row for row in range(queue.released, total) if row not in early)
    jobs = ((row, table.parameters(row)) for row in wanted)
    function = partial(cells_at, table.columns, table.digits, table.places)
    with closing(finished_batches(function, jobs, total - done, workers, executor)) as batches:
        for batch in batches:
            if journal is not None:
                journal.record(batch)
            done += len(batch)
            if progress is not None:
                progress(done, total)
            yield from queue.add(batch)


def _pour(table: Table, source: Generator[Row, None, None], format: str, file: IO[str]) -> Summary:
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
    return ", ".join(f"{name}={number_text(value)}" for name, value in row.parameters.items())
