"""`partition-ref predict`."""

import argparse

from partition_ref.cli.options import add_sample_options, csv_options, output_to, sample_in
from partition_ref.data.whole import csv_line, refuse_overwriting
from partition_ref.errors import InputError
from partition_ref.gordon_olshen.files.store import load_tree
from partition_ref.gordon_olshen.rules.features import AmbiguousRowError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", help="a tree saved by fit")
    parser.add_argument("data", help="a CSV or TSV file; columns are matched by name")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the CSV here")
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    refuse_overwriting(arguments.output, arguments.tree, arguments.data)
    tree = load_tree(arguments.tree)
    sample = sample_in(arguments.data, csv_options(arguments), **tree.features.needs)
    try:
        leaves = tree.apply(sample.X, numbers=arguments.numbers)
    except AmbiguousRowError as error:
        raise InputError(f"{sample.place(error.row)}: {error}", error.code) from None
    answers = ((leaf, tree.label(tree.nodes[leaf].says)) for leaf in leaves)
    with output_to(arguments.output) as out:
        out.write(csv_line(["leaf", "prediction"]))
        out.writelines(map(csv_line, sample.lined_up(answers, gap=("", ""))))
    return 0
