from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.data.sheet import parse_sheet
from partition_ref.data.sheet_numbers import CellReader, plain_decimals
from partition_ref.data.whole import csv_line
from tests.helpers import refused

POINTS = [(Fraction(3, 2), 2), (Fraction(-1, 4), 1200)]


@pytest.fixture
def read(tmp_path):
    def read_text(text, label="kind", **options):
        (tmp_path / "s.csv").write_bytes(text.encode(options.get("encoding", "utf-8")))
        return pr.read_csv(tmp_path / "s.csv", label, **options)

    return read_text


SAME = {
    "clean": "a,b,kind\n1.5,2,u\n-0.25,1200,v\n",
    "bom and crlf": "\ufeffa,b,kind\r\n1.5,2,u\r\n-0.25,1200,v",
    "old mac": "a,b,kind\r1.5,2,u\r-0.25,1200,v\r",
    "semicolons": "a;b;kind\n1,5;2;u\n-0,25;1200;v\n",
    "semicolons and points": "a;b;kind\n1.5;2;u\n-0.25;1200;v\n",
    "sep line": "sep=;\na;b;kind\n1,5;2;u\n-0,25;1.200,0;v\n",
    "tabs": "a\tb\tkind\n1,5\t2\tu\n-0,25\t1 200\tv\n",
    "quotes and spaces": '"a" , "b","kind" \n "1.5", 2 , "u" \n-0.25,"1,200.00",\xa0v\n',
    "blank rows": "\na,b,kind\n,,\n1.5,2,u\n  \n-0.25,1200,v\n\n",
    "title": "Survey; by kind, 1999\nkind\n\na,b,kind\n1.5,2,u\n-0.25,1200,v\n",
    "padded title": "Survey,,\n,,\na,b,kind\n1.5,2,u\n-0.25,1200,v\n",
    "write.csv": '"","a","b","kind"\n"1",1.5,2,"u"\n"2",-0.25,1200,"v"\n',
    "write.table": "a\tb\tkind\n1\t1.5\t2\tu\n2\t-0.25\t1200\tv\n",
    "write.table with commas": '"a","b","kind"\n"1",1.5,2,"u"\n"2",-0.25,1200,"v"\n',
    "pandas twice": ",Unnamed: 0,a,b,kind\n0,0,1.5,2,u\n1,1,-0.25,1200,v\n",
    "trailing commas": "a,b,kind,,\n1.5,2,u,,\n-0.25,1200,v\n",
    "trailing commas in rows": "a,b,kind\n1.5,2,u,\n-0.25,1200,v,\n",
    "fractions and exponents": "a,b,kind\n3/2,+2.,u\n−1/4,1.2E+03,v\n",
    "capitals": "Title\na,b,KIND\n1.5,2,u\n-0.25,1200,v\n",
    "write.table as it comes": '"a" "b" "kind"\n"1" 1.5 2 "u"\n"2" -0.25 1200 "v"\n',
    "write.table with dec": '"a" "b" "kind"\n"1" 1,5 2 "u"\n"2" -0,25 1200 "v"\n',
    "write.table with col.names": '"" "a" "b" "kind"\n"1" 1.5 2 "u"\n"2" -0.25 1200 "v"\n',
    "printed by R": "      a    b kind \n1  1.50    2    u\n2 -0.25 1200    v  \n",
    "rownames": "rownames,a,b,kind\n1,1.5,2,u\n2,-0.25,1200,v\n",
    "savetxt": "# a b kind\n1.5e+00 2 u\n-2.5e-01 1200 v\n",
    "readr": "...1,a,b,kind\n1,1.5,2,u\n2,-0.25,1200,v\n",
    "label first": "kind,a,b\nu,1.5,2\nv,-.25,1200\n",
}


