import json

import pytest

import partition_ref as pr
from tests.helpers import refused

pd, pl, pa = map(pytest.importorskip, ("pandas", "polars", "pyarrow"))

ORDER = ["low", "mid", "high", "top"]
CELLS, LABELS, RULE = ["high", "low", "top", "low"], "baba", pr.Rule1(k=3)


def in_pandas(cells, order):
    return pd.DataFrame({"size": pd.Categorical(cells, order, ordered=True)})


def in_polars(cells, order):
    return pl.DataFrame({"size": pl.Series(cells, dtype=pl.Enum(order))})


def in_arrow(cells, order):
    return pa.table(in_pandas(cells, order))


def in_a_batch(cells, order):
    return in_arrow(cells, order).to_batches()[0]


def in_pandas_on_arrow(cells, order):
    return in_arrow(cells, order).to_pandas(types_mapper=pd.ArrowDtype)


FRAMES = [in_pandas, in_polars, in_arrow, in_a_batch, in_pandas_on_arrow]


@pytest.mark.parametrize("frame", FRAMES)
def test_the_tree_is_that_of_the_ranks_and_later_rows_go_by_label(frame, tmp_path):
    grown = pr.fit(frame(CELLS, ORDER), LABELS, RULE)
    assert grown.nodes == pr.fit([[2], [0], [3], [0]], LABELS, RULE).nodes
    assert "size is ordered: low < mid < high < top\n" in str(grown)
    assert "#1 size <= low: 2 F, 0 G" in str(grown)
    assert pr.verify(grown, frame(CELLS, sorted(ORDER)), LABELS).ok
    pr.save(grown, tmp_path / "tree.json")
    tree = pr.load(tmp_path / "tree.json")
    assert tree == grown
    for order in ["mid", "low"], ORDER[::-1], ["new", *ORDER]:
        assert tree.predict(frame(["mid", "low"], order)) == ["b", "a"]
    assert tree.predict([["mid"], ["low"]], numbers="float32") == ["b", "a"]
    with refused("Column 'size' cannot be used: X[1][0] is 'new'", "unknown-category"):
        tree.predict(frame(["low", "new"], ["low", "new"]))
    with refused("X[0][0] is 0, which is not among the ordered categories ['low', 'mid', "):
        tree.predict([[0]])
    with refused("which is a missing value. Leave out its row, or fill in a category"):
        pr.fit(frame(["low", None], ORDER), "ab")


def test_columns_are_matched_by_name_before_their_categories():
    X = in_pandas(CELLS, ORDER).assign(other=in_pandas(["low"] * 4, ORDER[::-1])["size"])
    assert pr.fit(X, LABELS, RULE).predict(X[["other", "size"]]) == list(LABELS)


def test_numbers_keep_their_values_only_if_they_are_listed_rising():
    rising = pr.fit(in_pandas([10, 30], [10, 20, 30]), "ab")
    assert rising == pr.fit(pd.DataFrame({"size": [10, 30]}), "ab")
    assert rising.predict(in_pandas([10, 30], [30, 10])) == ["a", "b"]
    falling = pr.fit(in_pandas([2, 0], [2, 1, 0]), "ab")
    assert falling.predict([[2], [2.0], ["2"], [1], [0]]) == list("aaabb")


def test_labels_that_are_equal_as_numbers_stay_apart():
    tree = pr.fit(in_polars(["1.1", "1.10"], ["1.1", "1.2", "1.10"]), "ab")
    assert tree.predict([["1.10"], ["1.1"]]) == ["b", "a"]
    for cell in 1.1, "1.20":
        with refused("not among the ordered categories"):
            tree.predict([[cell]])


def test_the_intervals_of_a_cut():
    tree = pr.fit(pd.DataFrame({"age": pd.cut([15, 5], [0, 9, 18])}), "ba")
    assert tree.predict([["(0, 9]"], [pd.Interval(9, 18)]]) == ["a", "b"]
    with refused("not among the ordered categories"):
        tree.predict(pd.DataFrame({"age": pd.cut([5], [0, 8, 18])}))


def test_arrows_chunks_must_agree_on_the_order():
    def chunks(first_order):
        return pa.concat_tables([in_arrow(["top"], first_order), in_arrow(["low"], ORDER)])

    assert pr.fit(chunks(["mid", "top"]), "ba").predict([["top"], ["low"]]) == ["b", "a"]
    with refused("its chunks order their categories differently"):
        pr.fit(chunks(["top", "mid"]), "ba")


def test_a_column_without_an_order_is_refused():
    unordered = pd.DataFrame({"size": pd.Categorical(CELLS)})
    for X in unordered, pa.table(unordered), pl.from_pandas(unordered):
        with refused("Give unordered categories as a column of 0s and 1s each"):
            pr.fit(X, LABELS)


def test_a_files_own_order_is_translated_to_the_trees(tmp_path):
    (path := tmp_path / "sizes.csv").write_text("size\nlow\ntop\n")
    X = pr.read_csv(path, ordered={"size": ["top", "low"]}).X
    assert pr.fit(in_pandas(CELLS, ORDER), LABELS, RULE).predict(X) == ["a", "b"]
    with refused("cannot tell the categories ['low', 'low '] apart"):
        pr.read_csv(path, ordered={"size": ["low", "low ", "top"]})


@pytest.mark.parametrize("categories", [[], ["low"], ["low", 1], ["low", "low"]])
def test_a_damaged_list_of_categories_is_refused(categories, tmp_path):
    pr.save(pr.fit(in_pandas(["mid", "top"], ORDER), "ab"), path := tmp_path / "tree.json")
    document = json.loads(path.read_text())
    assert document["columns"] == [{"name": "size", "numbers": "ranks", "categories": ORDER}]
    document["columns"][0]["categories"] = categories
    path.write_text(json.dumps(document))
    with refused("categories"):
        pr.load(path)
