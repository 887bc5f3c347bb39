"""Implementations that are wrong on purpose, each in one way that a real port might be.

Some are written out, some feed the oracle a misread input, and some patch one of its parts.
"""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from unittest.mock import patch

import partition_ref as pr
from partition_ref import john
from partition_ref.data.columns import nearest_single
from partition_ref.gordon_olshen.files.box_json import basic_box_from, box_from, measure_from
from partition_ref.gordon_olshen.rules.growing import GrowingNode
from partition_ref.gordon_olshen.rules.ranked import RankedSample
from partition_ref.gordon_olshen.scores.costs import Weighing
from partition_ref.oracle.operations import OPERATIONS

WRONG = {}


def wrong(operation):
    def register(function):
        WRONG[function.__name__] = operation, function
        return function

    return register


def oracle(operation, given, **changes):
    return OPERATIONS[operation].answer({**given, **changes}).reply_json()["output"]


def recoded(box, codes):
    subsides = [recoded(side, codes) for side in box.get("subsides", [])]
    return {**box, "r": [codes[r] for r in box["r"]], "subsides": subsides}


def setting(given):
    return john.Setting(given["p"], given["n1"], given["n2"], distance=given["distance"])


def verdict(given):
    boxes = (box_from(given[key]) for key in ("parent", "first", "second"))
    measure = measure_from(given["measure"])
    return pr.quantile_cut_verdict(*boxes, axis=given["axis"], p=given["p"], measure=measure)


@wrong("membership")
def less_for_less_or_equal(given):
    pieces = [
        recoded(piece, [0, 1, 0, 1]) for piece in (given["box"], *given["box"].get("subsides", []))
    ]
    return any(given["point"] in basic_box_from(piece) for piece in pieces)


@wrong("membership")
def codes_swapped(given):
    return oracle("membership", given, box=recoded(given["box"], [0, 2, 1, 3]))


@wrong("membership")
def subsides_ignored(given):
    return given["point"] in basic_box_from(given["box"])


@wrong("membership")
def a_tolerance(given):
    return oracle("membership", given, point=[round(Fraction(x), 12) for x in given["point"]])


def without_condition(label):
    def port(given):
        candidate, base = basic_box_from(given["candidate"]), basic_box_from(given["base"])
        return set(candidate.subside_verdict(base).broken) <= {label}

    return port


WRONG |= {f"condition_{x}_dropped": ("subside", without_condition(x)) for x in ("i", "ii", "iii")}


@wrong("box")
def faces_not_counted(given):
    for side in given["box"]["subsides"]:
        box_from({**given["box"], "subsides": [side]})
    return True


@wrong("partition")
def only_the_interiors_checked(given):
    def half_open(box):
        return {"a": box["a"], "b": box["b"], "r": [1] * len(box["r"])}

    solid = [
        half_open(box) for box in given["boxes"] if not basic_box_from(half_open(box)).is_empty
    ]
    return oracle("partition", given, boxes=solid, domain=half_open(given["domain"]))


@wrong("mass")
def subsides_counted_twice(given):
    return sum(map(measure_from(given["measure"]), box_from(given["box"]).pieces))


@wrong("mass")
def subsides_weightless(given):
    return measure_from(given["measure"])(basic_box_from(given["box"]))


@wrong("normal_mass")
def variance_for_deviation(given):
    return oracle("normal_mass", given, variances=[Fraction(v) ** 2 for v in given["variances"]])


@wrong("cut_cases")
def case_3_04_in_one_numbering(given):
    found = verdict(given)
    (_, m2, m3), (_, w2, w3) = found.masses, found.widths
    return found.cases - (set() if m3 <= m2 and w3 >= w2 else {"3.04"})


@wrong("cut_cases")
def strict_balance(given):
    found = verdict(given)
    return found.cases - ({"3.03"} if found.p * found.masses[0] in found.masses[1:] else set())


@wrong("cut_cases")
def local_widths_for_global(given):
    found = verdict(given)
    return replace(found, widths=found.masses).cases


@wrong("cut_cases")
def codes_not_compared(given):
    holds = verdict(given).conditions
    shape = holds["3.03a"] and holds["3.03b"] and holds["3.03c"]
    return verdict(given).cases | {
        c for c, e in [("3.03", "3.03e"), ("3.04", "3.04e'")] if shape and holds[e]
    }


@wrong("norm")
def closed_widths(given):
    H, i, boxes = measure_from(given["measure"]), given["axis"], map(box_from, given["boxes"])
    return sum(
        H(b) * m for b in boxes for x, m in H.atoms.items() if b.a[i] <= x[i] <= b.b[i]
    ) + Fraction(0)


@wrong("risk")
def losses_swapped(given):
    return oracle("risk", given, losses=given.get("losses", [1, 1])[::-1])


@wrong("split_kolmogorov_smirnov")
def read_inside_a_run_of_ties(given):
    spread = [
        [Fraction(x) + Fraction(i, 2**99) for x in row] for i, row in enumerate(given["points"])
    ]
    found = oracle("split_kolmogorov_smirnov", given, points=spread)
    right = oracle("split_kolmogorov_smirnov", given)
    return right and {**right, "score": found["score"]}


@wrong("split_gini")
def counts_for_weights(given):
    return oracle("split_gini", given, weights=None)


@wrong("split_squared_error")
def weightless_points_kept(given):
    weights = [Fraction(w) or Fraction(1, 10**30) for w in given.get("weights", [])]
    return oracle("split_squared_error", given, weights=weights or None)


