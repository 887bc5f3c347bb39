import json

import pytest

SQUARE = "x,y,g\n" + "".join(
    f"{a + dx},{b + dy},{name}\n"
    for name, a, b in [("=a", 0, 0), ("b", 2, 0), ("c", 0, 2), ("d", 2, 2)]
    for dx, dy in [(1, 1), (1, -1), (-1, 1), (-1, -1), (0, 0)]
)  # The pooled Σ is I.


def test_a_file_of_three_groups(cli, tmp_path):
    """With known means, the first group loses to each rival independently, with chance Φ(−1)."""
    (path := tmp_path / "three.csv").write_text(SQUARE[: SQUARE.index("3,3,d")])
    words = ["populations", "--data", path, "--label", "g", "--n", "inf", "--places", 4]
    assert json.loads(cli(*words, "--json").out)["populations"][0] == {
        "population": "=a",
        "size": "inf",
        "pairwise_bound": "0.1586",
        "probability": "0.2921",
        "union_bound": "0.3174",
    }


def test_a_file_of_four_groups_gets_bounds(cli, tmp_path):
    (path := tmp_path / "four.csv").write_text(SQUARE)
    out = cli("populations", "--data", path, "--label", "g", "--n", "inf", "--places", 3).out
    header, *rows = (line.split(",") for line in out.splitlines())
    assert header == ["population", "size", "pairwise_bound", "low", "high", "union_bound"]
    assert not rows[0][0].startswith("=")
    assert all(row[3] == "0.292" and "0.293" <= row[4] < row[5] for row in rows)


def test_a_table_marks_distances_that_no_means_have(cli):
    words = "--p 1 --n inf --distance12 2 --distance13 2 --distance23 3,4,5 --places 4"
    out = cli("table", "--family", "populations", *words.split()).out
    assert [x.split()[-1] for x in out.splitlines()[1:]] == ["undefined", "0.3173", "undefined"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--p 2 --n 5", "give all of --distance12, --distance13, --distance23, or else --distance"),
        ("--p 2 --n 5 --n1 3 --distance 1", "or else --n alone"),
        ("--p 1 --n 5 --distance 1", "no three means on a line"),
        ("--p 2 --n 5 --distance12 1 --distance13 -1 --distance23 1", "distance13 is '-1'"),
        ("--p 2 --n inf --distance 0", "always ties"),
        ("--data x.csv --label g --p 2", "--data takes no --p"),
        ("--data x.csv", "give --label"),
    ],
)
def test_bad_input(cli, words, message):
    status, _, error = cli("populations", *words.split())
    assert (status, message in error) == (2, True), error
