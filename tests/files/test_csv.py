from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.files.csv_text import csv_line
from partition_ref.files.sheet import read_sheet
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
        ("a,kind\n1,\n", "--drop-incomplete"),
        ("a,kind\n1,u\nred,v\n", "row 2 (line 3), column 'a': 'red' is not a finite number"),
        ("a,kind\nInf,v\n", "leave the column out with --drop"),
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
    with refused("line 2 holds numbers"):
        read("a\n1,5\n2,5\n", label=None)
    assert read_sheet(tmp_path / "s.csv", ["a"]).columns == {"a": ("1,5", "2,5")}
    assert read("0,1\n5,6\n", label=None).X.points() == [(5, 6)]
    assert read("a,kind\n0.1,u\n", numbers="float64").X.points() == [(Fraction(0.1),)]
    sample = read(
        "T\n,a,note,kind\n0,,x,u\n1,2,,v\n2,3,y,NA\n", drop=["note"], drop_incomplete=True
    )
    assert (sample.X.points(), sample.y, sample.rows) == ([(2,)], ["v"], [1])
    assert [note[:15] for note in sample.notes] == [
        "passed over 1 l",
        "unnamed columns",
        "left out 2 of 3",
    ]
    with refused("every row"):
        read("a,kind\n,u\n", drop_incomplete=True)
    assert read("Kind,kind\n1,e\u0301\n2,é\n").y == ["é", "é"]
    assert read("é,kind\n1,u\n", encoding="cp1252").X.names == ("é",)
    with refused("name its encoding with --encoding"):
        pr.read_csv(tmp_path / "s.csv", "kind")
    with refused("not the name of a text encoding"):
        pr.read_csv(tmp_path / "s.csv", "kind", encoding="zip")


def test_text_stays_text_in_a_spreadsheet():
    cells = ["=1+1", "@x", "-a", "+1+1", " =x", "\tx", 'a"b', "-1.5", "a-b"]
    assert csv_line(cells) == "'=1+1,'@x,'-a,'+1+1,' =x,\"'\tx\",\"a\"\"b\",-1.5,a-b\n"


def test_spaces_are_dropped_after_a_quoted_cell_but_not_inside_one(tmp_path):
    path = tmp_path / "pipes.csv"
    path.write_text('x,kind,note\n1,"5"" , long" ,"" \n2, "5"", long" ,3" wide\n3,"a" ,"b" ')
    assert pr.read_csv(path, "kind", drop=["note"]).y == ['5" , long', '5", long', "a"]
