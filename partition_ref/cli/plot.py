"""`partition-ref plot`."""

import argparse
import warnings
from collections.abc import Callable
from itertools import islice
from typing import Any

from partition_ref.cli.options import (
    add_sample_options,
    csv_options,
    given_options,
    print_notes,
    sample_in,
)
from partition_ref.data.json_text import parse_json
from partition_ref.data.spelling import respelled
from partition_ref.data.whole import read_text, refuse_overwriting
from partition_ref.errors import InputError, located, shown
from partition_ref.exact.numbers import End, integer
from partition_ref.gordon_olshen.boxes.basic_box import Region
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.files.store import from_document
from partition_ref.gordon_olshen.measures.populations import Normal
from partition_ref.gordon_olshen.rules.catalogue import RULES, named_rule
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.trees.tree import DecisionTree
from partition_ref.limits import MAX_CURVE_VALUES
from partition_ref.models.imported import ImportedTree
from partition_ref.models.readers.sources import any_tree
from partition_ref.progress import progress_bar
from partition_ref.tables.axis import Axis
from partition_ref.teaching import pictures
from partition_ref.teaching.pictures.canvas import Picture, format_of, standard_style

_VIEW = ("data", "label", "axis", "at", "scale")
_SETTING = ("p", "n", "n1", "n2", "distance", "distance_squared")
# Each kind of picture: the kinds of file that it draws, and the options that it takes.
_KINDS: dict[str, tuple[tuple[type, ...], tuple[str, ...]]] = {
    "tree": ((DecisionTree,), ("node", "depth")),
    "partition": ((DecisionTree, Partition), (*_VIEW, "depth")),
    "box": ((Region,), _VIEW),
    "refinement": ((DecisionTree,), (*_VIEW, "rounds")),
    "distributions": ((Tree,), ("data", "label", "node", "axis")),
    "norms": ((Tree,), ("axis", "depth")),
    "john-bounds": ((), (*_SETTING, "against", "values")),
    "angle": ((), _SETTING),
    "lda-by-features": ((), (*_SETTING[1:], "values")),
    "lda-by-size": ((), ("p", "distance", "distance_squared", "values")),
    "two-papers": ((), ("mean", "rule", "sizes", "repeats", "seed")),
}

