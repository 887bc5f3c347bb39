import datetime
from decimal import Decimal
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.data.columns import Column, Columns, read_columns
from partition_ref.data.containers import named_values, row_count
from partition_ref.data.labels import read_labels, read_weights
from tests.helpers import refused

np, pd, pl, pa = map(pytest.importorskip, ("numpy", "pandas", "polars", "pyarrow"))

BIG = 2**53 + 1
FRAMES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]
VECTORS = [
    *[np.array, pd.Series, pd.array, pd.Categorical, pl.Series, pa.array, iter],
    lambda values: pa.chunked_array([values]),
    lambda values: list(pa.array(values)),
    lambda values: list(np.array(values)),
    lambda values: np.array([values]).T,
    lambda values: pd.Series(values, index=["columns", "tolist"]),
    *(lambda values, frame=frame: frame({"y": values}) for frame in FRAMES),
]


def values(table, **options):
    return [list(column.values) for column in read_columns(table, **options).columns]


@pytest.mark.parametrize("frame", FRAMES)
def test_frames_keep_their_names_and_exact_values(frame):
    # The names are those of methods by which arrays and frames are known.
    given = {"toarray": [BIG, 1], "dtype": [0.1, 2.0], "collect": [True, False], "t": ["0.1", "2"]}
    read = read_columns(frame(given))
    assert read.names == tuple(given)
    assert read.points() == [(BIG, Fraction(0.1), 1, Fraction(1, 10)), (1, 2, 0, 2)]
    assert [column.numbers for column in read.columns] == ["exact", "float64", "exact", "exact"]
    assert row_count(frame(given)) == 2


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_other_arrays():
    records = np.array([(BIG, 0.5), (1, 2)], [("a", "i8"), ("b", ">f4")])
    assert (read_columns(records).names, values(records)) == (("a", "b"), [[BIG, 1], [0.5, 2]])
    for kind in np.matrix, np.ma.array, lambda rows: list(np.array(rows)):
        assert values(kind([[1, 2], [3, 4]])) == [[1, 3], [2, 4]]
    assert values(np.array([[1.7e308], [1.7e308]])) == [[1.7e308] * 2]


@pytest.mark.parametrize("kind", ["<f8", ">f8", "<f4", ">f4"])
def test_floats_are_copied_whole_in_any_layout(kind):
    table = np.array([[0.5, 1], [9, 9], [-2, 3.25]], kind)[::-2]
    assert read_columns(table).points() == [(-2, 3.25), (0.5, 1)]
    table[0, 1] = -np.inf
    with refused("X[0][1] is -inf"):
        read_columns(table)


def test_the_row_numbers_of_pandas_are_no_feature():
    table = pa.Table.from_pandas(pd.DataFrame({"a": [5, 6, 7]}, index=[7, 2, 3]))
    assert (table.num_columns, values(table)) == (2, [[5, 6, 7]])


def test_float32_is_known_in_every_library():
    x = np.float32([0.1])
    tables = [x[:, None], *(frame({"a": x}) for frame in FRAMES)]
    tables += [pd.DataFrame({"a": x}, dtype=kind) for kind in ("Float32", "float32[pyarrow]")]
    for table in tables:
        (column,) = read_columns(table).columns
        assert (column.numbers, column.fractions()) == ("float32", [Fraction(13421773, 2**27)])


@pytest.mark.parametrize(
    "table",
    [
        *([[BIG], [gap]] for gap in (None, pd.NA, pd.NaT, np.nan, np.ma.masked, Decimal("sNaN"))),
        *(pd.DataFrame({0: pd.array([BIG, None], kind)}) for kind in ("Int64", "int64[pyarrow]")),
        pd.DataFrame({0: pd.Categorical.from_codes([0, -1], [BIG])}),
        pl.DataFrame({"a": [BIG, None]}),
        pa.table({"a": [BIG, None]}),
        np.ma.array([[BIG], [7]], mask=[[0], [1]]),
        list(np.ma.array([[BIG], [7]], mask=[[0], [1]])),
        Columns((Column([BIG, None]),)),
    ],
)
def test_missing_values(table):
    assert values(table, missing=True) == [[BIG, None]]
    assert values(table, missing=True, numbers="float64") == [[2**53, None]]
    with refused("which is a missing value", "not-a-number") as caught:
        read_columns(table)
    assert "X[1][0]" in str(caught.value)


def test_a_gap_among_floats_keeps_their_width_and_excuses_nothing_else():
    (column,) = read_columns(np.float32([[0.5], [np.nan]]), missing=True).columns
    assert column == Column([0.5, None], "float32")
    for cell, words in [(np.inf, "must be finite"), ("NA", "not a number")]:
        with refused(words):
            read_columns([[np.nan], [cell]], missing=True)


DAY = datetime.datetime(2020, 1, 2)


@pytest.mark.parametrize("cell", [DAY, DAY.date(), DAY.time(), DAY - DAY])
@pytest.mark.parametrize("frame", FRAMES)
def test_times_need_a_unit(frame, cell):
    with refused("Column 'when' cannot be used: X[0][1]") as caught:
        read_columns(frame({"a": [1], "when": [cell]}))
    assert "in a unit of your choice" in str(caught.value)


