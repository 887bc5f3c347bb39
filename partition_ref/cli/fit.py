"""`partition-ref fit`."""

import argparse
import csv
from collections import Counter
from functools import partial
from unicodedata import normalize

from partition_ref.cli.options import (
    add_sample_options,
    csv_options,
    given_options,
    sample_in,
)
from partition_ref.data.json_text import json_document
from partition_ref.data.labels import many_labels_remedy
from partition_ref.data.sample_csv import CsvSample
from partition_ref.data.spelling import matching_label
from partition_ref.data.whole import refuse_overwriting
from partition_ref.errors import InputError, shown
from partition_ref.gordon_olshen.files.store import document_of, save
from partition_ref.gordon_olshen.rules.catalogue import RULES, SETTINGS, named_rule
from partition_ref.gordon_olshen.rules.fictitious import Linear
from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.progress import progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", help="a CSV or TSV file")
    add("--label", required=True, metavar="COLUMN", help="the column of class labels")
    add(
        "--f-class",
        type=partial(normalize, "NFC"),
        metavar="VALUE",
        help="the label of F (default: the one that sorts first)",
    )
    add("--rest", action="store_true", help="take every label but --f-class as G")
    add(
        "--ordered",
        action="append",
        default=[],
        metavar="COLUMN=A,B,...",
        help="a column of ordered categories, listed from the lowest up (repeatable)",
    )
    add("-o", "--output", metavar="FILE", help="save the tree as JSON")
    add("--json", action="store_true", help="print the tree as JSON")
    add = parser.add_argument_group("the rule").add_argument
    add("--rule", choices=RULES, default="1", help="default: 1")
    add("--k", help="cut a box with at least this many points (default: n to the --exponent)")
    add("--exponent", help="default: 5/8")
    add("--p", help="the most of a box's mass that a quantile cut leaves on one side (9/10)")
    add("--m", help="how many steps an axis may wait for a cut (default: twice the axes)")
    add("--v", help="the least share of the variance that an AID cut must explain")
    add("--q2", action="store_const", const=True, help="give Rule 4 the quantile cut of Rule 2")
    add("--criterion", choices=["stoller", "ks"], help="at unequal costs (default: stoller)")
    add("--prior-f", default="1/2", help="the prior of F, or 'sample' (default: 1/2)")
    add("--losses", nargs="+", default=["1,1"], metavar="L", help="l_F,l_G (default: 1,1)")
    add(
        "--linear",
        action="append",
        default=[],
        metavar="C,C,...",
        help="add a fictitious coordinate, with a coefficient per feature (repeatable)",
    )
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    rule = named_rule(arguments.rule, given_options(arguments, *SETTINGS))
    refuse_overwriting(arguments.output, arguments.data)
    f_class = arguments.f_class
    if arguments.rest and f_class is None:
        raise InputError("--rest needs --f-class, to name the one class")
    known = [] if f_class is None else [f_class]
    options, ordered = csv_options(arguments), _orders(arguments.ordered)
    sample = sample_in(arguments.data, options, arguments.label, known=known, ordered=ordered)
    if not arguments.rest:
        _refuse_third_label(sample, arguments.label)
    with progress_bar("rows") as progress:
        tree = fit(
            sample.X,
            sample.y,
            rule,
            prior_f=arguments.prior_f,
            losses=",".join(arguments.losses).split(","),
            f_class=f_class and (matching_label(f_class, list(set(sample.y))) or f_class),
            rest=arguments.rest,
            fictitious=[Linear(text.split(",")) for text in arguments.linear],
            progress=progress,
        )
    if arguments.output:
        save(tree, arguments.output)
    print(json_document(document_of(tree)).rstrip() if arguments.json else tree)
    return 0


def _orders(texts: list[str]) -> dict[str, list[str]]:
    """Each column's categories. They are listed as in a CSV file, so quotes protect a comma."""
    orders = {}
    for text in texts:
        name, _, listing = normalize("NFC", text).partition("=")
        rows = csv.reader(listing.splitlines(), skipinitialspace=True)
        labels = [cell.strip() for row in rows for cell in row]
        if not labels or not all(labels) or name.strip() in orders:
            raise InputError(
                f"--ordered is {shown(text)}: give each column once, as COLUMN=low,middle,high"
            )
        orders[name.strip()] = labels
    return orders


def _refuse_third_label(sample: CsvSample, column: str) -> None:
    """Refuse a third label and give its place in the file, which `fit` could not do."""
    labels = [label for label, _ in Counter(sample.y).most_common(3)]
    if len(labels) > 2:
        distinct = {label.replace(",", ".") for label in sample.y}  # A comma may mark decimals.
        raise InputError(
            f"{sample.place(sample.y.index(labels[2]))}, column {shown(column)}: "
            f"{shown(labels[2])} is a third label, beside {shown(labels[0])} and "
            f"{shown(labels[1])}. The rules take two. "
            + many_labels_remedy(distinct, "--f-class VALUE --rest"),
            "not-two-classes",
        )
