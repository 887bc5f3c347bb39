"""A scikit-learn pipeline whose steps before the model only select columns."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from partition_ref.errors import InputError
from partition_ref.models.model import Model
from partition_ref.models.programs import library_call, release, run_estimator
from partition_ref.models.readers.sklearn_ensembles import kind_of
from partition_ref.models.readers.sklearn_nodes import check_understood, names_of
from partition_ref.models.rows import Accepts
from partition_ref.models.understood import unreadable


def pipeline_model(pipeline: Any, last: Model) -> Model:
    """The model of a whole pipeline, given `last`, the model of its last step."""
    check_understood(pipeline)
    if not (steps := list(_in_sequence(pipeline.steps[:-1]))):
        return last
    if any(last.codes):
        raise unreadable("a pipeline before a model that gives its categories codes")
    if not hasattr(steps[0], "n_features_in_"):
        if not _may_select(steps[0]):
            raise _changes_values(steps[0])
        raise InputError(f"the pipeline's {type(steps[0]).__name__} has not been fitted")
    columns = list(range(steps[0].n_features_in_))
    accepts = [Accepts()] * len(columns)
    for step in steps:
        columns = _selected(step, columns, accepts)
    are_sparse = [x.sparse_output_ for x in _all_within(steps) if hasattr(x, "sparse_output_")]
    gives_frames = any(map(_gives_frames, steps))
    if needs_sparse := getattr(steps[0], "sparse_output_", False):
        # scikit-learn's own trees take no NaN in a sparse matrix.
        accepts = [
            x.intersection(Accepts(missing=not kind_of(pipeline.steps[-1][1]))) for x in accepts
        ]
    return replace(
        last.with_input_columns(columns, accepts),
        names=names_of(steps[0]),
        codes=(),
        coded_columns=(),
        absent=last.absent if all(are_sparse) else "zero",
        preprocess=partial(_transformed, steps) if last.integers == "float32" else None,
        program=partial(run_estimator, pipeline, {}, gives_frames, needs_sparse),
    )


def _transformed(steps: Iterable[Any], table: Any) -> Any:
    with library_call("the pipeline raises an error"):
        for step in steps:
            table = step.transform(table)
    return table


def _in_sequence(named_steps: Any) -> Iterator[Any]:
    """The steps in order, with inner pipelines flattened and passthrough steps left out."""
    for _, step in named_steps:
        if kind_of(step) == "Pipeline":
            yield from _in_sequence(step.steps)
        elif step not in (None, "passthrough"):
            yield step


def _all_within(steps: Iterable[Any]) -> Iterator[Any]:
    for step in steps:
        yield step
        yield from _all_within(_in_sequence(x[:2] for x in getattr(step, "transformers_", ())))


def _may_select(step: Any) -> bool:
    kind = kind_of(step)
    is_wrapper = kind in ("FunctionTransformer", "Pipeline", "ColumnTransformer")
    return is_wrapper or bool(kind and hasattr(step, "get_support"))


def _gives_frames(step: Any) -> bool:
    from sklearn.utils._set_output import _get_output_config

    return bool(_get_output_config("transform", step)["dense"] != "default")


def _changes_values(step: Any) -> InputError:
    return unreadable(f"a pipeline with the step {type(step).__name__}, which changes values,")


def _selected(step: Any, columns: list[int], accepts: list[Accepts]) -> list[int]:
    """The columns that a step passes on.

    `accepts` is narrowed in place by what the step rejects.
    """
    kind = kind_of(step)
    if step is None or isinstance(step, str):
        return [] if step == "drop" else columns
    if kind == "FunctionTransformer" and step.func is None and not step.validate:
        return columns
    if kind == "Pipeline":
        for _, inner in step.steps:
            columns = _selected(inner, columns, accepts)
        return columns
    if kind == "ColumnTransformer" and not step.transformer_weights:
        check_understood(step)
        taken = step._transformer_to_input_indices
        parts = (
            (inner, [columns[i] for i in taken[name]]) for name, inner, _ in step.transformers_
        )
        return [x for inner, given in parts if given for x in _selected(inner, given, accepts)]
    if kind and hasattr(step, "get_support"):
        from sklearn.utils import get_tags

        # Before 1.10, a selector that gives frames does not check the values of a frame.
        is_checking = not _gives_frames(step) or release("sklearn") >= (1, 10)
        if is_checking and not get_tags(step).input_tags.allow_nan:
            for column in columns:
                accepts[column] = accepts[column].intersection(
                    Accepts(sys.float_info.max, missing=False)
                )
        return [columns[i] for i in step.get_support(indices=True)]
    raise _changes_values(step)
