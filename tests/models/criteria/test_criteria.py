import csv
import json
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from tests.helpers import refused


def number(cell):
    return Fraction(cell) if cell.lstrip("-").isdigit() else Fraction(float(cell))


def test_the_cases_that_trip_floating_point(data):
    checked = 0
    for name, answer in json.loads((data / "splits/answers.json").read_text()).items():
        rows = list(csv.DictReader((data / "splits" / name).read_text().splitlines()))
        X = [[number(row[key]) for key in row if key.startswith("x")] for row in rows]
        y, w = ([number(row.get(key, "1")) for row in rows] for key in "yw")
        expected = {pr.gini: answer.get("gini"), pr.kolmogorov_smirnov: answer.get("ks")}
        if "variance_decrease" in answer:
            expected[pr.squared_error] = {**answer, "score": answer["variance_decrease"]}
        for criterion, best in expected.items():
            if best:
                found = criterion(X, list(map(float, y)), sample_weight=w)
                assert found.score == Fraction(best["score"])
                assert list(found.cuts) == [
                    (cut["feature"], number(cut["last_left"]), number(cut["first_right"]))
                    for cut in best["cuts"]
                ]
                checked += 1
    assert checked == 21


@given(strategies.tied_samples())
def test_identities_between_the_criteria(sample):
    ks, aid = pr.kolmogorov_smirnov(*sample), pr.aid(*sample)
    stoller, gini = pr.stoller(*sample), pr.gini(*sample)
    variance = pr.squared_error(sample.X, [label == "F" for label in sample.y])
    if len(set(map(tuple, sample.X))) == 1:
        assert [ks, aid, stoller, gini, variance] == [None] * 5
        return
    assert (stoller.score, stoller.cuts) == ((1 - ks.score) / 2, ks.cuts)
    assert aid.cuts == gini.cuts == variance.cuts
    assert aid.score / len(sample.y) == gini.score / 2 == variance.score


@given(strategies.tied_samples(max_size=8), st.data())
def test_a_weight_is_a_number_of_copies(sample, data):
    copies = [1] + [data.draw(st.integers(0, 3)) for _ in sample.y[1:]]
    rows = [i for i, times in enumerate(copies) for _ in range(times)]
    y = [int(label == "F") for label in sample.y]
    for criterion in pr.kolmogorov_smirnov, pr.stoller, pr.aid, pr.gini, pr.squared_error:
        repeated = criterion([sample.X[i] for i in rows], [y[i] for i in rows])
        assert criterion(sample.X, y, sample_weight=copies) == repeated


def test_stoller_by_hand():
    X, y = [[0], [1], [2], [3], [4], [5], [6]], "aababbb"
    # Missing no a costs one b of four; missing no b costs one a of three.
    assert pr.stoller(X, y).cuts == ((0, 3, 4),)
    assert pr.stoller(X, y, losses=(1, 3)).cuts == ((0, 1, 2),)
    assert pr.stoller(X, y, losses=(1, 3), f_class="b").score == Fraction(1, 8)
    both = pr.stoller(X, y, prior_f="sample")
    assert (both.score, len(both.cuts)) == (Fraction(1, 7), 2)


def test_bad_input():
    X = [[0], [1], [2]]
    assert pr.aid(X, "aaa") is None
    with refused("3 labels", "not-two-classes"):
        pr.aid(X, "abc")
    for weights in [1, -1, 1], [0, 0, 0]:
        with refused("must not be negative, nor all 0"):
            pr.gini(X, "abc", sample_weight=weights)
    with refused("must be positive"):
        pr.stoller(X, "aab", losses=(1, 0))
