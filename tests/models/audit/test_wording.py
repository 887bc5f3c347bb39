"""Each kind of verdict says what its fields hold, in words and as JSON."""

from fractions import Fraction

import pytest

from partition_ref.exact.functions import sqrt
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.wording import Wording, finding_json
from tests.models.audit.trees import column, form

# The impurity ½ falls by ⅙ at the first gap, and to 0 at the second.
ROOT = audit(form((0, 0, "a", "b")), column(0, 1, 2, 3), "aabb").nodes[0]
OWN, OTHER = "u at 0 | 1 scores 1/6", "u at 1 | 2"


@pytest.mark.parametrize(
    ("kind", "fields", "words"),
    [
        ("not-best", {}, f"{OWN}, short by 1/3 of {OTHER}, with 1/2."),
        ("best", {}, f"{OWN}, and no other cut does as well."),
        ("tied-best", {}, f"{OWN}, as does {OTHER}."),
        ("best-on-axis", {}, f"{OWN}, and no cut on that axis does better."),
        ("allowed", {}, f"{OWN}, and breaks no parameter."),
        ("pure-split", {}, "its rows all have the same response, yet it cuts u at 0 | 1."),
        ("empty-child", {}, "all its rows go the same way."),
        ("forbidden-split", {"broken": "max_depth"}, "it breaks max_depth."),
        ("forbidden-split", {"broken": "poisson"}, "the responses on one side sum to 0"),
        ("should-split", {}, f"it is a leaf, but {OTHER} scores 1/2."),
        ("should-prune", {}, "its branch gains 1/7 for each split, less than ccp_alpha."),
        ("over-pruned", {}, f"it is a leaf, but a branch from {OTHER} gains 1/7 for each split"),
        ("unreached", {}, "no row reaches it."),
        ("leaf", {"cause": "rounding"}, "no split is owed. Rounding in the library's arithmetic"),
        ("leaf", {"cause": "search"}, "no split is owed. It is wrong on the data as the library"),
        ("tied-vote", {"says": "a", "winners": ("a", "b")}, "It says a; a and b tie."),
        (
            "wrong-vote",
            {"says": "a", "winners": ("b",), "is_vote_wrong": True},
            "It says a; b wins.",
        ),
    ],
)
def test_a_verdict_in_words(kind, fields, words):
    verdict = ROOT._replace(**{"kind": kind, "cause": None, "alpha": Fraction(1, 7)} | fields)
    assert Wording(["u"], ["exact"])(verdict).startswith(f"node 0 (4 rows), {kind}: {words}")


def test_a_verdict_as_json():
    fields = {"broken": "max_depth", "says": "a", "cause": "search"}
    found = finding_json(ROOT._replace(**fields, winners=("b",), alpha=Fraction(1, 7)))
    scores = {"score": "1/6", "best_score": "1/2", "shortfall": "1/3", "alpha": "1/7"}
    cuts = [found.pop("cut"), *found.pop("others")]
    assert found == {"node": 0, "kind": "not-best", "rows": 4, "winners": ["b"]} | fields | scores
    assert [list(cut.values()) for cut in cuts] == [[0, "0", "1"], [0, "1", "2"]]


def test_an_irrational_score_lies_between_two_decimals():
    root = "1.4142135623730950488016887242"
    assert finding_json(ROOT._replace(alpha=sqrt(2)))["alpha"] == {
        "low": f"{root}0",
        "high": f"{root}1",
    }
