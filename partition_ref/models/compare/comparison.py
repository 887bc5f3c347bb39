"""Whether two models are the same function. Chapter 19 says what the answer proves."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from partition_ref.data.columns import Rows
from partition_ref.errors import InputError
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.numbers import Number
from partition_ref.exact.planning import Progress
from partition_ref.models import doubles
from partition_ref.models.compare.alignment import aligned, has_same_arithmetic, has_unsought_ties
from partition_ref.models.compare.data_rows import count_rows
from partition_ref.models.compare.input_columns import types_text, with_coded_columns, with_types
from partition_ref.models.compare.pairing import Pairing
from partition_ref.models.compare.refusals import refusals
from partition_ref.models.compare.row_checker import RowChecker
from partition_ref.models.compare.scope import scope
from partition_ref.models.compare.unread import compare_unread
from partition_ref.models.compare.verdict import ModelComparison, Runs
from partition_ref.models.compare.witnesses import RowJudge, find_witnesses, select_witnesses
from partition_ref.models.domain import Domain, Ranges, stated_domain
from partition_ref.models.library_check import Library
from partition_ref.models.model import Model, checked_tolerance
from partition_ref.models.precision import Width
from partition_ref.models.programs import RunnableOnly
from partition_ref.models.readers.from_xgboost import Iterations
from partition_ref.models.readers.model_sources import import_model
from partition_ref.models.understood import UNSUPPORTED


@collector_paused()
def compare(
    a: Any,
    b: Any,
    *,
    tolerance: Number | None = None,
    ties: bool = True,
    numbers: Width = "float64",
    missing: bool = True,
    ranges: Ranges | None = None,
    integers: Iterable[str | int] = (),
    data: Rows = None,
    iterations: Iterations | None = None,
    progress: Progress | None = None,
) -> ModelComparison:
    """Prove that two models are the same function, or find rows on which they differ.

    Each is anything that `import_model` takes, and is also run if its library is installed. The
    answer is about every row of doubles that both accept. `numbers="float32"`, `missing=False` and
    `ranges={column: (low, high)}` narrow that, and so does `integers`, which lists the columns that
    hold only whole numbers. `ties=False` leaves out the rows whose class rests on rounding or a tie
    rule. A pipeline computes in the type `numbers`, or in those of `data` if that has float32
    columns. The rows of `data` on which the models differ are counted.

    For a PASS the raw outputs, with both libraries' rounding, must be within `tolerance`. By
    default that is a thousandth of the range of the raw outputs, and it allows only for rounding.
    `a` and `b` are the models. `iterations` is "best" or "all", for the file of an XGBoost model
    that was stopped early.

    >>> from partition_ref import compare
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> a = DecisionTreeRegressor().fit([[0], [2]], [10, 20])
    >>> b = DecisionTreeRegressor().fit([[0], [4]], [10, 20])
    >>> result = compare(a, b)
    >>> result.same, result.bound, result.witnesses[0].kind
    (False, Fraction(10, 1), 'threshold')
    >>> compare(a, b, ranges={0: (3, None)}).same
    True
    """
    given = checked_tolerance(tolerance)
    sides = [read_or_refused(source, iterations) for source in (a, b)]
    models = readable(sides, numbers, data)
    domain = stated_domain(models, numbers, missing, ranges, integers)
    scope_text = scope(models, domain, missing, bool(ranges), data)
    names = (name for name, side in zip("ab", sides, strict=True) if isinstance(side, Model))
    types = "".join(map(types_text, names, models))
    if refusal := next((x for x in sides if isinstance(x, RunnableOnly)), None):
        rows = [] if data is None else _rows_inside(models[0], data, domain)
        return compare_unread(
            models[0], refusal, sides[1] is refusal, domain, rows, given, scope_text + types
        )
    can_tie = all(x.classes for x in models) or has_unsought_ties(*models)
    scope_text += ", but for ties" * (can_tie and not ties) + types
    options: dict[str, Any] = {"missing": missing, "ranges": ranges, "integers": domain.integers}
    domain_of = partial(stated_domain, numbers=numbers, **options)
    # Loading comes first: the proof reuses the memory that it frees, and is not made if it fails.
    libraries = Library(models[0].program, "a", True), Library(models[1].program, "b", True)
    pairing = Pairing(models[0], models[1], domain, progress)
    return _compare(pairing, libraries, given, ties, data, scope_text, domain_of)


def read_or_refused(source: Any, iterations: Iterations | None) -> Model | RunnableOnly:
    """The imported model, or the error if it can be run but not read.

    `iterations` applies only to files, since it must not change what a fitted object predicts.
    """
    if isinstance(source, RunnableOnly):
        return source
    try:
        return import_model(source, iterations=None if hasattr(source, "predict") else iterations)
    except RunnableOnly as refusal:
        return refusal


def readable(
    sides: Sequence[Model | RunnableOnly], numbers: Width, data: Rows = None
) -> list[Model]:
    """Both models, aligned to take the same rows, or just one if the other cannot be read."""
    models = [side for side in sides if isinstance(side, Model)]
    if not models:
        raise InputError(str(sides[0]), UNSUPPORTED)
    models = [with_coded_columns(model, data) for model in models]
    models = [with_types(x, y, numbers, data) for x, y in zip(models, models[::-1], strict=True)]
    return aligned(*models) if len(models) == 2 else models


def _compare(
    pairing: Pairing,
    libraries: tuple[Library, Library],
    given: Fraction | None,
    ties: bool,
    data: Rows,
    scope_text: str,
    domain_of: Callable[[Sequence[Model]], Domain],
) -> ModelComparison:
    a, b = pairing.a, pairing.b
    judge = RowJudge(pairing, given, ties)
    tolerances = a.tolerances(given, b)
    same_arithmetic = has_same_arithmetic(a, b)  # Then both round alike, and break ties alike.
    total_gaps = _with_rounding(pairing, pairing.bounds(), same_arithmetic)
    is_within_tolerance = _is_within(pairing, total_gaps, tolerances) or same_arithmetic
    has_ties = ties and bool(a.classes and b.classes)
    leaves_match = not any(pairing.bounds()) or (pairing.bases_match() and not pairing.unproved())
    # A tolerance that the user gave also covers unequal leaves, unless a label could change.
    is_tolerated = (
        given is not None
        and is_within_tolerance
        and not (ties and a.gives_labels and b.gives_labels)
    )
    is_proved = judge.is_read_alike and (leaves_match or is_tolerated)
    narrower, exclusions = (pairing.domain, []) if is_proved else _narrowed(judge)
    # Where the leaves match, is rounding sure to be within the tolerance?
    is_rounding_small = (is_within_tolerance and not same_arithmetic) or _is_within(
        pairing, _with_rounding(pairing, pairing.storing_bounds(), False), tolerances
    )
    checker = RowChecker(judge, libraries, tolerances, has_ties and not same_arithmetic)
    counts, starts = (None, []) if data is None else count_rows(checker, data)
    if not is_proved:
        checker.confirm(find_witnesses(judge, starts))
    if narrower or not checker.witnesses:
        checker.probe(narrower or pairing.domain)
    if checker.contradiction and not checker.witnesses:
        raise InputError(f"there is no verdict, since {checker.contradiction}", "contradicted")
    checker.witnesses += (refused := list(refusals(checker, domain_of)))
    may_flip = ties and has_unsought_ties(a, b) and not same_arithmetic
    exclusions += ["ties"] * (checker.may_have_ties or may_flip)
    holds_elsewhere = narrower and (is_within_tolerance or (is_rounding_small and not is_proved))
    holds_elsewhere = holds_elsewhere and not checker.has_difference_outside_proof
    # A model with no labels would take a frame's own codes or values, and not these codes.
    is_on_codes = a.borrows_codes or b.borrows_codes
    holds_elsewhere = holds_elsewhere and not (is_on_codes or refused)
    is_same = is_proved and is_within_tolerance and not (checker.ties or may_flip or is_on_codes)
    tightest = max(range(len(total_gaps)), key=lambda k: total_gaps[k] - tolerances[k])
    return ModelComparison(
        same=False if checker.witnesses else True if is_same else None,
        witnesses=select_witnesses(checker.witnesses),
        bound=max(pairing.bounds()),
        rounding=(a.rounding, b.rounding),
        tolerance=tolerances[tightest],
        tolerances=tuple(tolerances),
        needed_tolerance=max(total_gaps) if is_proved and not is_within_tolerance else None,
        only_on=" or ".join(exclusions) if holds_elsewhere and exclusions else None,
        tied_rows=tuple(checker.ties[:3]),
        data=counts,
        scope=scope_text,
        models=(a, b),
        runs=Runs.of(checker.libraries, checker.rows_run, checker.contradiction),
        is_read_alike=judge.is_read_alike,
        leaves_match=leaves_match,
    )


def _with_rounding(
    pairing: Pairing, bounds: Sequence[Fraction], same_arithmetic: bool
) -> list[Fraction]:
    """For each output, the most that the two libraries' own raw outputs can differ."""
    triples = zip(bounds, pairing.a.roundings, pairing.b.roundings, strict=True)
    return [bound if same_arithmetic else bound + one + other for bound, one, other in triples]


