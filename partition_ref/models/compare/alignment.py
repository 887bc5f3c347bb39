"""What two models must share before their trees are compared: columns, labels and the link."""

import re
from dataclasses import replace

from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown
from partition_ref.models.categories import Codes, are_renumbered
from partition_ref.models.compare.input_columns import (
    plain_name,
    with_columns_of,
    with_shared_texts,
)
from partition_ref.models.links import Link
from partition_ref.models.model import BOOSTERS, ONNX_IN_PARTS, Model
from partition_ref.models.programs import Graph
from partition_ref.models.understood import unreadable


def aligned(a: Model, b: Model) -> list[Model]:
    """Both models, with the same category labels and, where possible, the same link slope."""
    a = with_columns_of(a, b := with_columns_of(b, a))
    for noun, x, y in ("columns", a.dimension, b.dimension), ("outputs", len(a.base), len(b.base)):
        if x != y:
            raise InputError(f"a has {x} {noun}, but b has {y}", "dimension-mismatch")
    _check_names(a, b)
    for model, other in (a, b), (b, a):
        if model.is_multilabel and other.classes:
            raise InputError(
                "one model gives a label for each output, but the other one class for the row",
                "dimension-mismatch",
            )
        if model.takes_zeros_for_gaps and other.absent == "missing":
            raise unreadable("a pipeline that takes only sparse rows, beside a bare booster,")
        if axes := [axis for axis in sorted(model.needs_floats) if other.accepts[axis].is_whole]:
            raise unreadable(
                f"an imputer that fills column {shown(model.axis_names[axes[0]])} with a fraction, "
                "which it truncates in the integers that the other model takes,"
            )
    a, b = with_shared_texts(_with_link_of(a, b), _with_link_of(b, a))
    models = [_with_codes_of(a, b, "a"), _with_codes_of(b, a, "b")]
    if a.link.name == b.link.name and a.link != b.link and _is_slope_moved(a, b):
        return [model.with_slope(max(a.link.slope, b.link.slope)) for model in models]
    return models


def _with_link_of(model: Model, other: Model) -> Model:
    """A graph that gives only a label needs no softmax, which keeps the order of the scores."""
    is_bare = isinstance(model.program, Graph) and not model.program.has_scores
    if is_bare and model.link == Link() and other.link == Link("softmax"):
        return replace(model, link=other.link)
    return model


def _is_slope_moved(a: Model, b: Model) -> bool:
    """Whether one model seems to have in its sum a factor that the other has in its link.

    Rescaling changes neither function, so a wrong guess can only cost a proof.
    """
    if a.link.name == "identity" or a.scale * a.link.slope == b.scale * b.link.slope:
        return True
    one, other = (x.link.slope * sum(ends.size for ends in x.output_ranges) for x in (a, b))
    return bool(abs(one - other) <= one / 10**6)


def _check_names(a: Model, b: Model) -> None:
    for model, partner in (a, b), (b, a):
        if isinstance(model.program, Graph) and not model.names:
            _check_places(model.program, partner)
    if a.names and b.names and a.names != b.names:
        for axis, (one, other) in enumerate(zip(a.names, b.names, strict=True)):
            is_alike = _may_spell(a, one, other) or _may_spell(b, other, one)
            if one != other and (not is_alike or one in b.names):
                raise InputError(
                    f"column {axis} is {shown(one)} in a, but {shown(other)} in b, so they do not "
                    "take the same rows"
                )


def _may_spell(model: Model, own: str, name: str) -> bool:
    """Whether `own` may be a name in which LightGBM, a converter or a port put underscores."""
    is_converted = model.is_graph or model.origin == "JSON"
    replaced = r"\W" if is_converted else " " if model.origin == "LightGBM" else ""
    return bool(re.fullmatch(re.escape(own).replace("_", f"[_{replaced}]"), name))


def _check_places(graph: Graph, other: Model) -> None:
    """A graph with a wide input is matched by position, so a shared name must be in one place."""
    inputs = other.program.named if isinstance(other.program, Graph) else ()
    named = list(enumerate(other.names or ())) or inputs
    for axis, name in graph.named:
        places = [place for place, own in named if plain_name(own) == plain_name(name)]
        if places and axis not in places:
            raise InputError(
                f"the graph's input {shown(name)} starts at its column {axis}, but the other model "
                f"has it at column {places[0]}, so they do not take the same rows"
            )


