"""The JSON form in which any library can hand over a model. docs/models.md describes it."""

from fractions import Fraction
from typing import Any

from partition_ref.data.columns import Numbers
from partition_ref.data.json_text import check_version, choice_member, member, number_json
from partition_ref.errors import InputError, located
from partition_ref.exact.numbers import integer, items, printable, rational
from partition_ref.models.doubles import NUMBERS, ends_of, intervals
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree
from partition_ref.models.links import LINKS, Link
from partition_ref.models.model import Model
from partition_ref.models.precision import WIDTHS, Width, float_from
from partition_ref.models.readers.json_form import features_from, label_from
from partition_ref.models.readers.node_json import FORK_KEYS, check_keys, fork_from, fork_json
from partition_ref.models.readers.tree_builder import SourceNode, TreeBuilder
from partition_ref.models.rows import ABSENT, Accepts
from partition_ref.models.understood import unreadable

FORMAT = "partition-ref-model"
VERSION = 1

_KEYS = (
    *("format", "version", "features", "numbers", "thresholds", "leaves", "sums", "missing"),
    *("largest", "base", "base_error", "scale", "link", "slope", "classes", "has_labels"),
    *("cutoff", "codes", "coded_columns", "absent", "dropped", "integers", "library", "trees"),
    *("only", "whole", "float32_columns"),
)


def model_from(document: Any) -> Model:
    """Read a model's JSON form. An unknown key is refused, since it might change the meaning."""
    choice_member(document, "format", [FORMAT])
    check_version(member(document, "version", int), VERSION)
    check_keys(document, _KEYS)
    dimension, names = features_from(member(document, "features", object))
    numbers = choice_member(document, "numbers", WIDTHS)
    # The same digits round differently to float32 and to float64, so the model must say which.
    thresholds, leaves, sums = (
        choice_member(document, key, WIDTHS)
        if numbers == "float32" or document.get(key) is not None
        else numbers
        for key in ("thresholds", "leaves", "sums")
    )
    accepts = _accepts(document, dimension)
    builder = TreeBuilder(dimension)
    for number, tree in enumerate(member(document, "trees", list)):
        with located(f"tree {number}"):
            _add_tree(builder, tree, accepts, numbers, thresholds, leaves)
    exact = {
        key: rational(member(document, key, object, default), key)
        for key, default in {"scale": 1, "slope": 1, "cutoff": 0, "base_error": 0}.items()
    }
    if exact["slope"] <= 0 or exact["base_error"] < 0:
        raise InputError("'slope' must be positive, and 'base_error' not negative")
    link = choice_member(document, "link", LINKS) if document.get("link") else "identity"
    codes, origin = member(document, "codes", list, []), member(document, "library", str, "JSON")
    return Model(
        library="JSON" if origin == "JSON" else f"JSON from {printable(origin)}",
        trees=tuple(builder.trees),
        accepts=accepts,
        base=tuple(_base(x, leaves) for x in member(document, "base", list)),
        link=Link(link, exact.pop("slope")),
        names=names,
        classes=tuple(map(label_from, member(document, "classes", list, []))),
        has_labels=member(document, "has_labels", bool, True),
        codes=tuple(x and tuple(map(label_from, x)) for x in codes),
        coded_columns=_coded_columns(document, builder, len(codes)),
        absent=choice_member(document, "absent", ABSENT) if document.get("absent") else None,
        integers=choice_member(document, "integers", WIDTHS)
        if document.get("integers")
        else "float64",
        dropped=_columns(document, "dropped", dimension) or frozenset(),
        float32_columns=_columns(document, "float32_columns", dimension),
        leaves=leaves,
        sums=sums,
        scale=exact["scale"],
        cutoff=exact["cutoff"],
        base_error=exact["base_error"],
    )


def _columns(document: Any, key: str, dimension: int) -> frozenset[int] | None:
    listed = member(document, key, list, None)
    return None if listed is None else frozenset(integer(x, key, 0, dimension - 1) for x in listed)


def _coded_columns(document: Any, builder: TreeBuilder, count: int) -> tuple[int, ...]:
    """The column of each of the `count` lists of labels.

    The default is all the columns, or else those with category splits, if there are `count` of
    them.
    """
    if (stated := member(document, "coded_columns", list, None)) is not None:
        axes = tuple(integer(x, "coded_columns", 0, builder.dimension - 1) for x in stated)
        if len(set(axes)) != len(axes) or len(axes) not in (0, count):
            raise InputError("'coded_columns' must name one column for each entry of 'codes'")
        return axes
    split = {fork.axis for tree in builder.trees for fork in tree.forks if not fork.is_cut}
    return next(
        (tuple(sorted(x)) for x in (range(builder.dimension), split) if len(x) == count), ()
    )


