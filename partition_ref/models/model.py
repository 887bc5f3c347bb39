"""Another library's ensemble, as an exact function of doubles."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from partition_ref.data.columns import Rows
from partition_ref.data.containers import has_numpy
from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.numbers import Number, integer, rational
from partition_ref.exact.real import Real
from partition_ref.limits import MAX_AXES, MAX_MODEL_OUTPUTS
from partition_ref.models.categories import are_truncated, is_text
from partition_ref.models.doubles import key_of
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree
from partition_ref.models.links import Link
from partition_ref.models.precision import Width, check_numbers
from partition_ref.models.programs import Program
from partition_ref.models.rows import Inputs
from partition_ref.models.understood import unreadable

if TYPE_CHECKING:
    from partition_ref.models.arrays import Adder, Matrix, Router

ROUNDOFF = {"float64": Fraction(1, 2**53), "float32": Fraction(1, 2**24)}
"""The unit roundoff: the largest relative error of rounding a number in the normal range."""
UNDERFLOW = {"float64": Fraction(1, 2**1075), "float32": Fraction(1, 2**150)}
"""The largest absolute error of rounding a number below the normal range."""

LARGEST = {"float64": Fraction(sys.float_info.max), "float32": Fraction(2**128 - 2**104)}
TOLERATED_SHARE = Fraction(1, 1000)
"""The default tolerance, as a fraction of the width of a raw output's `OutputRange`."""

BOOSTERS = "XGBoost", "LightGBM"
ONNX_IN_PARTS = "ONNX, summed in parts"
"""The `library` of a graph that adds up several tree operators, in an order that is not kept."""

_BATCH = 64
WALKS_FOR_NUMPY = 10_000
"""How many pairs of a row and a tree repay the setting up of arrays, besides one for each node."""
_FURTHER_ROUNDINGS = 8  # Besides one addition per tree: products, quotients and a final cast.


def checked_dimension(count: object) -> int:
    return integer(count, "the number of columns", 1, MAX_AXES)


def checked_outputs(count: object) -> int:
    return integer(count, "the number of outputs", 1, MAX_MODEL_OUTPUTS)


def checked_tolerance(tolerance: Number | None) -> Fraction | None:
    if tolerance is None:
        return None
    if (exact := rational(tolerance, "`tolerance`")) < 0:
        raise InputError(f"`tolerance` is {shown(tolerance)}, but must not be negative")
    return exact


class TreeTerm(NamedTuple):
    """What one tree adds to one output at each leaf, as numerators over `Model.denominator`."""

    tree: int
    values: dict[int, int]


class OutputRange(NamedTuple):
    """Bounds on one raw output that hold for every row.

    It lies from `low` to `high`, and the absolute values of its terms add up to at most `size`.
    """

    low: Fraction
    high: Fraction
    size: Fraction