def _is_within(
    pairing: Pairing, total_gaps: Sequence[Fraction], limits: Sequence[Fraction]
) -> bool:
    may_overflow = pairing.a.may_overflow or pairing.b.may_overflow
    return not may_overflow and all(
        gap <= limit for gap, limit in zip(total_gaps, limits, strict=True)
    )


def _narrowed(judge: RowJudge) -> tuple[Domain | None, list[str]]:
    """A smaller domain on which the leaves match, and the names of what it excludes.

    It tries the domain without NaN, then only its float32s, then both restrictions.
    """
    pairing = judge.pairing
    if not (judge.is_read_alike and pairing.bases_match()):
        return None, []
    if pairing.matches_on(numbers := pairing.domain.without_nan()):
        return numbers, ["nan"]
    # On float32 columns a pipeline is another function, so "on float32 values" would mislead.
    is_typed = any(x.float32_columns is not None for x in (pairing.a, pairing.b))
    if is_typed or not all(map(doubles.on_singles, numbers.columns)):
        return None, []
    if pairing.matches_on(singles := pairing.domain.on_singles()):
        return singles, ["float64"]
    if pairing.matches_on(plain := numbers.on_singles()):
        return plain, ["nan", "float64"]
    return None, []


def _rows_inside(model: Model, data: Rows, domain: Domain) -> list[list[float]]:
    rows = (domain.held(list(map(doubles.double_of, keys))) for keys in model.keys(data))
    return [row for row in rows if domain.holds(list(map(doubles.key_of, row)))]
