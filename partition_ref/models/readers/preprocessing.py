"""What a reader learns about a model's inputs while it follows them through the steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from partition_ref.errors import InputError, shown
from partition_ref.models import doubles
from partition_ref.models.categories import OTHER_TEXT
from partition_ref.models.doubles import Doubles, key_of
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree
from partition_ref.models.readers.tree_builder import SourceNode, TreeBuilder
from partition_ref.models.rows import Accepts
from partition_ref.models.steps import Feature
from partition_ref.models.understood import unreadable


class Preprocessing:
    """For each column of the input: the values that the steps accept, and the texts they name."""

    def __init__(self, dimension: int, texts: Iterable[int] = ()) -> None:
        self.dimension = dimension
        self.accepts = [Accepts()] * dimension
        self.codes: dict[int, dict[str, float]] = defaultdict(dict, {axis: {} for axis in texts})
        self._numeric: set[int] = set()
        self._used: set[int] = set()

    def value(self, feature: Feature, label: object) -> float:
        """The double that stands for a category of this feature. Each new text gets a new code."""
        if isinstance(label, str) and label != OTHER_TEXT and not feature.is_encoded:
            codes = self.codes[feature.axis]
            return codes.setdefault(label, float(len(codes)))
        if not isinstance(label, (int, float)) or (float(label) != label == label):
            raise unreadable(f"the category {shown(label)}, which is neither text nor a double,")
        if label == label:
            self.as_number(feature)
        return float(label)

    def key(self, feature: Feature, label: object) -> int:
        return key_of(self.value(feature, label))

    def as_number(self, feature: Feature) -> Feature:
        """Record that the feature is used as a number, which the code of a text must never be."""
        if not feature.is_encoded:
            self._numeric.add(feature.axis)
        return feature

    def require(self, feature: Feature, members: Doubles) -> None:
        """Record that the library raises an error unless the feature is one of `members`."""
        accepts = Accepts.of(feature.preimage(members))
        self.accepts[feature.axis] = self.accepts[feature.axis].intersection(accepts)

    def puller(self, features: Sequence[Feature]) -> Callable[[Fork], Fork]:
        """A function that turns a split of one of the features into a split of the input."""
        self._used |= {self.as_number(feature).axis for feature in features}
        by_column, known = dict(enumerate(features)), dict[Any, Fork]()

        def pulled_back(fork: Fork) -> Fork:
            axis, relation, values, left, right, missing, numbers, band = fork
            if values and values[0] != values[0]:
                raise InputError("a threshold is NaN")
            if (question := (axis, relation, values, missing, numbers, band)) not in known:
                feature, numbered = by_column[axis], fork._replace(left=0, right=1)
                known[question] = feature.pulled_back(numbered, feature.axis in self.codes)
            new = known[question]
            left, right = (right, left) if new.left else (left, right)
            return Fork(new.axis, new.relation, new.values, left, right, *new[5:])

        return pulled_back

    def trees(
        self, trees: Sequence[ImportedTree], features: Sequence[Feature]
    ) -> tuple[ImportedTree, ...]:
        """Trees that split on the features, as trees that split on the input."""
        builder, pulled_back = TreeBuilder(self.dimension), self.puller(features)
        for tree in trees:
            nodes: list[SourceNode] = [
                pulled_back(x) if isinstance(x, Fork) else [*map(float, stored.value)]
                for x, stored in zip(tree.entries, tree.stored, strict=True)
            ]
            role: dict[str, Any] = {"output": tree.first_output, "factor": tree.factor}
            builder.add(nodes.__getitem__, name=tree.ids.__getitem__, **role)
        return tuple(builder.trees)

    @property
    def mixed(self) -> frozenset[int]:
        """The columns in which the steps have met both text and numbers."""
        return frozenset(self._numeric & self.codes.keys())

    def fields(self) -> dict[str, Any]:
        """The fields of a `Model` that describe its input, once every step and tree is read."""
        if self.mixed:
            raise unreadable(
                f"a model that takes column {min(self.mixed)} as both text and numbers"
            )
        texts = sorted(self.codes)
        # A column that is dropped is read as 0, so the steps must accept that.
        unused = set(range(self.dimension)) - self._used - self.codes.keys()
        return {
            "accepts": tuple(self.accepts),
            "codes": tuple((*self.codes[axis], OTHER_TEXT) for axis in texts),
            "coded_columns": tuple(texts),
            "dropped": frozenset(x for x in unused if doubles.holds(self.accepts[x].members(), 0)),
        }
