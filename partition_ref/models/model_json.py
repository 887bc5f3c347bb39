"""The JSON form in which any library can hand over a model. docs/models.md describes it."""

from fractions import Fraction
from typing import Any

from partition_ref.errors import InputError, located
from partition_ref.exact.numbers import integer, rational
from partition_ref.files.json_text import check_version, choice_member, member, number_json
from partition_ref.models.decision import RELATIONS, Band, Decision
from partition_ref.models.imported import SIDES
from partition_ref.models.json_form import check_keys, features_from, label_from
from partition_ref.models.links import LINKS, Link
from partition_ref.models.model import WIDTHS, Accepts, Model, Width, unreadable
from partition_ref.models.model_tree import ModelTree, Stated, TreeBuilder
from partition_ref.models.precision import float_from

FORMAT = "partition-ref-model"
VERSION = 1

_KEYS = (
    *("format", "version", "features", "numbers", "thresholds", "leaves", "sums", "missing"),
    *("largest", "base", "base_error", "scale", "link", "slope", "classes", "has_labels"),
    *("cutoff", "codes", "trees"),
)
_BRANCH_KEYS = (
    *("id", "axis", "relation", "threshold", "categories", "left", "right", "missing"),
    *("numbers", "band"),
)


def model_from(document: Any) -> Model:
    """A key that it does not know is refused, since it might change what the model should be."""
    choice_member(document, "format", [FORMAT])
    check_version(member(document, "version", int), VERSION)
    check_keys(document, _KEYS)
    dimension, names = features_from(member(document, "features", object))
    numbers = choice_member(document, "numbers", WIDTHS)
    # Digits that name a float32 name another number as a double, so the model must say which.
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
    codes = member(document, "codes", list, [])
    return Model(
        library="JSON",
        trees=tuple(builder.trees),
        accepts=accepts,
        base=tuple(_base(x, leaves) for x in member(document, "base", list)),
        link=Link(link, exact.pop("slope")),
        names=names,
        classes=tuple(map(label_from, member(document, "classes", list, []))),
        has_labels=member(document, "has_labels", bool, True),
        codes=tuple(x and tuple(map(label_from, x)) for x in codes),
        leaves=leaves,
        sums=sums,
        scale=exact["scale"],
        cutoff=exact["cutoff"],
        base_error=exact["base_error"],
    )


def _base(value: object, width: Width) -> Fraction:
    """A quotient such as "1/3" is exact. Any other number names a float, as a leaf does."""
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
    return tuple(map(Accepts, largest, missing))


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

    def read(index: int) -> Stated:
        reached.add(index)
        entry = entries[index]
        with located(f"node {index}"):
            if member(entry, "surrogates", object, None):
                raise unreadable("a node with surrogate splits")
            if "value" in entry:
                check_keys(entry, ("id", "value"))
                values = member(entry, "value", list)
                return [float_from(x, "value", leaves) for x in values]
            check_keys(entry, _BRANCH_KEYS)
            left, right = (integer(member(entry, x, object), x, 0, len(entries) - 1) for x in SIDES)
            return (_decision(entry, accepts, numbers, thresholds), left, right)

    builder.add(
        read,
        output=member(tree, "output", int, 0),
        factor=float_from(member(tree, "weight", object, 1), "weight"),
        name=lambda index: member(entries[index], "id", int, index),
    )
    if strays := set(range(len(entries))) - reached:
        raise InputError(f"node {min(strays)} is not below the root, which is node 0")


def _decision(entry: Any, accepts: tuple[Accepts, ...], numbers: Width, width: Width) -> Decision:
    axis = integer(member(entry, "axis", object), "axis", 0, len(accepts) - 1)
    relation = choice_member(entry, "relation", RELATIONS)
    key, other = ("threshold", "categories")[:: 1 if relation in ("<", "<=") else -1]
    if other in entry:
        raise InputError(f"the relation {relation!r} takes {key!r}, and not {other!r}")
    values = [member(entry, key, object)] if key == "threshold" else member(entry, key, list)
    band = None
    if (stated := member(entry, "band", dict, None)) is not None:
        check_keys(stated, Band._fields)
        low, high = (float_from(member(stated, end, object), end) for end in ("low", "high"))
        band = Band(low, high, choice_member(stated, "side", SIDES))
    has_side = accepts[axis].missing or entry.get("missing") is not None
    return Decision(
        axis,
        relation,
        tuple(float_from(x, key, width) for x in values),
        choice_member(entry, "missing", SIDES) if has_side else None,
        choice_member(entry, "numbers", WIDTHS) if "numbers" in entry else numbers,
        band,
    )


def model_json(model: Model) -> dict[str, Any]:
    """The JSON form, which reads back as an equal model. Defaults are left out."""

    def by_column(values: list[Any]) -> Any:
        return values if len(set(values)) > 1 else values[0]

    casts = {decision.numbers for tree in model.trees for decision in tree.decisions if decision}
    numbers = min(casts, default="float64")
    optional: dict[str, tuple[Any, Any]] = {
        "missing": (by_column([x.missing for x in model.accepts]), True),
        "largest": (by_column([repr(x.largest) for x in model.accepts]), "inf"),
        "base_error": (number_json(model.base_error), "0"),
        "scale": (number_json(model.scale), "1"),
        "link": (model.link.name, "identity"),
        "slope": (number_json(model.link.slope), "1"),
        "classes": (list(model.classes), []),
        "has_labels": (model.has_labels, True),
        "cutoff": (number_json(model.cutoff), "0"),
        "codes": ([x and list(x) for x in model.codes], []),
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


def _tree_json(tree: ModelTree, numbers: str) -> dict[str, Any]:
    nodes = []
    for index, name in enumerate(tree.ids):
        if isinstance(node := tree.stated(index), list):
            nodes.append({"id": name, "value": list(map(repr, node))})
            continue
        decision, left, right = node
        axis, relation, values, missing, held, band = decision
        texts = list(map(repr, values))
        members = {
            "id": name,
            "axis": axis,
            "relation": relation,
            **({"threshold": texts[0]} if decision.is_cut else {"categories": texts}),
            "left": left,
            "right": right,
            "missing": missing,
            "numbers": None if held == numbers else held,
            "band": band and {"low": repr(band.low), "high": repr(band.high), "side": band.side},
        }
        nodes.append({key: value for key, value in members.items() if value is not None})
    return {"output": tree.output, "weight": repr(tree.factor), "nodes": nodes}