@pytest.mark.parametrize("name", SAME)
def test_files_as_they_are_really_saved(read, name):
    sample = read(SAME[name])
    assert (sample.X.names, sample.X.points(), sample.y) == (("a", "b"), POINTS, ["u", "v"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,kind\n1,u\n\nNA,v\n", "row 2 (line 4), column 'a': the value is missing ('NA')"),
        ("a,kind\n1,\n2,u\n", "adding: `drop_incomplete=True`"),
        ("a,kind\n1,u\nred,v\n", "row 2 (line 3), column 'a': 'red' is not a finite number"),
        ("a,kind\nInf,v\n", "adding: `drop=['a']`"),
        ("a,kind\n1e999999999,v\n", "column 'a': the cell is '1e999999999', past the limit"),
        ('a,kind\n"1,200",u\n', "'1,200' is ambiguous"),
        ("a;kind\n1.200;u\n", "'1.200' is ambiguous"),
        ("a;kind\n1,5;u\n2.5;v\n", "'2.5' has the decimal mark '.'"),
        ("a,kind\n1,5,u\n2,5,v\n", "line 2 has 3 cells, but the header on line 1 has 2"),
        ("a,b,kind\n1,2,u\n3,v\n", "line 3 has 2 cells"),
        ('a,kind\n1,"u\n2,v\n', "line 2: unexpected end of data; look for a stray quotation"),
        ("a,a,kind\n1,2,u\n", "two columns named 'a'"),
        ("a,,kind\n1,2,u\n", "column 2 has values but no name"),
        ("a;sort\n1;u\n", "no column 'kind'; it has 'a', 'sort'"),
        ("a,Kind,KIND\n1,u,v\n", "two columns named 'kind'"),
        ("kind\nu\n", "no column left"),
        ("a,kind\n", "no rows below"),
        (" \n", "is empty"),
        ("a\0,\0", "UTF-16"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, words):
    with refused(words):
        read(text)


def test_the_ways_out(read, tmp_path):
    assert read("a;kind\n1.200;u\n", decimal=",").X.points() == [(1200,)]
    assert read("a;kind\n1.200;u\n", decimal=".").X.points() == [(Fraction(6, 5),)]
    assert read("a;kind\n1,200;u\n").X.points() == [(Fraction(6, 5),)]
    with refused("line 2 looks like data"):
        read("a\n1,5\n2,5\n", label=None)
    assert parse_sheet("a\n1,5\n2,5\n", "s.csv", ["a"]).columns == {"a": ("1,5", "2,5")}
    assert read("0,1\n5,6\n", label=None).X.points() == [(5, 6)]
    assert read("a,kind\n0.1,u\n", numbers="float64").X.points() == [(Fraction(0.1),)]
    sample = read(
        "T\n,a,note,kind\n0,,x,u\n1,2,,v\n2,3,y,NA\n", drop=["note"], drop_incomplete=True
    )
    assert (sample.X.points(), sample.y, sample.rows) == ([(2,)], ["v"], [1])
    assert [note[:15] for note in sample.notes] == [
        "passed over 1 l",
        "columns of row ",
        "left out 2 of 3",
    ]
    with refused("every row"):
        read("a,kind\n1,\n", drop_incomplete=True)
    assert read("Kind,kind\n1,e\u0301\n2,é\n").y == ["é", "é"]
    assert read("é,kind\n1,u\n", encoding="cp1252").X.names == ("é",)
    with refused("give its `encoding`"):
        pr.read_csv(tmp_path / "s.csv", "kind")
    with refused("not the name of a text encoding"):
        pr.read_csv(tmp_path / "s.csv", "kind", encoding="zip")


@pytest.mark.parametrize("mark", ".,")
def test_a_column_read_whole_has_the_numbers_of_its_cells(mark):
    reader = CellReader([], ";", mark)
    cells = [
        x.replace(".", mark) for x in ["1.234", "-0.50", "7.", "7.", "007", "1e-999", "2.5E+3"]
    ]
    assert plain_decimals(cells, reader.mark) == list(map(reader.value, cells))
    for odd in (
        "1_0",
        "١",
        "inf",
        "1e99999999",
        "1 000",
        "1.2,3",
        "1,234" if mark == "." else "1.234",
    ):
        assert plain_decimals([*cells, odd], reader.mark) is None


def test_text_stays_text_in_a_spreadsheet():
    cells = ["=1+1", "@x", "-a", "+1+1", " =x", "\tx", 'a"b', "-1.5", "a-b"]
    assert csv_line(cells) == "'=1+1,'@x,'-a,'+1+1,' =x,\"'\tx\",\"a\"\"b\",-1.5,a-b\n"
    assert csv_line(["+", "-", "++", "+/-", "-.5", "+ve"]) == "+,-,++,+/-,-.5,'+ve\n"


def test_spaces_are_dropped_after_a_quoted_cell_but_not_inside_one(tmp_path):
    path = tmp_path / "pipes.csv"
    path.write_text('x,kind,note\n1,"5"" , long" ,"" \n2, "6"", long" ,3" wide\n3,"a" ,"b" ')
    assert pr.read_csv(path, "kind", drop=["note"]).y == ['5" , long', '6", long', "a"]


def test_a_column_is_dropped_in_any_case_but_its_own_first(read):
    assert read("a,NOTE,kind\n1,x,u\n", drop=["note"]).X.names == ("a",)
    assert read("a,A,kind\n1,2,u\n", drop=["A"]).X.names == ("a",)


def test_truth_values_and_rs_escaped_quotes(read):
    sample = read('"a b" "kind"\n"1" TRUE "u x"\n"2" false "v, \\"y\\""\n')
    assert (sample.X.points(), sample.y) == ([(1,), (0,)], ["u x", 'v, "y"'])


def test_spaces_do_not_divide_a_single_column(read):
    for name in "price", "list price":
        sample = read(f"{name}\n1 234\n56\n", label=None)
        assert (sample.X.names, sample.X.points()) == ((name,), [(1234,), (56,)])
    assert read('"price"\n"1" 234\n"2" 56\n', label=None).X.points() == [(234,), (56,)]


def test_row_names_can_still_be_dropped_or_asked_for(read):
    text = "rownames,a\nu,1\nv,2\n"
    assert read(text, label=None, drop=["rownames"]).X.names == ("a",)
    assert read(text, label="rownames").y == ["u", "v"]
    with refused("no column ''"):
        read(",a\nu,1\nv,2\n", label="")


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("5.1,3.5,u\n4.9,3,v\n4.7,3.2,u\n", "u"),
        ("5.1,3.5,u\n4.9,3,v\n4.7,3.2,v\n", "3"),
        ("5.1,3.5,u\n4.9,3,v\n4.7,3.2,v\n", None),
        ("0,1,u\n1,1,v\n1,0,u\n", "3"),
        ("1,2,3\n4,5,6\n7,8,9\n", "3"),
        ("5.1,3.5,0\n4.9,3,1\n4.7,3.2,0\n", "0"),
        ("5,3\n0,1\n4,7\n", "1"),
        ("1999,2005\n1987,1990\n2001,2002\n", None),
        ("TRUE,u\nFALSE,v\nTRUE,u\n", "u"),
        ("NA,u\n1,v\n2,u\n", "u"),
        ("1,1,u\n2,2,v\n3,3,v\n", "3"),
    ],
)
def test_a_file_without_a_header_never_loses_its_first_row(read, text, label):
    with refused("`no_header=True`", "no-header"):
        read(text, label)
    last = text.count(",") // 3 + 1
    complete = text.replace("NA", "0")
    assert read(complete, last, no_header=True).y == [row.split(",")[-1] for row in text.split()]


