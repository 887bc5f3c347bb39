"""Morgan and Sonquist's AID with forced cuts: (1.07), and Rule 4 (4.08)."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from partition_ref.criteria.scores import aid_gain
from partition_ref.exact.numbers import Number
from partition_ref.rules.global_cut import global_cuts
from partition_ref.rules.local_cut import local_cuts
from partition_ref.rules.rank_cut import median_cut
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Choice, Reason, Site
from partition_ref.trees.split import Split


@dataclass(frozen=True, kw_only=True)
class _AID(Rule):
    """Make the AID cut if it explains `v` of the whole variance; else cut the oldest axis."""

    v: Number | None = None

    @abstractmethod
    def forced_cuts(self, site: Site, axis: int) -> Iterable[Split]: ...

    def choices(self, site: Site) -> Iterator[Choice]:
        reason: Reason = "absent"
        if site.has_criterion:
            sizes = site.cell.weighing.sizes
            least_gain = site.parameters.v * sizes.f * sizes.g / sizes.total
            for best in site.cell.best_candidates("aid"):
                if aid_gain(best.left, site.cell.counts) < least_gain:
                    break
                yield Choice(Split.cut(best.axis, best.threshold), "best")
            else:
                return
            reason = "weak"
        for axis in site.oldest_axes:
            yield from (Choice(split, reason) for split in self.forced_cuts(site, axis))


@dataclass(frozen=True, kw_only=True)
class ForcedAID(_AID):
    """AID where its cut explains `v` of the variance, else a median (1.07). Needs no ties."""

    name = "1.07"
    title = "AID with forced cuts (1.07)"
    n_is_per_class = True

    def forced_cuts(self, site: Site, axis: int) -> Iterable[Split]:
        return [median_cut(site, axis)]


@dataclass(frozen=True, kw_only=True)
class Rule4(_AID):
    """(1.07) with Rule 1's quantile cut for the median, or with `q2` Rule 2's (4.08)."""

    name = "4"
    title = "Rule 4 (4.08)"

    q2: bool = False

    @property
    def uses_subsides(self) -> bool:
        return self.q2

    def forced_cuts(self, site: Site, axis: int) -> Iterable[Split]:
        return local_cuts(site, axis) if self.q2 else global_cuts(site, axis)