def _base(value: object, width: Width) -> Fraction:
    """A quotient such as "1/3" is read exactly. Any other number is rounded, as a leaf is."""
    is_quotient = isinstance(value, str) and "/" in value
    return rational(value if is_quotient else float_from(value, "base", width), "base")


def _accepts(document: Any, dimension: int) -> tuple[Accepts, ...]:
    def by_column(key: str, default: object) -> list[Any]:
        given = member(document, key, object, default)
        if isinstance(given, list) and len(given) != dimension:
            raise InputError(f"{key!r} has {len(given)} entries for {dimension} columns")
        return given if isinstance(given, list) else [given] * dimension

    largest = [abs(float_from(x, "largest")) for x in by_column("largest", "inf")]
    missing = [member({"missing": x}, "missing", bool) for x in by_column("missing", True)]
    whole = _columns(document, "whole", dimension) or ()
    only = [
        NUMBERS if x is None else intervals([float_from(end, "only") for end in items(x, "only")])
        for x in by_column("only", [None] * dimension)
    ]
    return tuple(map(Accepts, largest, missing, only, (x in whole for x in range(dimension))))


def _add_tree(
    builder: TreeBuilder,
    tree: Any,
    accepts: tuple[Accepts, ...],
    numbers: Width,
    thresholds: Width,
    leaves: Width,
) -> None:
    check_keys(tree, ("nodes", "output", "weight"))
    if not (entries := member(tree, "nodes", list)):
        raise InputError("'nodes' is empty, but needs at least a root")
    reached = set()

    def read(index: int) -> SourceNode:
        reached.add(index)
        entry = entries[index]
        with located(f"node {index}"):
            if member(entry, "surrogates", object, None):
                raise unreadable("a node with surrogate splits")
            if "value" in entry:
                check_keys(entry, ("id", "value"))
                values = member(entry, "value", list)
                return [float_from(x, "value", leaves) for x in values]
            check_keys(entry, ("id", *FORK_KEYS))
            fork = fork_from(entry, len(accepts), len(entries), numbers, thresholds)
            if accepts[fork.axis].missing:
                member(entry, "missing", str)
            return fork

    builder.add(
        read,
        output=member(tree, "output", int, 0),
        factor=float_from(member(tree, "weight", object, 1), "weight"),
        name=lambda index: member(entries[index], "id", int, index),
    )
    if strays := set(range(len(entries))) - reached:
        raise InputError(f"node {min(strays)} is not below the root, which is node 0")


def model_json(model: Model) -> dict[str, Any]:
    """The JSON form, which reads back as an equal model. Defaults are left out."""

    def by_column(values: list[Any]) -> Any:
        return values if len(set(values)) > 1 else values[0]

    casts = {fork.numbers for tree in model.trees for fork in tree.forks}
    numbers: Numbers = min(casts, default="float64")
    only = [None if x.only == NUMBERS else list(map(repr, ends_of(x.only))) for x in model.accepts]
    singles = model.float32_columns
    optional: dict[str, tuple[Any, Any]] = {
        "missing": (by_column([x.missing for x in model.accepts]), True),
        "largest": (by_column([repr(x.largest) for x in model.accepts]), "inf"),
        "only": (only, [None] * model.dimension),
        "whole": ([axis for axis, x in enumerate(model.accepts) if x.is_whole], []),
        "float32_columns": (None if singles is None else sorted(singles), None),
        "base_error": (number_json(model.base_error), "0"),
        "scale": (number_json(model.scale), "1"),
        "link": (model.link.name, "identity"),
        "slope": (number_json(model.link.slope), "1"),
        "classes": (list(model.classes), []),
        "has_labels": (model.has_labels, True),
        "cutoff": (number_json(model.cutoff), "0"),
        "codes": ([x and list(x) for x in model.codes], []),
        "coded_columns": (list(model.coded_columns) if model.codes else None, None),
        "library": (model.origin, "JSON"),
        "dropped": (sorted(model.dropped), []),
        "absent": (model.absent, None),
        "integers": (model.integers, "float64"),
    }
    return {
        "format": FORMAT,
        "version": VERSION,
        "features": list(model.names) if model.names else model.dimension,
        "numbers": numbers,
        "thresholds": "float64",
        "leaves": model.leaves,
        "sums": model.sums,
        "base": [f"{x.numerator}/{x.denominator}" for x in model.base],
        **{key: value for key, (value, default) in optional.items() if value != default},
        "trees": [_tree_json(tree, numbers) for tree in model.trees],
    }


def _tree_json(tree: ImportedTree, numbers: Numbers) -> dict[str, Any]:
    nodes = [
        {"id": name}
        | (fork_json(x, numbers) if isinstance(x, Fork) else {"value": list(map(repr, held.value))})
        for name, x, held in zip(tree.ids, tree.entries, tree.stored, strict=True)
    ]
    return {"output": tree.first_output, "weight": repr(tree.factor), "nodes": nodes}