@pytest.mark.parametrize(
    ("header", "label", "names"),
    [
        ("0,1,2", "2", ("0", "1")),
        (",0,1", None, ("0", "1")),
        ("2019,2020,2021", "2021", ("2019", "2020")),
        ("400,402.5,kind", "kind", ("400", "402.5")),
        ("x,1,2", None, ("x", "1", "2")),
    ],
)
def test_numbers_that_are_names(read, header, label, names):
    sample = read(f"{header}\n0,5,1\n1,6,2\n", label)
    assert (sample.X.names, len(sample.X)) == (names, 2)


def test_the_user_has_the_last_word_on_the_header(read):
    assert read("1,2,3\n4,5,6\n", "3", numeric_header=True).X.points() == [(4, 5)]
    with refused("`no_header=True`"):
        read("3,1;2,5;u\n4,9;3,5;v\n4,7;3,5;u\n", "3")
    one_column = read("1,5\n2,5\n", None, no_header=True, decimal=",")
    assert one_column.X.points() == [(Fraction(3, 2),), (Fraction(5, 2),)]
    with refused("line 1 has 1 cells, but the longest row has 2"):
        read("7\n1,2\n", None, no_header=True)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("1.0 2 1 +1 2.00", "1 2 1 1 2"),
        ("1,0 1 0,5", "1 1 0,5"),
        ("TRUE True FALSE", "TRUE TRUE FALSE"),
        ("0.1 0.10000000000000001 1e999999", "0.1 0.10000000000000001 1e999999"),
        ("AA Aa aa", "AA Aa aa"),
    ],
)
def test_labels_are_one_if_their_numbers_are_equal(read, cells, labels):
    assert read("a;kind\n" + "".join(f"1;{x}\n" for x in cells.split())).y == labels.split()