@wrong("split_aid")
def single_precision(given):
    from array import array

    return oracle(
        "split_aid", given, points=[list(array("f", map(Fraction, x))) for x in given["points"]]
    )


@wrong("split_stoller")
def costs_ignored(given):
    return oracle("split_stoller", given, prior_f="1/2", losses=[1, 1])


@wrong("tree_1.03")
def midpoint_thresholds(given):
    tree = oracle("tree_1.03", given)
    for plane in (plane for node in tree["nodes"] for plane in node.get("planes", [])):
        values = sorted({Fraction(row[plane["axis"]]) for row in given["points"]})
        plane["threshold"] = next(
            (x + y) / 2 for x, y in pairwise(values) if x == Fraction(plane["threshold"])
        )
    return tree


def patched(operation, target, *replacement):
    def port(given):
        patcher = (
            patch(target, *replacement)
            if isinstance(target, str)
            else patch.object(target, *replacement)
        )
        with patcher:
            return oracle(operation, given)

    return operation, port


def quantile_cuts_by(narrower):
    """In place of `is_quantile_cut`, with another test of the differences in mass and width."""

    def holds(sample, box, cut, p):
        left, whole = sample.weighing.mass(cut.left), sample.weighing.mass(sample.counts)
        ends = box.a[cut.axis], cut.threshold, box.b[cut.axis]
        a, t, b = (sample.marginal(cut.axis, end) for end in ends)
        return max(left, whole - left) <= p * whole or narrower(2 * left - whole, 2 * t - a - b)

    return RankedSample, "is_quantile_cut", holds


LOCAL = "partition_ref.gordon_olshen.rules.quantile_cuts."
WRONG |= {
    "ties_to_f": patched(
        "tree_3", Weighing, "vote", lambda self, counts: "FG"[self.margin(counts) < 0]
    ),
    "majority_vote": patched("tree_1.07", Weighing, "vote", lambda self, n: "FG"[n.f <= n.g]),
    "points_weigh_alike": patched("tree_1", Weighing, "units", (1, 1)),
    "no_case_3_04": patched("tree_1", *quantile_cuts_by(lambda *_: False)),
    "strict_case_3_04": patched("tree_4", *quantile_cuts_by(lambda m, w: m * w < 0)),
    "no_guard_on_the_slab": patched("tree_2", LOCAL + "_slab_is_free", lambda *_: True),
    "slabs_never_split": patched("tree_2", LOCAL + "_slab_is_free", lambda *_: False),
    "k_points_are_a_leaf": patched(
        "tree_1.05",
        GrowingNode,
        "must_stop",
        property(lambda growing: growing.size <= growing.parameters.k),
    ),
    "never_due": patched(
        "tree_1",
        GrowingNode,
        "forced_because",
        property(lambda growing: None if growing.has_criterion else "absent"),
    ),
}


@wrong("john_classify")
def no_shrinkage(given):
    rule = john.Classifier.from_samples(given["samples"], given["covariance"])
    found = john.Classifier(rule.means, ["inf"] * len(rule.means), rule.covariance).classify(
        given["point"]
    )
    return {"scores": found.scores, "population": found.population}


@wrong("john_error")
def sizes_swapped(given):
    return oracle("john_error", given, n1=given["n2"], n2=given["n1"])


@wrong("john_error")
def distance_for_its_square(given):
    fields = {key: given[key] for key in ("p", "n1", "n2")}
    return float(john.error_probability(**fields, distance_squared=given["distance"]))


@wrong("john_error")
def half_minus_a_sum_in_doubles(given):
    return 0.5 - float(Fraction(1, 2) - john.error_probability(setting(given)))


@wrong("john_h")
def a_series_cut_short(given):
    s, p, zeta = given["s"], int(given["p"]), float(setting(given).zeta)
    if s % 2 == 0:
        return oracle("john_h", given)
    terms = (
        (-0.5) ** k * zeta ** (2 * k + 1) / (math.factorial(k) * (2 * k + 1))
        * math.gamma(k + s / 2 + 1) / math.gamma(k + (p + s + 1) / 2)
        for k in range(25)
    )  # fmt: skip
    return -math.gamma((p - 1) / 2) * sum(terms) / math.sqrt(2 * math.pi)


@wrong("john_rao_bound")
def a_negative_bound_clipped(given):
    return max(0, Fraction(oracle("john_rao_bound", given)))


@wrong("john_rao_bound")
def the_scanned_form(given):
    return oracle("john_scanned_rao_bound", given)


@wrong("john_union_bound")
def always_the_first_population(given):
    return oracle("john_union_bound", given, population=0)


# The faults of code that is tuned for speed, which no small case shows.


def only_8_axes(given):
    return oracle("split_aid", given, points=[row[:8] for row in given["points"]])


def weights_in_singles(given):
    weights = [nearest_single(float(w)) for w in given.get("weights", [])]
    return oracle("split_gini", given, weights=weights or None)


def zeros_told_apart(given):
    points = [["-1e-999" if x == "-0" else x for x in row] for row in given["points"]]
    return oracle("split_kolmogorov_smirnov", given, points=points)


def only_8_populations(given):
    return oracle("lda_nearest_centroid", given, samples=given["samples"][:8])


TUNED = {
    port.__name__: (operation, port)
    for operation, port in [
        ("split_aid", only_8_axes),
        ("split_gini", weights_in_singles),
        ("split_kolmogorov_smirnov", zeros_told_apart),
        ("lda_nearest_centroid", only_8_populations),
    ]
}
