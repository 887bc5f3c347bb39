"""`partition-ref predict`."""

import argparse

from partition_ref.cli.options import add_sample_options, output_to, print_notes, sample_options
from partition_ref.errors import InputError
from partition_ref.files.csv_text import csv_line
from partition_ref.files.sample_csv import sample_from, tree_columns
from partition_ref.files.sheet import read_sheet
from partition_ref.files.store import load_tree
from partition_ref.files.whole import refuse_overwriting
from partition_ref.rules.features import AmbiguousRowError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", help="a tree saved by fit")
    parser.add_argument("data", help="a CSV or TSV file; columns are matched by name")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the CSV here")
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    refuse_overwriting(arguments.output, arguments.tree, arguments.data)
    tree = load_tree(arguments.tree)
    names = tree.features.names
    sheet = read_sheet(arguments.data, names or (), arguments.encoding)
    columns = tree_columns(sheet, names, len(tree.features.readings), arguments.drop)
    sample = sample_from(sheet, columns, None, **sample_options(arguments))
    try:
        leaves = dict(
            zip(sample.rows, tree.apply(sample.X, numbers=arguments.numbers), strict=True)
        )
    except AmbiguousRowError as error:
        line = sheet.lines[sample.rows[error.row]]
        raise InputError(f"{sheet.path}, line {line}: {error}", error.code) from None
    print_notes(sample.notes)
    with output_to(arguments.output) as out:
        out.write(csv_line(["leaf", "prediction"]))
        for row in range(len(sheet.lines)):
            # A row that was left out keeps its line, so that the others stay beside their data.
            leaf = leaves.get(row)
            out.write(
                csv_line(("", "") if leaf is None else (leaf, tree.label(tree.nodes[leaf].says)))
            )
    return 0
