"""The rows of a CSV file by population, for the commands that take `--label`."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from partition_ref.cli.options import csv_options, print_notes, sample_in
from partition_ref.data.columns import Columns
from partition_ref.data.labels import in_order
from partition_ref.data.sample_csv import CsvSample
from partition_ref.errors import InputError, counted, shown
from partition_ref.limits import MAX_POPULATIONS


def add_data_options(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("--data", metavar="FILE", help=purpose)
    parser.add_argument(
        "--label", metavar="COLUMN", help="the column of --data that has the groups"
    )


def read_groups(
    path: str, arguments: argparse.Namespace, most: int = MAX_POPULATIONS
) -> tuple[Sequence[str], dict[str, Columns]]:
    """The names of the features, and the rows of each label, in the order of the labels."""
    if arguments.label is None:
        raise InputError("give `label`, the column that names the population")
    sample = sample_in(path, csv_options(arguments), arguments.label)
    groups: dict[str, list[int]] = {str(name): [] for name in in_order(set(sample.y))}
    if not 2 <= len(groups) <= most:
        count = f"from 2 to {most:,}" if most > 2 else "2"
        raise InputError(
            f"{sample.path}, column {shown(arguments.label)} has {len(groups):,} label(s), "
            f"{shown(list(groups))}, but this takes {count} populations",
            "out-of-range",
        )
    for row, name in enumerate(sample.y):
        groups[name].append(row)
    print_notes(_lone_labels(sample, list(groups)))
    unnamed = Columns(sample.X.columns)
    return sample.X.names or (), {name: unnamed.with_rows(rows) for name, rows in groups.items()}


def _lone_labels(sample: CsvSample, labels: list[str]) -> Iterator[str]:
    """A rare label is a population like any other, though it is more often a slip."""
    counts = Counter(sample.y)
    for label in labels:
        commoner = [other for other in labels if counts[other] > counts[label]]
        near = get_close_matches(label, commoner, n=1) if counts[label] <= 2 else []
        if near or (counts[label] == 1 and max(counts.values()) > 2):
            yield (
                f"{sample.place(list(sample.y).index(label))}: {shown(label)} is on "
                f"{counted(counts[label], 'row')}, and is a population of its own"
                + "".join(f". Is it {shown(x)}?" for x in near)
            )
