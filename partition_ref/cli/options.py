"""Options and output that several commands share."""

import argparse
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import IO, Any

from partition_ref.data.columns import NUMBERS
from partition_ref.data.sample_csv import CsvOptions, CsvSample, UnusableColumnsError, read_sample
from partition_ref.data.whole import write_whole
from partition_ref.errors import InputError, shown
from partition_ref.exact.rounding import DEFAULT_DIGITS


def add_file_options(parser: argparse.ArgumentParser) -> None:
    """How to read a CSV file."""
    group = parser.add_argument_group("reading the file")
    group.add_argument("--encoding", default="utf-8", help="its text encoding (default: utf-8)")
    group.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="its decimal mark, where ambiguous"
    )


def read_decimal_commas(
    arguments: argparse.Namespace, names: Iterable[str], file: str | None
) -> None:
    """Apply `--decimal ,` to these options, in which a comma otherwise divides a list.

    If there is a `file`, the mark may be meant for that alone, so such a comma is refused.
    """
    for name in names if arguments.decimal == "," else ():
        words = given if isinstance(given := getattr(arguments, name), list) else [given or ""]
        read = [re.sub("(?<=[0-9]),(?=[0-9])", ".", word) for word in words]
        if read == words:
            continue
        if file is not None or any(re.search("[,.][0-9]+[,.][0-9]", word) for word in words):
            raise InputError(
                f"--{name} is {shown(' '.join(words))}, where with `decimal` a comma may mark "
                "decimals or divide a list. Write decimals with a point, and divide with spaces",
                "ambiguous-number",
            )
        setattr(arguments, name, read if isinstance(given, list) else read[0])


def add_sample_options(parser: argparse.ArgumentParser) -> None:
    """How to make a sample of a CSV file."""
    add_file_options(parser)
    group = parser.add_argument_group("making the sample")
    add = group.add_mutually_exclusive_group().add_argument
    add("--no-header", action="store_true", help="it has none: number the columns from 1")
    add("--numeric-header", action="store_true", help="its header only looks like data")
    add = group.add_argument
    add("--drop", action="append", default=[], metavar="COLUMN", help="leave out (repeatable)")
    add("--drop-incomplete", action="store_true", help="leave out rows with missing values")
    add("--numbers", choices=NUMBERS, help="read decimals exactly, or as a program in floats would")


def csv_options(arguments: argparse.Namespace, **changes: Any) -> CsvOptions:
    """What the options of `add_sample_options` say."""
    given = {field.name: getattr(arguments, field.name) for field in fields(CsvOptions)}
    return CsvOptions(**given | changes)


def sample_in(path: str, options: CsvOptions, label: str | None = None, **needs: Any) -> CsvSample:
    """`read_sample`, with its notes printed and its remedy written for a shell."""
    try:
        sample = read_sample(path, options, label, **needs)
    except UnusableColumnsError as error:
        flags = [f"--drop={name}" for name in error.drop]
        remedy = shlex.join(flags + ["--drop-incomplete"] * error.drop_incomplete)
        remedy = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", remedy)  # Terminal controls.
        raise InputError(error.with_remedy(remedy), error.code) from None
    print_notes(f"{path}: {note}" for note in sample.notes)
    return sample


def add_precision_options(parser: argparse.ArgumentParser) -> None:
    precision = parser.add_mutually_exclusive_group()
    precision.add_argument("--digits", help=f"significant digits (default {DEFAULT_DIGITS})")
    precision.add_argument("--places", help="places after the point")


def given_options(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the user gave."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"partition-ref: note: {note}", file=sys.stderr)


@contextmanager
def output_to(path: str | None) -> Iterator[IO[str]]:
    """The file named by -o, written whole or not at all; else standard output."""
    if path is None:
        yield sys.stdout
    else:
        with write_whole(path) as file:
            yield file
