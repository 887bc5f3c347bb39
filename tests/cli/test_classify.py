import json
import os

import pytest

# The means are (1, 0) from two rows and (4, 3) from one. Σ⁻¹ = [[1, −1], [−1, 2]], so at
# x = (2, 1), z = 2/3 · 1 and 1/2 · 4. With p = 2 a level is exp(−z/2).
TRAINING = "x,y,kind\n4,3,b\n0,0,a\n2,0,a\n"
SIGMA = "x,y\n2,1\n1,1\n"
HEADER = "prediction,tied_with,z_a,z_b,level_a,level_b\n"
ANSWER = "a,,0.6667,2.000,0.7165,0.3679\n"


@pytest.fixture
def classify(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, training=TRAINING, new="id,y,x\nfirst,1,2\n", sigma=SIGMA):
        for name, text in {"train.csv": training, "new.csv": new, "sigma.csv": sigma}.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        usual = {"--covariance": "sigma.csv", "--label": "kind", "--digits": 4}
        given = {*words, *["--digits"] * ("--places" in words)}
        options = (word for pair in usual.items() if pair[0] not in given for word in pair)
        return cli("classify", "train.csv", "new.csv", *options, *words)

    return run


@pytest.mark.parametrize(
    "sigma",
    [
        SIGMA,
        "y,x\n1,1\n1,2\n",
        '"","x","y"\n"x",2,1\n"y",1,1\n',
        "Known dispersion\nvariable;x;y\nx;2,0;1\ny;1;1\n",
        "y,w,x\n1,0,1\n0,9,1\n1,1,2\n",
        ",0,1\n0,2,1\n1,1,1\n",
        "0,1\n2,1\n1,1\n",
        '"V1","V2"\n2,1\n1,1\n',
        "2,1\r\n1,1\r\n\r\n",
        "  2.0e+00   1.0e+00\n  1.0e+00   1.0e+00\n",
        "2,0;1\n1;1\n",
        "2,0 1,0\n1,0 1,0\n",
        '"x" "y"\n"x" 2 1\n"y" 1 1\n',
        "column_0,column_1\n2,1\n1,1\n",
    ],
)
def test_the_scores_and_levels_with_sigma_as_people_save_it(classify, sigma):
    assert classify(sigma=sigma) == (0, HEADER + ANSWER, "")


def test_json_is_exact_and_a_row_left_out_keeps_its_place(classify, tmp_path):
    new = "x,y\nNA,0\n2,1\n"
    assert classify("--drop-incomplete", new=new).out == HEADER + ",,,,,\n" + ANSWER
    assert classify("--drop-incomplete", "--json", "-o", "out.json", new=new)[:2] == (0, "")
    assert json.loads((tmp_path / "out.json").read_text()) == {
        "version": 1,
        "features": ["x", "y"],
        "populations": [
            {"label": "a", "size": 2, "mean": ["1", "0"]},
            {"label": "b", "size": 1, "mean": ["4", "3"]},
        ],
        "rows": [
            {"prediction": None, "tied_with": None, "z": None, "levels": None},
            {"prediction": "a", "tied_with": [], "z": ["2/3", "2"], "levels": ["0.7165", "0.3679"]},
        ],
    }


def test_an_exact_tie_is_reported_and_labels_stay_text(classify):
    files = {"training": 'x,kind\n0.1,"@b,c"\n0.3,=a\n', "new": "x\n0.2\n", "sigma": "0,005\n"}
    status, out, err = classify("--places", 2, **files)
    assert (status, out) == (
        0,
        'prediction,tied_with,z_=a,"z_@b,c",level_=a,"level_@b,c"\n'
        "'=a,\"'@b,c\",1.00,1.00,0.32,0.32\n",
    )
    assert "1 row(s) are tied, the first in new.csv, row 1 (line 2)" in err
    assert classify("--numbers", "float64", **files).out.splitlines()[1].startswith("'=a,,")


def test_a_level_past_the_work_limit_is_marked(classify):
    status, out, err = classify(new="x,y\n2,1\n1e10,0\n")
    assert (status, out.splitlines()[2]) == (3, "b,,6.667e+19,5.000e+19,work-limit,work-limit")
    assert "the first in new.csv, row 2 (line 3)" in err
    assert classify("--places", 1, new="x,y\n1e10,0\n").out.endswith(",0.0,0.0\n")


@pytest.mark.parametrize(
    ("files", "words", "message"),
    [
        ({"sigma": "x,y\n2,1\n0,1\n"}, [], "sigma.csv, counting rows and columns from 0"),
        ({"sigma": ",x,y\ny,1,1\nx,2,1\n"}, [], "must be symmetric"),
        ({"sigma": "1,2\n2,1\n"}, [], "must be positive definite"),
        ({"sigma": "x,y\n2,1\n"}, [], "must be square"),
        ({"sigma": "x,z\n2,1\n1,1\n"}, [], "no column 'y'"),
        ({"sigma": "x,y\n2,1\n1,NA\n"}, [], "row 2 (line 3), column 'y'"),
        ({"sigma": "2,1\n1,NA\n"}, [], "row 2 (line 2), column '2'"),
        ({"sigma": "1\n"}, [], "1 × 1 without names"),
        ({"new": "x,z\n1,2\n"}, [], "new.csv has no column 'y'"),
        ({"new": "x,y\n1,NA\n"}, [], "the value is missing"),
        ({"training": "x,y,kind\n1,2,a\n"}, [], "has 1 label(s)"),
        ({"training": "x,kind\n" + "".join(f"0,{i}\n" for i in range(1001))}, [], "1,001 label"),
        ({}, ["-o", "sigma.csv"], "would replace the input"),
        ({}, ["--places", "-1"], "at least 0"),
    ],
)
def test_bad_input_gives_status_2(classify, files, words, message):
    status, out, err = classify(*words, **files)
    assert (status, out) == (2, "")
    assert message in err


def test_files_without_headers_and_with_empty_rows(classify):
    files = {"training": "4,3,2\n0,0,1\n2,0,1.0\n", "new": ",\n2,1\n", "sigma": "2,1\n1,1\n"}
    out = classify("--label", 3, "--no-header", **files).out
    assert out.splitlines()[1:] == [",,,,,", "1,,0.6667,2.000,0.7165,0.3679"]
    # pandas' columns 1 and 2 are not the sample's columns 1 and 2.
    files["sigma"] = "0,1,2\n9,0,0\n0,2,1\n0,1,1\n"
    assert "3 × 3 without names" in classify("--label", 3, "--no-header", **files).err


@pytest.mark.skipif(os.name != "posix", reason="/dev/fd")
def test_sigma_from_a_pipe(classify):
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        pipe.write(SIGMA)
    with open(reading):
        assert classify("--covariance", f"/dev/fd/{reading}", sigma="").out == HEADER + ANSWER


def test_posteriors(cli, tmp_path):
    """The pooled variance is 2, so at 3 the odds are exp((4 − 1)/4)."""
    (training := tmp_path / "training.csv").write_text("x,g\n0,a\n2,a\n3,b\n5,b\n")
    (rows := tmp_path / "rows.csv").write_text("x\n3\n")
    words = ["classify", training, rows, "--label", "g", "--posteriors", "--places", 4]
    assert cli(*words).out.splitlines() == [
        "prediction,tied_with,z_a,z_b,posterior_a,posterior_b",
        "b,,2.0000,0.5000,0.3208,0.6792",
    ]
    assert json.loads(cli(*words, "--json").out)["rows"][0]["posteriors"] == ["0.3208", "0.6792"]
    assert cli(*words, "--rule", "nearest-centroid").status == 2
