"""A scikit-learn pipeline or fitted search, as one model of its own input."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import Any

from partition_ref.data.containers import is_sparse
from partition_ref.errors import InputError, shown
from partition_ref.models import doubles
from partition_ref.models.imported import ImportedTree
from partition_ref.models.model import Model
from partition_ref.models.programs import Estimator, library_call, names_of
from partition_ref.models.readers.from_lightgbm import lightgbm_model
from partition_ref.models.readers.preprocessing import Preprocessing
from partition_ref.models.readers.sklearn_ensembles import kind_of
from partition_ref.models.readers.sklearn_nodes import check_understood
from partition_ref.models.readers.sklearn_steps import StepReader, output_of
from partition_ref.models.rows import Accepts
from partition_ref.models.steps import Feature, Lookup
from partition_ref.models.understood import unreadable

_SEARCHES = ("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV")
WRAPPERS = ("Pipeline", *_SEARCHES)
_CHECKED_ROWS = 32


def in_sequence(estimator: Any) -> Iterator[Any]:
    """The steps that predict, in order: pipelines are flattened, and a search is its best model."""
    if kind_of(estimator) in _SEARCHES:
        if not hasattr(estimator, "best_estimator_"):
            raise InputError(f"this {kind_of(estimator)} has not been fitted with refit=True")
        yield from in_sequence(estimator.best_estimator_)
    elif kind_of(estimator) == "Pipeline":
        check_understood(estimator)
        for _, step in estimator.steps:
            yield from in_sequence(step)
    elif estimator not in (None, "passthrough"):
        yield estimator


def pipeline_model(pipeline: Any, last: Model, singles: frozenset[int] = frozenset()) -> Model:
    """The model of a whole pipeline, given `last`, the model of its last step.

    The pipeline is given the columns `singles` as float32, and any other numbers as doubles.
    """
    *steps, final = in_sequence(pipeline)
    if not steps:
        return last
    _check_last(last, final)
    first = next((x for x in steps if hasattr(x, "n_features_in_")), None)
    dimension = last.dimension if first is None else first.n_features_in_
    reader, features = _followed(steps, dimension, singles, frozenset())
    if numeric := reader.inputs.mixed:  # Only a later encoder shows that a column holds numbers.
        reader, features = _followed(steps, dimension, singles, numeric)
    inputs = reader.inputs
    if len(features) != last.dimension:
        raise InputError("the pipeline's last step was fitted on another number of columns")
    # This refuses float32 for a column that the last step can take only as doubles.
    last.with_float32_columns(i for i, x in enumerate(features) if x.dtype == "float32")
    if last.absent == "missing":
        features = list(map(_with_absent_as_nan, features))
    for feature, accepts in zip(features, last.accepts, strict=True):
        # scikit-learn's own trees take no NaN in a sparse matrix.
        takes_nan = feature.sparse_from is None or not kind_of(final)
        inputs.require(feature, accepts.intersection(Accepts(missing=takes_nan)).members())
    trees = inputs.trees(_trees_as_run(last, final, features), features)
    coded = frozenset(features[i].axis for i in last.columns_of_codes if features[i].plain_width)
    model = replace(
        last, trees=trees, names=names_of(steps[0]), passes_codes=coded, **inputs.fields()
    )
    gives_frames = any(output_of(x) != "default" for x in steps)
    model = replace(model, unwraps_categories=last.unwraps_categories or not gives_frames)
    program = Estimator(
        pipeline,
        model.category_labels,
        final=final,
        singles=singles,
        objects=frozenset(reader.needs_objects),
        gives_frames=gives_frames,
        names=model.names,
        # Only sparse input makes a mere choice of columns sparse.
        needs_sparse=getattr(steps[0], "sparse_output_", False) and not reader.changes_values,
    )
    if last.integers == "float32":
        model = replace(model, preprocess=partial(_transformed, steps))
    if reader.depends_on_type or last.retyped:
        retyped = partial(pipeline_model, pipeline, last)
        model = replace(model, float32_columns=singles, retyped=retyped, integers="float64")
    if not reader.changes_values:
        are_sparse = (x.sparse_output_ for x in _all_within(steps) if hasattr(x, "sparse_output_"))
        keeps_gaps = all(are_sparse) and not program.needs_sparse  # If not, a gap goes as 0 does.
        return replace(model, program=program, absent=last.absent if keeps_gaps else "zero")
    _check_steps(model, program, steps, features)
    return replace(model, program=program, absent=None, needs_floats=frozenset(reader.needs_floats))


def _followed(
    steps: Sequence[Any], dimension: int, singles: frozenset[int], numeric: frozenset[int]
) -> tuple[StepReader, list[Feature]]:
    """The features that the steps make of the input, and the reader that followed them."""
    reader = StepReader(Preprocessing(dimension), numeric)
    features = [
        Feature(axis, "float64").cast("float32" if axis in singles else "float64")
        for axis in range(dimension)
    ]
    for step in steps:
        features = reader.after(step, features)
    return reader, features


def _check_last(last: Model, final: Any) -> None:
    if any(last.codes):
        raise unreadable("a pipeline before a model that gives its categories codes")
    if last.predicts and not hasattr(final, "classes_"):
        raise unreadable(f"a pipeline before a regressor that predicts {last.predicts}")


def _trees_as_run(last: Model, final: Any, features: Sequence[Feature]) -> Sequence[ImportedTree]:
    """LightGBM treats the values near 0 otherwise when they come in a sparse matrix."""
    if last.origin == "LightGBM" and features[0].sparse_from is not None:
        return lightgbm_model(final.booster_.model_to_string(), is_sparse=True).trees
    return last.trees


def _with_absent_as_nan(feature: Feature) -> Feature:
    """The feature as XGBoost sees it. A 0 is left out of a sparse matrix, and so is missing."""
    if (count := feature.sparse_from) is None:
        return feature
    steps = (*feature.steps[:count], Lookup({0: math.nan}), *feature.steps[count:])
    return feature._replace(steps=steps)


def _check_steps(
    model: Model, program: Estimator, steps: Sequence[Any], features: Sequence[Feature]
) -> None:
    """Refuse a pipeline unless its real steps give exactly our features, on rows of probes.

    The probes of a comparison show a wrong feature only where it changes a leaf. These show any.
    """
    import numpy

    matrix = numpy.array([_probes(model, axis, x) for axis, x in enumerate(_faces(model))]).T
    with numpy.errstate(all="ignore"):
        given = _transformed(steps, program.table(matrix))
    if is_sparse(given):
        stored, absent = given.tocoo(), math.nan if model.absent == "missing" else 0.0
        given = numpy.full(stored.shape, absent)
        given[stored.row, stored.col] = stored.data
    with library_call("the pipeline's steps give something other than numbers"):
        columns = numpy.asarray(given, float).T.tolist()
    if len(columns) != len(features):
        raise unreadable(
            f"a pipeline whose steps give {len(columns)} columns, against our reading,"
        )
    for feature, column in zip(features, columns, strict=True):
        for x, real in zip(matrix[:, feature.axis].tolist(), column, strict=True):
            if (read := feature(x)) != real and (read == read or real == real):
                name = shown(model.axis_names[feature.axis])
                raise unreadable(
                    f"a pipeline whose steps turn {x} in column {name} into {real}, where we read "
                    f"{read},"
                )


def _faces(model: Model) -> list[set[float]]:
    faces: list[set[float]] = [set() for _ in model.accepts]
    for tree in model.trees[:_CHECKED_ROWS]:
        for fork in tree.forks:
            faces[fork.axis].update(map(float, fork.values))
            faces[fork.axis].update(fork.band[:2] if fork.band else ())
    return faces


def _probes(model: Model, axis: int, faces: set[float]) -> list[float]:
    """Values that the pipeline accepts in one column: NaN, 0, and some of its faces or labels."""
    members, labels = model.accepts[axis].members(), model.category_labels.get(axis)
    usual = [*map(float, range(len(labels)))] if labels else sorted({*faces, 0.1, 1.0, -7.3})
    usual = Random(axis).sample(usual, min(len(usual), _CHECKED_ROWS))
    pool = [x for x in (math.nan, 0.0, *usual) if doubles.holds(members, doubles.key_of(x))]
    return list(islice(cycle(pool or [doubles.nearest(members, 0.0)]), _CHECKED_ROWS))


def _transformed(steps: Iterable[Any], table: Any) -> Any:
    with library_call("the pipeline raises an error on dense rows"):
        for step in steps:
            table = step.transform(table)
    return table


def _all_within(steps: Iterable[Any]) -> Iterator[Any]:
    for step in steps:
        yield step
        for _, inner, _ in getattr(step, "transformers_", ()):
            yield from _all_within(in_sequence(inner))