@pytest.mark.parametrize("slip", ["Not ill", "not  ill", "notill"])
def test_labels_that_differ_by_a_slip_are_named(read, slip):
    with refused("row 3 (line 4), column 'kind': the labels", "alike-labels") as caught:
        read(f"a,kind\n1,ill\n2,not ill\n3,{slip}\n4,not ill\n")
    assert {slip, "not ill"} <= set(str(caught.value).split("'"))


ROW_NUMBERS = {
    "R twice": ('"","X","a","kind"\n"1",1,5,"u"\n"2",2,3,"v"\n', ["X"]),
    "R twice, with rows left out": ('"","X","a","kind"\n"4",4,5,"u"\n"9",9,3,"v"\n', ["X"]),
    "R thrice, without row names": ('"X.1","X","a","kind"\n1,1,5,"u"\n2,2,3,"v"\n', ["X.1", "X"]),
    "reset_index": ("index,a,kind\n0,5,u\n1,3,v\n", ["index"]),
}


@pytest.mark.parametrize("name", ROW_NUMBERS)
def test_row_numbers_under_a_name_are_not_taken_for_a_feature(read, name):
    text, drop = ROW_NUMBERS[name]
    with refused(f"`drop={drop}`", "row-numbers"):
        read(text)
    assert read(text, drop=drop).X.points() == [(5,), (3,)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("X,a,kind\n2,5,u\n1,3,v\n", ("X", "a")),
        ("a,X,kind\n5,1,u\n3,2,v\n", ("a", "X")),
        ("X,kind\n1,u\n2,v\n", ("X",)),
        ('"a","kind","__index_level_0__"\n5,"u",7\n3,"v",2\n', ("a",)),
    ],
)
def test_which_columns_that_look_like_row_numbers_are_features(read, text, names):
    assert read(text).X.names == names


def test_a_file_without_a_header_is_refused_at_its_first_row(read):
    with refused("line 1 looks like data", "no-header"):
        read("1,2,u\n2,3,u\n3,4,v\n", "3")


def test_spaced_text_keeps_its_brackets_and_hashes(tmp_path):
    (path := tmp_path / "spaced.txt").write_text('"k" "dose [1] mg"\n"# a" 1\n"b [2] c" 2\n')
    sample = pr.read_csv(path, label="k")
    assert (sample.X.names, list(sample.y)) == (("dose [1] mg",), ["# a", "b [2] c"])
