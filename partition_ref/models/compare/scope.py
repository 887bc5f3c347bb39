"""Says in words which rows a verdict covers, and in what form they must be given."""

import math
from collections.abc import Iterator, Sequence

from partition_ref.data.columns import Rows
from partition_ref.errors import shown
from partition_ref.models import doubles
from partition_ref.models.categories import NAN_TEXT, are_truncated, is_text
from partition_ref.models.domain import ORDINARY, Domain
from partition_ref.models.model import BOOSTERS, LARGEST, Model


def scope(
    models: Sequence[Model], domain: Domain, missing: bool, has_ranges: bool, data: Rows
) -> str:
    """The domain in words, for the report."""
    takes_nan = [doubles.holds(members, doubles.NAN) for members in domain.columns]
    nan = "with NaN" if all(takes_nan) else "without NaN"
    if missing and not all(takes_nan):
        nan = "with NaN where both take it" if any(takes_nan) else "without NaN, which one refuses"
    are_singles = domain.singles >= domain.whole.keys() - models[0].category_labels.keys()
    words = [f"all {'float32 values' if domain.singles and are_singles else 'doubles'}"]
    words += ["in the stated ranges"] * has_ranges
    if any(x.largest < math.inf or x.only != doubles.NUMBERS for m in models for x in m.accepts):
        least = min(x.largest for model in models for x in model.accepts)
        words.append(
            "of a size that both take"
            + f" (at most {least:.3g} in some columns)" * (least < ORDINARY)
        )
    text, labels = f"{' '.join(words)}, {nan}", models[0].category_labels
    known = models[0].names or models[-1].axis_names
    if domain.singles and not are_singles:
        text += f", with only float32 values in {shown([known[i] for i in sorted(domain.singles)])}"
    if whole := [known[i] for i in sorted(domain.integers) if not is_text(labels.get(i))]:
        text += f", with only whole numbers in {shown(whole)}"
    for what, names in _categories(models, domain).items():
        text += f", {what} in {shown(names)}"
    text += "".join(f", {x}" for x in _assumptions(models, known, missing))
    if models[0].sums != models[-1].sums and any(map(_may_outgrow_singles, models)):
        text += ", but for any prediction past 3.4e38 (a float32 overflows there)"
    unwrapped = (x.unwrapped_columns_in(data) or _fitted_on_gaps(x) for x in models)
    if any(takes_nan) and (typed := max(unwrapped)):
        text += f", but no gap in the category columns {shown(typed)} (pandas may make it −2⁶³)"
    if not (labels := {axis: x for axis, x in labels.items() if not is_text(x)}):
        return text
    lists = ", ".join(f"{shown(known[axis])}: {shown(list(x))}" for axis, x in labels.items())
    takes_codes = not any(x.origin.startswith("scikit-learn") for x in models)
    text += ", and the known categories in a pandas frame. Their codes in "
    text += f"{'an array or ' * takes_codes}a graph go in the order {lists}"
    is_cut = any(map(are_truncated, labels.values()))
    text += " (a row below has codes too, where XGBoost cut the labels)" * is_cut
    is_fixed = any(x.needs_own_categories for x in models)
    return text + ". A frame must list just those, in that order" * is_fixed


def _may_outgrow_singles(model: Model) -> bool:
    """Whether a prediction may pass half the largest float32. The half allows for rounding."""
    if model.link.name not in ("exp", "signed square"):
        return False
    ends = [end for x in model.output_ranges for end in (x.low, x.high)]
    return any(abs(x) > LARGEST["float32"] / 2 for x in model.link.of(ends))


def _fitted_on_gaps(model: Model) -> list[str]:
    """The columns whose splits suggest that pandas gave the model a gap as −2⁶³."""
    low, high = doubles.key_of(-(2.0**63)), doubles.key_of(-(2.0**53))
    routings = (tree.routings for tree in model.trees if model.unwraps_categories)
    axes = {x.axes[i] for x in routings for i, edge in enumerate(x.edges) if low <= edge < high}
    return [model.axis_names[axis] for axis in sorted(axes)]


def _codes_assumed(models: Sequence[Model], names: Sequence[str]) -> Iterator[str]:
    """Which categories must be given as codes, since no labels are known for them."""
    coded = {axis for x in models for axis in x.columns_of_codes | x.passes_codes}
    if any(models[0].codes) and not models[0].coded_columns:
        yield "categories as codes"
    elif unlabelled := sorted(coded - models[0].category_labels.keys()):
        yield f"categories as codes in {shown([names[axis] for axis in unlabelled])}"
    if any(x.origin in BOOSTERS and all(map(is_text, x.codes)) for x in models):
        has_steps = any(getattr(x.program, "final", None) is not None for x in models)
        if has_steps or models[0].origin != models[-1].origin:
            yield "with no numbers in a category column (a booster may take its codes)"


def _assumptions(models: Sequence[Model], names: Sequence[str], missing: bool) -> Iterator[str]:
    """How the rows must be given, where a library would read another form of them differently."""
    yield from _codes_assumed(models, names)
    reads_gaps = any(x.origin == "XGBoost" and x.absent != "zero" for x in models)
    if reads_gaps and not (missing and all(x.absent == "missing" for x in models)):
        yield "in dense rows (an absent entry is NaN to XGBoost)"
    elif any(x.float32_columns is not None for x in models):
        yield "in dense rows"  # A scaler rounds otherwise on a sparse matrix.
    elif len({x.origin for x in models}) > 1 and any(map(_splits_tiny_values, models)):
        yield "but not -1e-35 in a sparse row or an Arrow table (elsewhere LightGBM takes it for 0)"
    if any(x.takes_zeros_for_gaps for x in models):
        yield "in sparse rows that store no zeros (to XGBoost, an absent entry is not 0)"
    if filled := sorted({axis for x in models for axis in x.needs_floats}):
        yield f"with floats in {shown([names[x] for x in filled])} (integers would truncate a fill)"
    casts = {(x.integers, x.objects, x.preprocess) for x in models}
    if len(casts) > 1 and any(x.origin == "LightGBM" for x in models):
        yield (
            "given as native float64 or float32 (LightGBM may round integers, objects or a list "
            "with None to float32)"
        )


def _splits_tiny_values(model: Model) -> bool:
    forks = model.booster_forks if model.origin == "LightGBM" else ()
    return any(x.band and x.band.low <= x.values[0] < x.band.high for x in forks if x.is_cut)


def _categories(models: Sequence[Model], domain: Domain) -> dict[str, list[str]]:
    """The names of the columns of text or of an encoder's numbers, by what is compared in them."""
    groups: dict[str, list[str]] = {}
    # Some steps take these for a missing value and some do not, so they are not compared.
    nulls = "no None or pandas.NA"
    any_text = "any text" + f' but "{NAN_TEXT}" (a graph\'s NaN)' * any(x.is_graph for x in models)
    for axis, name in enumerate(models[0].names or models[-1].axis_names):
        labels = models[0].category_labels.get(axis, ())
        if any(model.accepts[axis].lists_categories for model in models):
            known = f"{nulls}, and " * is_text(labels) + "only the categories that both take"
            groups.setdefault(known, []).append(name)
        elif is_text(labels):
            codes = (doubles.key_of(float(code)) for code in range(len(labels)))
            has_all = all(doubles.holds(domain.columns[axis], code) for code in codes)
            texts = any_text if has_all else "only the stated texts"
            groups.setdefault(f"{nulls}, and {texts}", []).append(name)
    return groups
