"""Makes pipelines and graphs take the same rows: the same types, columns and codes for text."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from partition_ref.data.columns import Columns, Rows
from partition_ref.data.containers import holds_float32, is_sparse, table_columns
from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown
from partition_ref.models.categories import NAN_TEXT, OTHER_TEXT, is_text
from partition_ref.models.doubles import key_of
from partition_ref.models.model import Model
from partition_ref.models.precision import Width
from partition_ref.models.programs import Estimator, Graph
from partition_ref.models.readers.preprocessing import Preprocessing
from partition_ref.models.rows import Accepts
from partition_ref.models.steps import Feature, Lookup

_WIDE = ("float64", "int32", "int64", "uint32", "uint64")  # With a float32, these make a double.


def with_coded_columns(model: Model, data: Rows) -> Model:
    """The model, with its category labels in the columns in which a frame has them."""
    axes = model.coded_columns_in(data)
    return model if axes == model.coded_columns else replace(model, coded_columns=axes)


def with_types(model: Model, other: Model, numbers: Width, data: Rows) -> Model:
    """The model, for the types in which the user gives it its columns.

    Those are the data's, if any of them is float32. Otherwise they are `numbers`, except in a
    column that the other model takes as integers.
    """
    if model.float32_columns is None:
        return model
    if singles := _float32_columns(model, data):
        return model.with_float32_columns(singles)
    if numbers != "float32" or (model.float32_columns and not model.retyped):
        return model
    accepts = enumerate(with_columns_of(other, model).accepts)
    whole = {axis for axis, x in accepts if x.is_whole}
    return model.with_float32_columns(set(range(model.dimension)) - whole)


def _float32_columns(model: Model, data: Rows) -> list[int]:
    if data is None or isinstance(data, Columns) or is_sparse(data):
        return []
    names, columns = table_columns(data, "X")
    if names and model.names and set(model.names) <= set(names):
        columns = [columns[names.index(name)] for name in model.names]
    own = dict(enumerate(columns[: model.dimension]))
    singles = [axis for axis, column in own.items() if holds_float32(column)]
    ignored = () if _depends_on_dropped(model, set(singles)) else model.dropped
    for axis in sorted(own.keys() - {*ignored, *model.category_labels}):
        dtype = str(getattr(own[axis], "dtype", getattr(own[axis], "type", "")))
        if (singles and dtype not in ("float32", *_WIDE)) or dtype.lower() == "float16":
            raise InputError(
                f"a pipeline computes in the types of its input, and with the {dtype} in column "
                f"{shown(model.axis_names[axis])} that is not understood. Give it NumPy's float32, "
                "float64 or int64"
            )
    return singles


def _depends_on_dropped(model: Model, singles: Set[int]) -> bool:
    """Whether a dropped column's type matters, as it can if it is joined with others first."""
    if not (singles and model.dropped and model.retyped):
        return False
    narrow, wide = singles | model.dropped, singles - model.dropped
    return model.with_float32_columns(narrow).trees != model.with_float32_columns(wide).trees


def types_text(side: str, model: Model) -> str:
    """A sentence for the report on which of a pipeline's functions was compared, if it has many."""
    if (singles := model.float32_columns) is None:
        return ""
    given = "NumPy's float32" if singles else "float64"
    if 0 < len(singles) < model.dimension - len(model.category_labels):
        given += (
            f" in {shown([model.axis_names[x] for x in sorted(singles)])} and as 64 bits elsewhere"
        )
    if _depends_on_dropped(model, singles):
        given += (
            f", even in the dropped {shown([model.axis_names[x] for x in sorted(model.dropped)])}"
        )
    text = f". The pipeline {side} must be given its numbers as {given}, and computes in that type"
    widened = " (it takes float32 columns of polars, of Arrow or of a nullable type for float64)"
    return text + widened * bool(singles)


def plain_name(name: str) -> str:
    """LightGBM and the converters replace some characters of a name with underscores."""
    return re.sub(r"\W", "_", name)


def with_columns_of(model: Model, other: Model) -> Model:
    """A graph is fed by name, so its inputs may be any of the other's columns, in any order."""
    if not (isinstance(model.program, Graph) and model.names and other.names):
        return model
    places = {plain_name(name): axis for axis, name in enumerate(other.names)}
    if len(places) < other.dimension:
        places = {}
    places |= {name: axis for axis, name in enumerate(other.names)}
    axes = [places.get(name, -1) for name in model.names]
    if -1 in axes or len(set(axes)) < len(axes) or axes == list(range(other.dimension)):
        return model
    accepts = dict(zip(axes, model.accepts, strict=True))
    every, used = range(other.dimension), {x for i, x in enumerate(axes) if i not in model.dropped}
    columns = tuple(axes[i] for i in model.program.columns or range(model.dimension))
    moved = replace(
        model,
        trees=Preprocessing(other.dimension).trees(
            model.trees, [Feature(x, "float64") for x in axes]
        ),
        accepts=tuple(accepts.get(axis, Accepts()) for axis in every),
        names=other.names,
        dropped=frozenset(every) - used,
        program=replace(model.program, columns=columns),
    )
    return _labelled(moved, {axes[axis]: x for axis, x in model.category_labels.items()})


def with_shared_texts(a: Model, b: Model) -> list[Model]:
    """Both models, with one list of labels for each column of text."""
    shared: dict[int, tuple[Label, ...]] = {}
    for axis in sorted({*a.category_labels, *b.category_labels}):
        lists = [x.category_labels.get(axis, ()) for x in (a, b)]
        if not any(map(is_text, lists)):
            continue
        for side, model, labels in zip("ab", (a, b), lists, strict=True):
            if not (is_text(labels) or axis in model.dropped):
                name = shown((a.names or b.axis_names)[axis])
                raise InputError(
                    f"{side} takes numbers or codes in column {name}, but the other model takes "
                    "text, so they do not take the same rows"
                )
        shared[axis] = (*dict.fromkeys(x for own in lists for x in own[:-1]), OTHER_TEXT)
    return [_recoded(model, shared) for model in (a, b)]


def _recoded(model: Model, shared: Mapping[int, tuple[Label, ...]]) -> Model:
    """The model with new labels. The change of codes is one more step to pull it back through."""
    if all(model.category_labels.get(axis) == labels for axis, labels in shared.items()):
        return model
    features = [Feature(axis, "float64") for axis in range(model.dimension)]
    accepts = list(model.accepts)
    for axis, labels in shared.items():
        if (own := model.category_labels.get(axis, labels)) != labels:
            old = {NAN_TEXT: float("nan")} if model.is_graph else {}
            codes: dict[Any, float] = old | {x: float(i) for i, x in enumerate(own)}
            other = codes[OTHER_TEXT]
            table = {key_of(float(i)): codes.get(x, other) for i, x in enumerate(labels)}
            features[axis] = features[axis].then(Lookup(table))
            accepts[axis] = Accepts.of(features[axis].preimage(accepts[axis].members()))
    trees = Preprocessing(model.dimension, texts=shared).trees(model.trees, features)
    recoded = replace(model, trees=trees, accepts=tuple(accepts))
    return _labelled(recoded, {**model.category_labels, **shared})


def _labelled(model: Model, labels: Mapping[int, Sequence[Label]]) -> Model:
    """The model with these labels, which its real library is then fed."""
    axes, program = tuple(sorted(labels)), model.program
    if isinstance(program, (Estimator, Graph)):
        program = replace(program, labels=labels)
    codes = tuple(tuple(labels[axis]) for axis in axes)
    return replace(model, codes=codes, coded_columns=axes, program=program)
