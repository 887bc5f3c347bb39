"""`partition-ref show`."""

import argparse

from partition_ref.gordon_olshen.files.store import load_tree
from partition_ref.gordon_olshen.rules.certificate import certificate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", help="a tree saved by fit")
    parser.add_argument("--merged", action="store_true", help="merge the gratuitous splits")


def run(arguments: argparse.Namespace) -> int:
    tree = load_tree(arguments.tree)
    if arguments.merged:
        tree = tree.merged()
    print(tree, certificate(tree), sep="\n\n")
    return 0