def _typed(codes: Codes) -> list[list[tuple[Label, bool]]]:
    """Python takes True for 1, but pandas does not when it looks a category up."""
    return [[(x, isinstance(x, bool)) for x in labels or ()] for labels in codes]


def _with_codes_of(model: Model, other: Model, side: str) -> Model:
    """The model, with the other's category labels if it has none itself, as in an ONNX graph."""
    places = {model.coded_columns, other.coded_columns} - {()}
    if model.codes and other.codes and any(model.codes + other.codes):
        if _typed(model.codes) != _typed(other.codes) or len(places) > 1:
            one, another = (model, other)[:: 1 if side == "a" else -1]
            raise InputError(
                f"a's codes stand for the categories {shown(one.codes)}, but b's for "
                f"{shown(another.codes)}" + ", in other columns" * (len(places) > 1)
            )
        if model.coded_columns or not places:
            return model
    elif model.codes or not other.codes:
        return model
    takes_values = model.origin.startswith("scikit-learn")
    for axis, labels in other.category_labels.items():
        if are_renumbered(labels) and takes_values:
            raise InputError(
                f"{side} takes the numbers in column {shown(other.axis_names[axis])} as they are, "
                f"but the other model takes {shown(labels)} for categories, and renumbers them"
            )
    has_texts = any(isinstance(labels[0], str) for labels in other.codes if labels)
    borrows = (model.origin in BOOSTERS and any(other.codes)) or (takes_values and has_texts)
    return replace(
        model, codes=other.codes, coded_columns=other.coded_columns, borrows_codes=borrows
    )


def class_labels(a: Model, b: Model) -> tuple[list[Label], list[Label]]:
    """Each model's class labels.

    A model that only numbers its classes borrows the other's labels, unless those are the same
    numbers.
    """

    def of(model: Model, other: Model) -> list[Label]:
        borrows = not model.has_labels and len(model.classes) == len(other.classes)
        return list(
            other.classes if borrows and {*other.classes} != {*model.classes} else model.classes
        )

    return of(a, b), of(b, a)


def is_read_alike(a: Model, b: Model) -> bool:
    """Whether equal raw outputs mean equal predictions."""
    if a.link != b.link or not (a.classes and b.classes):
        return a.link == b.link
    # Without a link, the cutoff also says whether a library gives the first class 1 − s or −s.
    if a.link == Link() and a.program and b.program and bool(a.cutoff) != bool(b.cutoff):
        return False
    ones, others = class_labels(a, b)
    if isinstance(ones[0], (int, float)) != isinstance(others[0], (int, float)):
        return False  # To NumPy, a duration of 7 days equals the number 7.
    return ones == others and (a.cutoff == b.cutoff or _is_clear_of_cutoffs(a, b))


def _is_clear_of_cutoffs(a: Model, b: Model) -> bool:
    """Whether all the scores of both models are safely on the same side of both cutoffs."""
    low, high = sorted([a.cutoff, b.cutoff])
    margins = ((x.output_ranges[0], 2 * x.rounding + x.tie_width) for x in (a, b))
    sides = {(x.high + margin < low) - (x.low - margin > high) for x, margin in margins}
    return len(a.base) == 1 and sides in ({1}, {-1})


def has_same_arithmetic(a: Model, b: Model) -> bool:
    """Whether the same library does the same operations, in the same order, for both models."""
    sums = [
        (x.trees, x.base, x.base_error, x.scale, x.link, x.cutoff, x.leaves, x.sums) for x in (a, b)
    ]
    is_order_known = a.origin != ONNX_IN_PARTS or (a.program is not None and a.program == b.program)
    label_rules = {x.program.has_argmax for x in (a, b) if isinstance(x.program, Graph)}
    is_alike = len(label_rules) < 2 and len({a.partial_sums, b.partial_sums} - {None}) < 2
    is_alike = is_alike and a.rounds_one_way and b.rounds_one_way
    return a.origin == b.origin and is_order_known and is_alike and sums[0] == sums[1]


def has_unsought_ties(a: Model, b: Model) -> bool:
    """Whether both turn their outputs into zeros and ones that are not the `classes` of both.

    Rounding can flip such an output, and only the ties between classes are searched for.
    """
    are_steps = (x.is_multilabel or x.link.name == "step" for x in (a, b))
    return all(are_steps) and not (a.classes and b.classes)
