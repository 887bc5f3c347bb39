"""A search for a sample on which a fitting function grows a wrong tree."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from partition_ref.errors import InputError, InputTypeError, counted, shown
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import integer, printable
from partition_ref.exact.planning import Progress
from partition_ref.limits import MAX_AXES, MAX_COUNT
from partition_ref.models.audit.assertions import fault_kinds, fitting_function
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.examples import ResponseKind, drawn_example
from partition_ref.models.audit.shrinking import Example, shrunk
from partition_ref.models.criteria.cart import CRITERIA
from partition_ref.models.imported import CannotJudgeError

DEFAULT_TRIALS = 1000
EXTRAS = {"weights": "weights", "missing": "missing values", "outputs": "several outputs"}
_MOST_ROWS = 40
_REFUSALS = (ValueError, TypeError, NotImplementedError)


class Trial(NamedTuple):
    """The outcome of one sample. It has `faults`, or a `refusal`, or neither."""

    faults: frozenset[object] = frozenset()
    report: str = ""
    refusal: str = ""
    unjudged: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Hunt:
    """The result of `hunt`. It is true if no fault was found; otherwise `example` shows one."""

    example: Example | None
    report: str
    audited: int

    @property
    def ok(self) -> bool:
        return self.example is None

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.report


def hunt(
    fit: Any,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    features: int | None = None,
    without: Collection[str] = (),
    strict: bool = False,
    progress: Progress | None = None,
) -> Hunt:
    """Audit what `fit` grows on seeded samples, and shrink the first sample that shows a fault.

    `fit` is an estimator, or a function of X, y and perhaps `sample_weight`, as lists. It is given
    `features` columns, or else one to three. It gets "weights", "missing" values and several
    "outputs" too, unless they are in `without` or it refuses them. To refuse a sample is to raise
    ValueError, TypeError or NotImplementedError, and any other error is a fault.
    It tries at most `trials` samples.

    >>> from partition_ref.testing import hunt
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> hunt(DecisionTreeClassifier(), trials=20, without=["missing"])
    No fault in 20 samples, with weights and several outputs. Not tried: missing values.
    """
    trials, draws = integer(trials, "trials", 1, MAX_COUNT), Draws(seed, "hunt")
    width = None if features is None else integer(features, "features", 1, MAX_AXES)
    without = [without] if isinstance(without, str) else without
    if unknown := [name for name in without if name not in EXTRAS]:
        raise InputError(f"`without` has {shown(unknown[0])}, not one of {', '.join(EXTRAS)}")
    fit = _seeded(fit)
    grow = fitting_function(fit)
    plain, easy = _easy_samples(width or 2)
    responses, run = _responses_for(grow, plain), partial(_trial, grow, strict)
    accepts = {name: name not in without and not run(case).refusal for name, case in easy.items()}

    def samples() -> Iterator[Example]:
        yield from (case for name, case in easy.items() if accepts[name])
        while True:
            weighted, missing, several = (can and not draws.below(3) for can in accepts.values())
            yield drawn_example(
                draws.below,
                responses,
                missing=missing,
                weighted=weighted,
                outputs=1 + several,
                features=width,
                max_size=_MOST_ROWS,
            )

    refusals, unjudged = Counter[str](), dict[str, None]()
    for done, case in enumerate(islice(samples(), trials)):
        if (trial := run(case)).faults:
            case, trial = _shrunk_failure(run, case, trial)
            head = f"# {' '.join(repr(fit).split())}\n" if hasattr(fit, "get_params") else ""
            report = f"{head}{case.source()}\n{_commented(trial.report)}"
            return Hunt(case, report, done + 1 - refusals.total())
        refusals[trial.refusal] += bool(trial.refusal)
        unjudged |= dict.fromkeys(trial.unjudged)
        if progress:
            progress(done + 1, trials)
    if not (audited := trials - refusals.total()):
        raise InputError(f"no sample could be audited: {refusals.most_common(1)[0][0]}")
    return Hunt(None, " ".join(_coverage(audited, accepts, +refusals, list(unjudged))), audited)


def _seeded(fit: Any) -> Any:
    """`fit`, with `random_state` set if it was None, so that a failure can be reproduced."""
    if isinstance(fit, type) or not (callable(fit) or hasattr(fit, "fit")):
        raise InputTypeError(f"fit is {shown(fit)}, but must be an estimator or a function")
    if hasattr(fit, "get_params") and fit.get_params().get("random_state", 0) is None:
        return deepcopy(fit).set_params(random_state=0)
    return fit


def _easy_samples(features: int) -> tuple[Example, dict[str, Example]]:
    """A sample that any learner should accept, and a variant of it for each of the `EXTRAS`."""
    rows = range(_MOST_ROWS)
    plain = Example([[row] * features for row in rows], [2 * row // len(rows) for row in rows])
    return plain, {
        "weights": replace(plain, sample_weight=[1] * len(rows)),
        "missing": replace(plain, X=[[math.nan, *plain.X[0][1:]], *plain.X[1:]]),
        "outputs": replace(plain, y=[[y, y] for y in plain.y]),
    }


def _responses_for(grow: Callable[..., Any], plain: Example) -> ResponseKind:
    try:
        model = plain.fitted(grow)
    except Exception as error:
        place = f"a plain sample of {len(plain.X[0])} columns"
        raise InputError(f"fit fails on {place}: {_error_text(error)}") from error
    name = getattr(audit(model, plain.X, plain.y), "criterion", "gini")
    if hasattr(model, "classes_") or CRITERIA[name].has_classes:
        return "classes"
    return "amounts" if name == "poisson" else "numbers"


def _trial(grow: Callable[..., Any], strict: bool, case: Example) -> Trial:
    try:
        model = case.fitted(grow)
    except _REFUSALS as error:
        return Trial(refusal=_error_text(error))
    except Exception as error:
        return Trial(frozenset([type(error)]), f"fit fails: {_error_text(error)}")
    try:
        result = audit(model, case.X, case.y, case.sample_weight, strict=strict)
    except CannotJudgeError as error:
        return Trial(refusal=str(error))
    except InputError as error:
        # The tree does not support missing values, or several outputs.
        if error.code in ("missing-value", "dimension-mismatch"):
            return Trial(refusal=str(error))
        # The tree was fitted on this very sample, so any other mismatch is its fault.
        return Trial(
            frozenset([error.code]),
            f"the tree does not fit its sample: {str(error).partition('. ')[0]}",
        )
    return Trial(frozenset(fault_kinds(result)), str(result), "", getattr(result, "unjudged", ()))


def _shrunk_failure(
    run: Callable[[Example], Trial], case: Example, first: Trial
) -> tuple[Example, Trial]:
    failures = [first]

    def fails_alike(smaller: Example) -> bool:
        if is_alike := bool((trial := run(smaller)).faults & first.faults):
            failures.append(trial)
        return is_alike

    return shrunk(case, fails_alike), failures[-1]


def _coverage(
    audited: int, accepts: dict[str, bool], refusals: Counter[str], unjudged: list[str]
) -> Iterator[str]:
    taken, untaken = (
        [EXTRAS[name] for name in accepts if accepts[name] == can] for can in (True, False)
    )
    yield f"No fault in {counted(audited, 'sample')}{', with ' * bool(taken)}{_listed(taken)}."
    if untaken:
        yield f"Not tried: {_listed(untaken)}."
    if refusals:
        ((commonest, _),) = refusals.most_common(1)
        yield f"Refused: {refusals.total():,} more, most often with {commonest.rstrip('.')}."
    if unjudged:
        yield f"Not judged: {'; '.join(unjudged)}."


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _error_text(error: Exception) -> str:
    return printable(f"{type(error).__name__}: {' '.join(str(error).split())}")


def _commented(text: str) -> str:
    return "\n".join(f"# {line}" for line in text.splitlines())