# The quantity on the x axis, for the pictures in which it is fixed.
_AGAINST = {"angle": None, "lda-by-features": "p", "lda-by-size": "n"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", help="a tree, partition or box as JSON; John's pictures need none")
    add("-o", "--output", required=True, metavar="FILE", help="ends in .svg, .png or .pdf")
    add("--kind", choices=_KINDS, help="default: tree, partition or box, as the file holds")
    add("--style", default="default", help="one of matplotlib's, such as dark_background")
    add("--font-size", metavar="POINTS", help="4 to 36; about 20 suits a slide (default: 10)")
    add = parser.add_argument_group("trees and boxes").add_argument
    add("--data", metavar="CSV", help="points to draw; for distributions, the training sample")
    add("--label", metavar="COLUMN", help="their column of class labels")
    add("--axis", action="append", help="an axis to draw, by name or from 0 (repeatable)")
    add("--at", action="append", metavar="AXIS=VALUE", help="where to slice (repeatable)")
    add("--scale", choices=["true", "stretched"], help="default: true, unless a box is too thin")
    add("--node", help="the node to start from, or to draw the distributions of (default: 0)")
    add("--depth", help="how many levels or rounds to draw (default: as many as can be read)")
    add("--rounds", metavar="J,J,...", help="the rounds of a refinement")
    add = parser.add_argument_group(
        "john-bounds, angle, lda-by-features and lda-by-size"
    ).add_argument
    add("--p", help="the dimension")
    add("--n1", help="the size of the sample from x's own population")
    add("--n2", help="the size of the other sample")
    add("--n", help="both sizes at once")
    add("--distance", help="the Mahalanobis distance between the means")
    add("--distance-squared", metavar="SQUARE", help="its square, such as 49/75")
    add("--against", choices=["distance", "p", "n"], help="default: the one that is left out")
    add("--values", help="its values, such as 1,2,5 or 0:4:0.1")
    add = parser.add_argument_group("two-papers").add_argument
    add("--mean", metavar="X,X,...", help="G's mean; F's is 0, and variances are 1 (1.2,1.6)")
    add("--rule", choices=RULES, help="default: 1")
    add("--sizes", metavar="N,N,...", help="the training sizes (default: 10 to 2000)")
    add("--repeats", help="trees at each size (default: 5)")
    add("--seed", help="default: 0")
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    is_svg = format_of(arguments.output) == "svg"
    refuse_overwriting(arguments.output, *filter(None, [arguments.file, arguments.data]))
    subject = None if arguments.file is None else _load(arguments.file)
    kind = _kind(arguments, subject)
    size = arguments.font_size
    size = None if size is None else integer(size, "`font_size`", least=4, most=36)
    look = standard_style(arguments.style, size)
    with look, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if subject is None:
            picture = _draw_without_file(kind, arguments)
        else:
            picture = _draw_file(kind, subject, arguments)
        picture.save(arguments.output)
    if not is_svg and any("Glyph" in str(warning.message) for warning in caught):
        print_notes(["matplotlib's font lacks some letters of the names; an SVG file keeps them"])
    return 0


def _load(path: str) -> object:
    document = parse_json(read_text(path), path)
    if isinstance(document, dict) and document.get("format") == "partition-ref-imported-tree":
        with located(path):
            return any_tree(document)
    return from_document(document, path)


def _kind(arguments: argparse.Namespace, subject: object) -> str:
    """The kind of picture, once the file and the options are known to suit it."""
    suitable = [
        kind
        for kind, (types, _) in _KINDS.items()
        if (not types if subject is None else isinstance(subject, types))
    ]
    kind: str | None = arguments.kind or (None if subject is None else next(iter(suitable), None))
    if kind is None or kind not in suitable:
        what = "without a file" if subject is None else f"of this {type(subject).__name__}"
        choices = f"--kind {', '.join(suitable)}" if suitable else "none"
        raise InputError(f"the pictures {what} are: {choices}")
    for _, options in _KINDS.values():
        for name in options:
            if getattr(arguments, name) is not None and name not in _KINDS[kind][1]:
                takers = ", ".join(other for other in _KINDS if name in _KINDS[other][1])
                raise InputError(f"--{name.replace('_', '-')} is for --kind {takers}, not {kind}")
    return kind


def _draw_file(kind: str, subject: Any, arguments: argparse.Namespace) -> Picture:
    options = given_options(arguments, "node", "depth") | _sample(subject, arguments)
    if arguments.rounds is not None:
        options["rounds"] = arguments.rounds.split(",")
    if arguments.scale:
        options["to_scale"] = arguments.scale == "true"
    if arguments.at:
        options["at"] = dict(map(_axis_and_value, arguments.at))
    if kind == "distributions":
        if options.get("y") is None or len(arguments.axis or ()) > 1:
            raise InputError(
                "--kind distributions needs --data and --label, and at most one --axis"
            )
        options["axis"] = arguments.axis and arguments.axis[0]
    elif arguments.axis:
        options["axes"] = arguments.axis
    draw: Callable[..., Picture] = getattr(pictures, kind)
    return draw(subject, **options)


def _draw_without_file(kind: str, arguments: argparse.Namespace) -> Picture:
    if kind == "two-papers":
        G = Normal((arguments.mean or "1.2,1.6").split(","))
        options = given_options(arguments, "repeats", "seed")
        if arguments.sizes is not None:
            options["sizes"] = arguments.sizes.split(",")
        F, rule = Normal([0] * G.dimension), named_rule(arguments.rule or "1", {})
        with progress_bar("sizes") as progress:
            return pictures.two_papers(F, G, rule, progress=progress, **options)
    setting = given_options(arguments, *_SETTING)
    if "n" in setting and not {"n1", "n2"} & setting.keys():
        setting["n1"] = setting["n2"] = setting.pop("n")
    elif "n" in setting or ("n1" in setting) != ("n2" in setting):
        raise InputError("give both --n1 and --n2, or else --n alone")
    known = {name.rstrip("12").removesuffix("_squared") for name in setting}
    missing = [name for name in ("distance", "p", "n") if name not in known]
    against = _AGAINST.get(kind, arguments.against or [*missing, "distance"][0])
    if set(missing) - {against}:
        needs = "all" if kind == "angle" else "the two that do not vary"
        raise InputError(f"--kind {kind} needs {needs} of --p, --n and --distance")
    if against is None:
        return pictures.angle(**setting)
    values = None if arguments.values is None else _values(against, arguments.values)
    if kind != "john-bounds":
        draw: Callable[..., Picture] = getattr(pictures, kind.replace("-", "_"))
        return draw(values=values, **setting)
    return pictures.john_bounds(against=against, values=values, **setting)


def _values(name: str, text: str) -> list[End]:
    values = list(islice(Axis.of(name, text), MAX_CURVE_VALUES + 1))
    if len(values) > MAX_CURVE_VALUES:
        raise InputError(f"--values gives over {MAX_CURVE_VALUES} values", "past-limit")
    return values


def _sample(subject: Any, arguments: argparse.Namespace) -> dict[str, Any]:
    label = arguments.label
    if arguments.data is None:
        if label is not None:
            raise InputError("--label names a column of --data, which is not given")
        return {}
    options, labels = {}, []
    if isinstance(subject, Tree):
        needs = subject.features.needs
        options, labels = {"numbers": arguments.numbers}, [subject.classes.f, subject.classes.g]
    elif isinstance(subject, ImportedTree):
        needs = {"names": subject.names, "dimension": subject.dimension}
        labels = list(subject.labels)
    else:
        needs = {"dimension": len(getattr(subject, "domain", subject).axes)}
    known = list(map(str, labels))
    sample = sample_in(arguments.data, csv_options(arguments), label, known=known, **needs)
    y = None if label is None else respelled(sample.y, labels)
    return {"X": sample.X, "y": y, **options}


def _axis_and_value(text: str) -> tuple[str, str]:
    axis, sign, value = text.rpartition("=")
    if not sign:
        raise InputError(f"--at is {shown(text)}, but must be AXIS=VALUE")
    return axis.strip(), value
