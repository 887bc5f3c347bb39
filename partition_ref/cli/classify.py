"""`partition-ref classify`: LDA, the nearest centroid or John's rule (5.1), from CSV files."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from partition_ref.cli.covariance_csv import read_covariance
from partition_ref.cli.groups import read_groups
from partition_ref.cli.options import (
    add_precision_options,
    add_sample_options,
    csv_options,
    output_to,
    print_notes,
    sample_in,
)
from partition_ref.data.json_text import json_document
from partition_ref.data.whole import csv_line, refuse_overwriting
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import fraction_text
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import checked_precision, decimal_text
from partition_ref.john.classifier import Classification, Classifier
from partition_ref.lda.classifier import (
    DIVISORS,
    PRIORS,
    LinearDiscriminant,
    NearestCentroid,
    pooled_covariance,
)
from partition_ref.progress import progress_bar
from partition_ref.tables.cells import WORK_LIMIT

JSON_VERSION = 1

AnyClassifier = Classifier | NearestCentroid


@dataclass(frozen=True)
class _Answer:
    best: list[str]
    """The best labels: more than one in a tie."""
    z: list[str]
    """The statistics, as exact fractions for JSON and as rounded decimals for CSV."""
    levels: list[str]
    posteriors: list[str]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("training", help="a CSV or TSV file of samples from the populations")
    add("data", help="a file of rows to assign; columns are matched by name")
    add("--label", required=True, metavar="COLUMN", help="the column that names the population")
    add("--covariance", metavar="FILE", help="the known dispersion matrix (default: estimate it)")
    add(
        "--rule",
        choices=["linear", "john", "nearest-centroid"],
        help="default: john with --covariance, and else linear, which is LDA",
    )
    add("--priors", choices=PRIORS, help="of the linear rule: equal (the default), or by sizes")
    add("--divisor", choices=DIVISORS, help="of the estimate of Σ: degrees (the default) or rows")
    add("--posteriors", action="store_true", help="add each population's posterior probability")
    add_precision_options(parser)
    add("-o", "--output", metavar="FILE", help="write the result here")
    add("--json", action="store_true", help="JSON in place of CSV, with the exact means and z")
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    arguments.digits, arguments.places = checked_precision(arguments.digits, arguments.places)
    arguments.rule = arguments.rule or ("linear" if arguments.covariance is None else "john")
    if arguments.priors and arguments.rule != "linear":
        raise InputError("--priors is for --rule linear")
    if arguments.rule == "nearest-centroid" and (arguments.covariance or arguments.posteriors):
        raise InputError("--rule nearest-centroid takes no --covariance and gives no --posteriors")
    if arguments.divisor and (arguments.covariance or arguments.rule == "nearest-centroid"):
        raise InputError("--divisor is for an estimate of Σ, and none is made here")
    inputs = filter(None, [arguments.training, arguments.data, arguments.covariance])
    refuse_overwriting(arguments.output, *inputs)
    features, labels, classifier = _train(arguments)
    options = csv_options(arguments, drop=())  # Those are columns of the training file.
    sample = sample_in(arguments.data, options, names=features, dimension=len(features))
    found: list[_Answer] = []
    with progress_bar("rows") as progress:
        for x in sample.X.points():
            found.append(_answer(classifier.classify(x), labels, arguments))
            if progress is not None:
                progress(len(found), len(sample.X))
    answers: list[_Answer | None] = sample.lined_up(found, gap=None)
    with output_to(arguments.output) as out:
        if arguments.json:
            out.write(json_document(_document(features, labels, classifier, answers)))
        else:
            out.writelines(map(csv_line, _csv_rows(labels, answers, arguments)))
    if tied := [i for i, answer in enumerate(found) if len(answer.best) > 1]:
        note = f"{len(tied):,} row(s) are tied, the first in {sample.place(tied[0])}"
        print_notes([f"{note}: each goes to the label that sorts first"])
    if marked := [
        i for i, answer in enumerate(found) if WORK_LIMIT in answer.levels + answer.posteriors
    ]:
        raise WorkLimitError(
            f"{len(marked):,} row(s) have a chance marked work-limit, the first in "
            f"{sample.place(marked[0])}. A chance too small for --digits is settled by --places"
        )
    return 0


def _train(arguments: argparse.Namespace) -> tuple[Sequence[str], list[str], AnyClassifier]:
    """The features, the populations' labels in order, and the rule."""
    features, samples = read_groups(arguments.training, arguments)
    groups = list(samples.values())
    if arguments.rule == "nearest-centroid":
        return features, list(samples), NearestCentroid(groups)
    if arguments.covariance is None:
        covariance = pooled_covariance(groups, arguments.divisor or "degrees")
    else:
        covariance = read_covariance(arguments.covariance, features, csv_options(arguments))
    if arguments.rule == "john":
        return features, list(samples), Classifier.from_samples(groups, covariance)
    return (
        features,
        list(samples),
        LinearDiscriminant(groups, covariance, arguments.priors or "equal"),
    )


def _answer(verdict: Classification, labels: list[str], arguments: argparse.Namespace) -> _Answer:
    """One row's verdict as text. To keep the verdict itself would take kilobytes for each row."""

    def rounded(values: Sequence[Real]) -> list[str]:
        return [_rounded(x, arguments) for x in values]

    return _Answer(
        [labels[i] for i in verdict.best],
        list(map(fraction_text, verdict.scores)) if arguments.json else rounded(verdict.statistics),
        rounded(verdict.significance_levels if _has_levels(arguments) else ()),
        rounded(verdict.posteriors if arguments.posteriors else ()),
    )


def _has_levels(arguments: argparse.Namespace) -> bool:
    """Only John's statistics are χ², and only if Σ is known."""
    return arguments.rule == "john" and arguments.covariance is not None


def _rounded(value: Real, arguments: argparse.Namespace) -> str:
    try:
        return decimal_text(value.decimal(arguments.digits, places=arguments.places))
    except WorkLimitError:
        return WORK_LIMIT


def _csv_rows(
    labels: list[str], answers: list[_Answer | None], arguments: argparse.Namespace
) -> Iterator[list[str]]:
    header = ["prediction", "tied_with"]
    quantities = ["z"] + ["level"] * _has_levels(arguments) + ["posterior"] * arguments.posteriors
    header += [f"{quantity}_{label}" for quantity in quantities for label in labels]
    yield header
    for answer in answers:
        if answer is None:
            yield [""] * len(header)
        else:
            best, *tied = answer.best
            yield [best, " | ".join(tied), *answer.z, *answer.levels, *answer.posteriors]


def _document(
    features: Sequence[str], labels: list[str], rule: AnyClassifier, answers: list[_Answer | None]
) -> dict[str, Any]:
    populations = [
        {"label": label, "size": size, "mean": list(map(fraction_text, mean))}
        for label, size, mean in zip(labels, rule.sizes, rule.means, strict=True)
    ]
    rows = [
        {
            "prediction": answer.best[0],
            "tied_with": answer.best[1:],
            "z": answer.z,
            "levels": answer.levels,
            **({"posteriors": answer.posteriors} if answer.posteriors else {}),
        }
        if answer
        else dict.fromkeys(("prediction", "tied_with", "z", "levels"))
        for answer in answers
    ]
    return {"version": JSON_VERSION, "features": features, "populations": populations, "rows": rows}