@pytest.mark.parametrize("kind", ["M8[ns]", "m8[ns]", "M8[D]"])
def test_numpys_times_are_not_taken_for_counts(kind):
    times = np.array([[1], [2]], kind)
    for table in times, list(times), list(map(list, times)):
        with refused("a date or a duration"):
            read_columns(table)
    with refused("a label must be text"):
        read_labels(times[:, 0], 2)


def test_every_unusable_column_is_named_at_once():
    frame = pd.DataFrame(
        {"name": [None, "Al"], "fare": [1, 2], "sex": ["f", "m"], "age": [3, None], "day": DAY}
    )
    with refused("Columns 'name', 'sex' cannot be used: X[1][0] is 'Al'") as caught:
        read_columns(frame.astype({"sex": "category"}))
    message = str(caught.value)
    assert "Column 'age' cannot be used: X[1][3] is nan" in message
    assert "Column 'day'" in message
    assert "fare" not in message


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (pl.LazyFrame({"a": [1]}), "pass X.collect()"),
        (pa.table([[1], [2]], names=["a", "a"]), "the same name"),
        (pl.DataFrame({"a": [[1, 2]]}), "not an exact number"),
        (np.array(1), "must be a sequence"),
        (np.zeros((1, 1, 1)), "not an exact number"),
        (np.array([[1j]]), "not an exact number"),
        (pl.Series([1, 2]), "row 0 of X is 1"),
        *((frame({"a": []}), "at least one row") for frame in FRAMES),
    ],
)
def test_other_refusals(table, words):
    with refused(words):
        read_columns(table)


@pytest.mark.parametrize("vector", VECTORS)
def test_labels_and_weights(vector):
    for given in ["a", "b"], [BIG, 1]:
        labels = read_labels(vector(given), 2)
        assert (labels, type(labels[0])) == (given, type(given[0]))
    assert read_weights(vector([BIG, 1]), 2) == (BIG, 1)


def test_gaps_in_labels_and_weights():
    for gapped in pd.array([1, None]), pl.Series([1, None]), pa.array([1, None]):
        with refused("y[1] is"):
            read_labels(gapped, 2)
        with refused("sample_weight[1] is"):
            read_weights(gapped, 2)
    with refused("y has 2 columns"):
        read_labels(pd.DataFrame([[5, 6], [7, 8]]), 2)
    with refused("y[1] is past the largest float", "past-limit"):
        read_labels([0, 10**5000], 2)


def test_rows_by_name():
    row = {"b": 1, "a": 2}
    for given in row, pd.Series(row), pl.DataFrame(row):
        assert named_values(given) == row
    assert named_values(pd.Series([1, 2])) is named_values([1, 2]) is None


def test_the_longest_values_are_fitted_printed_and_stored(tmp_path):
    most, wide = 10**5000 - 1, np.finfo(np.longdouble)
    longest = [most, Fraction(most - 1, most), "1e-4999", wide.max, wide.smallest_subnormal, 5e-324]
    for value in longest:
        X = [[value], [value], [-1], [-1]]
        tree = pr.fit(X, "aabb", pr.Rule1(k=2))
        pr.save(tree, tmp_path / "tree.json")
        assert pr.rational(value) in {threshold for _, threshold in tree.marginals}
        assert str(pr.load(tmp_path / "tree.json")) == str(tree)
        assert tree.predict(X) == list("aabb")


@pytest.mark.parametrize(
    "value",
    [10**5000, -(10**5000), Fraction(1, 10**5000), *map(Decimal, ["1e5000", "1e-5000", "1e95000"])],
    ids=lambda value: type(value).__name__,
)
def test_a_longer_value_is_refused_with_its_place(value):
    for table in [[1], [value]], Columns((Column([1, value]),), ("a",)):
        with refused("past the limit of 5,000 digits", "past-limit") as caught:
            read_columns(table)
        assert "X[1][0]" in str(caught.value)


def test_a_stored_tree_may_have_a_longer_threshold(tmp_path):
    path = tmp_path / "tree.json"
    pr.save(pr.fit([[1], [777], [778], [779]], "aabb", pr.Rule1(k=3)), path)
    path.write_text(path.read_text().replace("777", "1" + "0" * 95_000))
    assert list(pr.load(path).marginals) == [(0, 10**95_000)]


@pytest.mark.parametrize("frame", FRAMES)
def test_empirical_measures_take_frames(frame):
    f, g = frame({"a": [BIG], "b": [0.5]}), frame({"b": [2.0], "a": [1]})
    assert pr.EmpiricalMeasure(f).atoms == {(BIG, 0.5): 1}
    assert pr.EmpiricalMixture(f, g).atoms == {(BIG, 0.5): 0.5, (1, 2): 0.5}


@pytest.mark.parametrize(("f", "slip"), [("ill", "Ill"), ("ill", "ill "), ("1", "1.0"), (1, "1")])
def test_a_slip_of_the_one_class_does_not_join_the_rest(f, slip):
    with refused(repr(slip), "alike-labels"):
        pr.fit([[1], [2], [3]], [f, slip, "well"], f_class=f, rest=True)


def test_labels_that_are_all_alike_are_meant_to_differ():
    tree = pr.fit([[1], [2], [3]], ["AA", "Aa", "aa"], f_class="aa", rest=True)
    assert tree.root.counts == (1, 2)


def test_a_label_of_another_type_is_refused_with_its_type():
    with refused("y[0] is 0 (Decimal), but"):
        read_labels([Decimal(0)], 1)