class Evaluation(NamedTuple):
    """A model at one row: each exact raw output, and the sum of its terms' absolute values."""

    raw: tuple[Fraction, ...]
    sizes: tuple[Fraction, ...]
    leaves: Sequence[int]
    """The position of the row's leaf in each tree."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Model(Inputs):
    """What `import_model` returns: raw = `base` + `scale` × the sum of the `trees`' leaves.

    A model of two classes has one raw output, the score of the second.

    >>> from partition_ref import import_model
    >>> from sklearn.ensemble import RandomForestRegressor
    >>> forest = RandomForestRegressor(3, bootstrap=False).fit([[0], [1]], [2, 5])
    >>> model = import_model(forest)
    >>> model.apply([[0.5]]), model.raw([[0.5], [0.6]])
    ([(1, 1, 1)], [(Fraction(2, 1),), (Fraction(5, 1),)])
    """

    library: str = field(compare=False)
    trees: tuple[ImportedTree, ...]
    base: tuple[Fraction, ...]
    scale: Fraction = Fraction(1)
    link: Link = field(default_factory=Link)
    classes: tuple[Label, ...] = ()
    has_labels: bool = True
    """False if the source only numbers its classes."""
    cutoff: Fraction = Fraction(0)
    """With two classes, the second is predicted where the raw output is above this."""
    leaves: Width = "float64"
    """The format in which the library stores a leaf."""
    sums: Width = "float64"
    """The narrowest format that the library's sum of the trees passes through."""
    partial_sums: Width | None = field(default=None, compare=False)
    """For a graph, the format in which onnxruntime adds the trees: that of the operator's input."""
    rounds_one_way: bool = field(default=True, compare=False)
    """False if its rounding depends on the timing of threads, or on which method is called."""
    base_error: Fraction = Fraction(0)
    """A bound on the error of `base`, where the library computes its base in floating point."""
    is_multilabel: bool = field(default=False, compare=False)
    """Whether a classifier turns each output into a label of its own."""
    predicts: str | None = field(default=None, compare=False)
    """An unusual answer of its `predict`, in words for the report, such as "only the class"."""
    program: Program | None = field(default=None, compare=False)
    """Loads the model in its real library. None for the JSON form, which has no library."""
    retyped: "Callable[[frozenset[int]], Model] | None" = field(default=None, compare=False)
    """Reads a pipeline again, for other `float32_columns`."""
    common_denominator: int = field(default=1, compare=False)
    """A factor that `denominator` must have, so that two models' leaves compare as integers."""

    def __post_init__(self) -> None:
        outputs = checked_outputs(len(self.base))
        if self.classes and len(self.classes) != max(2, outputs):
            raise InputError(f"{len(self.classes)} classes do not fit {outputs} outputs")
        if self.names and len(self.names) != self.dimension:
            raise InputError(f"{len(self.names)} names do not fit {self.dimension} columns")
        for number, tree in enumerate(self.trees):
            width, *others = tree.leaf_widths
            if others or not 0 <= tree.first_output < tree.first_output + width <= outputs:
                raise InputError(f"the leaves of tree {number} do not fit {outputs} outputs")

    def __repr__(self) -> str:
        return (
            f"<Model from {self.library}: {len(self.trees)} trees, {self.dimension} columns, "
            f"{len(self.base)} outputs>"
        )

    @property
    def origin(self) -> str:
        """The library whose arithmetic this model stands for, even after an export."""
        return self.library.removeprefix("JSON from ")

    @property
    def is_graph(self) -> bool:
        return self.origin.startswith("ONNX")

    @cached_property
    def casts_every_value(self) -> bool:
        return all(fork.numbers == "float32" for tree in self.trees for fork in tree.forks)

    @property
    def booster_forks(self) -> Iterator[Fork]:
        """The splits of a model of XGBoost or LightGBM. Any other model gives none."""
        trees = self.trees if self.origin in BOOSTERS else ()
        return (fork for tree in trees for fork in tree.forks)

    @property
    def columns_of_codes(self) -> set[int]:
        """The columns in which a booster splits on categories."""
        return {x.axis for x in self.booster_forks if x.relation in ("floor in", "trunc in")}

    @property
    def needs_own_categories(self) -> bool:
        """Whether a frame must list just the model's categories, in their order.

        XGBoost gives any other frame's categories the wrong codes, if it has truncated its labels
        or takes some code for a missing value.
        """
        if any(map(are_truncated, self.category_labels.values())):
            return True
        return self.origin == "XGBoost" and any(fork.band for fork in self.booster_forks)

    @property
    def takes_zeros_for_gaps(self) -> bool:
        """Whether it is a pipeline that takes only sparse rows, and passes them to XGBoost."""
        return self.origin == "XGBoost" and getattr(self.program, "needs_sparse", False)

    @property
    def casts_by_column(self) -> bool:
        return self.origin == "XGBoost"

    @property
    def misreads_byte_order(self) -> bool:
        return self.is_graph or self.origin in BOOSTERS

    @property
    def matches_labels_in_order(self) -> bool:
        return self.origin == "LightGBM" and not any(map(is_text, self.codes))

    @collector_paused()
    def apply(self, X: Rows) -> list[tuple[int, ...]]:
        """For each row, its leaf in each tree, as the library numbers them."""
        leaves: list[tuple[int, ...]] = []
        for rows in self.blocks(X):
            if matrix := self._matrix(rows):
                leaves += self.router.named_leaves(matrix, [*chain(*(t.ids for t in self.trees))])
                continue
            for keys in (list(map(key_of, row)) for row in rows):
                leaves.append(tuple([t.ids[t.routings.leaf_of(keys)] for t in self.trees]))
        return leaves

    @collector_paused()
    def raw(self, X: Rows) -> list[tuple[Fraction, ...]]:
        """For each row, the exact outputs before the link, with nothing rounded."""
        raw: list[tuple[Fraction, ...]] = []
        for rows in self.blocks(X):
            if matrix := self._matrix(rows):
                for leaves in self.router.leaves(matrix):
                    raw += self._totals(leaves, absolute=False)
            else:
                raw += (evaluation.raw for evaluation in self.evaluate(rows))
        return raw

    def _matrix(self, rows: Iterable[Sequence[float]]) -> "Matrix | None":
        """The rows for the fast path, or None if they are too few or NumPy is not installed."""
        walks = len(rows) * len(self.trees) if isinstance(rows, Sized) else 0
        if walks <= WALKS_FOR_NUMPY or walks < self._nodes or not has_numpy():
            return None
        from partition_ref.models.arrays import Matrix

        return Matrix(rows)

    @cached_property
    def _nodes(self) -> int:
        return sum(len(tree.entries) for tree in self.trees)

    @cached_property
    def router(self) -> "Router":
        from partition_ref.models.arrays import Router

        return Router([tree.routings for tree in self.trees])

    @cached_property
    def _adders(self) -> dict[bool, list["Adder"]]:
        return {}

    def _totals(self, leaves: object, absolute: bool) -> Iterator[tuple[Fraction, ...]]:
        """For each row in a block of leaves, the raw outputs, or with `absolute` their sizes."""
        from partition_ref.models.arrays import Adder

        if absolute not in self._adders:
            self._adders[absolute] = [Adder(terms, absolute) for terms in self.terms]
        columns, unit = [], self.denominator
        for base, add in zip(self.base, self._adders[absolute], strict=True):
            top, bottom = (abs(base) if absolute else base).as_integer_ratio()
            common = math.lcm(bottom, unit)
            numerators = add(leaves) * (common // unit) + top * (common // bottom)
            columns.append([Fraction(x, common) for x in numerators.tolist()])
        return zip(*columns, strict=True)

    @cached_property
    def denominator(self) -> int:
        """A common denominator of every leaf times its tree's factor and the model's scale."""
        leaves = (x for tree in self.trees for value in tree.leaf_values.values() for x in value)
        least = min(filter(None, map(abs, leaves)), default=1.0)
        of_factors = max((tree.factor.as_integer_ratio()[1] for tree in self.trees), default=1)
        own = Fraction(math.ulp(least)).denominator * of_factors * self.scale.denominator
        return math.lcm(own, self.common_denominator)

    @cached_property
    def terms(self) -> list[list[TreeTerm]]:
        """For each output, the trees that add anything to it."""
        terms: list[list[TreeTerm]] = [[] for _ in self.base]
        shared: dict[int, int] = {}  # All trees use one object for a position, to save memory.
        for number, tree in enumerate(self.trees):
            times = int(Fraction(tree.factor) * self.scale * self.denominator)
            leaves = tree.leaf_values
            places = list(map(shared.setdefault, leaves, leaves))
            for output, column in enumerate(zip(*leaves.values(), strict=True), tree.first_output):
                if times and any(column):
                    values = [n * times // d for n, d in map(float.as_integer_ratio, column)]
                    terms[output].append(TreeTerm(number, dict(zip(places, values, strict=True))))
        return terms

    def evaluate_keys(self, rows: Iterable[Sequence[int]]) -> Iterator[Evaluation]:
        """Evaluate rows of keys. They are batched so that each tree stays in the CPU's cache."""
        rows, unit = iter(rows), Fraction(1, self.denominator)
        while batch := list(islice(rows, _BATCH)):
            leaves = [list(map(tree.routings.leaf_of, batch)) for tree in self.trees]
            added = [[[x[i] for i in leaves[tree]] for tree, x in terms] for terms in self.terms]
            for row in range(len(batch)):
                raw, sizes = [], []
                for base, columns in zip(self.base, added, strict=True):
                    values = [column[row] for column in columns]
                    raw.append(base + sum(values) * unit)
                    sizes.append(abs(base) + sum(map(abs, values)) * unit)
                yield Evaluation(tuple(raw), tuple(sizes), tuple([x[row] for x in leaves]))

    def evaluate(self, rows: Iterable[Sequence[float]]) -> Iterator[Evaluation]:
        if not (matrix := self._matrix(rows)):
            return self.evaluate_keys(list(map(key_of, row)) for row in rows)
        return chain.from_iterable(
            map(Evaluation, self._totals(leaves, False), self._totals(leaves, True), leaves.T)
            for leaves in self.router.leaves(matrix)
        )

    def errors(self, sizes: Sequence[Fraction]) -> list[Fraction]:
        """For each raw output, a bound on the library's rounding error, in any order of summation.

        `sizes` has the sum of the absolute values of each output's terms. See chapter 19.
        """
        shares = zip(self._error_shares, sizes, strict=True)
        return [share * size + rest for (share, rest), size in shares]

    @cached_property
    def _error_shares(self) -> list[tuple[Fraction, Fraction]]:
        """For each output, (a, b) such that its rounding error is at most a × size + b."""
        u, least = ROUNDOFF[self.sums], UNDERFLOW[self.sums] * (1 + abs(self.scale))
        shares = []
        for base, terms in zip(self.base, self.terms, strict=True):
            n = len(terms) + _FURTHER_ROUNDINGS
            of_terms, of_last = (k * u / (1 - k * u) for k in (n, _FURTHER_ROUNDINGS))
            # onnxruntime adds the base last, so that it passes through few roundings.
            saved = (of_terms - of_last) * abs(base) * (self.origin == "ONNX")
            shares.append((of_terms, 2 * (n * least + self.base_error) - saved))
        return shares

    @cached_property
    def output_ranges(self) -> list[OutputRange]:
        """For each output, the bounds that follow from each tree's least and greatest leaf."""
        output_ranges, unit = [], Fraction(1, self.denominator)
        for base, terms in zip(self.base, self.terms, strict=True):
            ends = [(min(x.values.values()), max(x.values.values())) for x in terms]
            low, high = (base + sum(end[side] for end in ends) * unit for side in (0, 1))
            output_ranges.append(
                OutputRange(low, high, abs(base) + sum(max(-x, y) for x, y in ends) * unit)
            )
        return output_ranges

    @cached_property
    def roundings(self) -> list[Fraction]:
        """For each raw output, the most that the library's own arithmetic can move it."""
        return self.errors([output_range.size for output_range in self.output_ranges])

    @property
    def rounding(self) -> Fraction:
        return max(self.roundings)

    @property
    def may_overflow(self) -> bool:
        """Whether the library's sum of the leaves may overflow, before or after it is scaled."""
        largest = LARGEST[self.sums] * min(1, abs(self.scale) or 1)
        return any(
            x.size + e > largest for x, e in zip(self.output_ranges, self.roundings, strict=True)
        )

    def tolerances(self, given: Fraction | None, *others: "Model") -> list[Fraction]:
        """The tolerance of each raw output: `given`, or else a fraction of its widest range.

        The range is the widest in this model and the `others`. For an output that is constant in
        all of them, its magnitude is used instead.
        """
        if given is not None:
            return [given] * len(self.base)
        outputs = zip(*(model.output_ranges for model in (self, *others)), strict=True)
        return [
            TOLERATED_SHARE * (max(x.high - x.low for x in each) or max(x.size for x in each) or 1)
            for each in outputs
        ]

    @property
    def gives_labels(self) -> bool:
        """Whether the model is a classifier, multilabel classifiers included."""
        is_multilabel = len(self.base) > 1 and self.link.name in ("logistic", "step")
        return bool(self.classes) or is_multilabel or self.is_multilabel

    def predictions(
        self, evaluation: Evaluation, tolerances: Sequence[Fraction] = ()
    ) -> list[tuple[Real, Real]]:
        """Each output after the link, with a bound on how far the library's value can be from it.

        With `tolerances`, the error allowed to each raw output is capped at its tolerance.
        """
        raw, errors = evaluation.raw, self.errors(evaluation.sizes)
        errors = list(map(min, errors, tolerances)) or errors
        allowances = self.link.allowances(raw, errors, ROUNDOFF[self.sums])
        return list(zip(self.link.of(raw), allowances, strict=True))

    def contenders(self, evaluation: Evaluation) -> list[int]:
        """The classes that the library may predict: one, unless rounding could break a near tie."""
        if not self.classes:
            return []
        if len(self.base) > 1 and self.link.name == "logistic":
            # One against all: large scores all round to the probability 1, and tie.
            probabilities = self.predictions(evaluation)
            floor = max((p - error).enclosure(20)[0] for p, error in probabilities)
            return [
                i for i, (p, e) in enumerate(probabilities) if (p + e).enclosure(20)[1] >= floor
            ]
        scores = (self.cutoff, *evaluation.raw) if len(self.base) == 1 else evaluation.raw
        least = max(scores) - 2 * max(self.errors(evaluation.sizes)) - self.tie_width
        return [i for i in range(len(self.classes)) if scores[i] >= least]

    @property
    def tie_width(self) -> Fraction:
        """The gap below which two scores may round to equal probabilities, and so tie."""
        return 32 * ROUNDOFF[self.sums] / self.link.slope

    def as_classifier(self, labels: Sequence[Label]) -> "Model":
        """This booster as a classifier wraps it.

        A single prediction is treated as a probability.
        """
        model = self
        if len(labels) == 1:
            raise unreadable("a classifier of one class")
        if not self.classes:
            if len(self.base) > 1:
                return replace(self, is_multilabel=True)
            if self.link.name not in ("identity", "logistic"):
                raise unreadable(f"a classifier whose link is {self.link}")
            model = replace(self, cutoff=(self.link.name == "identity") / (2 * self.link.slope))
        return replace(model, classes=tuple(labels), has_labels=True)

    def with_slope(self, slope: Fraction) -> "Model":
        """An equivalent model whose link has this slope, with the raw outputs rescaled to match."""
        if (times := self.link.slope / slope) == 1:
            return self
        return replace(
            self,
            link=self.link._replace(slope=slope),
            base=tuple(times * x for x in self.base),
            scale=times * self.scale,
            cutoff=times * self.cutoff,
            base_error=times * self.base_error,
        )

    def given_as(self, numbers: Width) -> "Model":
        """This model, when every column of numbers is given to it in the type `numbers`."""
        check_numbers(numbers)
        return self.with_float32_columns(range(self.dimension) if numbers == "float32" else ())

    def with_float32_columns(self, columns: Iterable[int]) -> "Model":
        """This model, when just these columns are float32. Only a pipeline can depend on that."""
        wanted = frozenset(columns).difference(self.category_labels)
        if self.float32_columns in (None, wanted):
            return self
        if not self.retyped:
            raise InputError(
                "a pipeline computes in the type of its input, and this one was exported for "
                "another type: export it again, with the `numbers` that it will be given"
            )
        return self.retyped(wanted)
