"""The exporter in the docs, against rpart itself."""

import csv
import shutil
import subprocess
from pathlib import Path

import pytest

from partition_ref.testing import assert_same_predictions

EXPORTER = Path(__file__).parents[3] / "docs/ports/export_rpart.R"
SAMPLE = """
library(rpart); source(commandArgs(TRUE)[1]); set.seed(1)
d <- data.frame(u = rnorm(64), f = factor(sample(letters[1:5], 64, TRUE)), v = 1:64 / 10)
d$y <- d$u + 3 * (d$f %in% c("a", "d")) - 9 * (d$v > 3.2)
d$two <- factor(ifelse(d$y > -3, 'y"es', "no")); d$three <- cut(d$y, 3)
"""
PREDICT = """
x <- read.csv("rows.csv", header = FALSE, colClasses = "character")
f <- factor(letters[match(as.numeric(x$V2), 0:4)], letters[1:5])
x <- data.frame(u = as.numeric(x$V1), f = f, v = as.numeric(x$V3))
p <- as.matrix(predict(fit, x))
p <- matrix(sprintf("%.17g", p), nrow(p))
write.table(p, "p.csv", sep = ",", col.names = FALSE, row.names = FALSE)
"""


@pytest.fixture(scope="module", autouse=True)
def rpart():
    command = ["Rscript", "-e", "library(rpart)"]
    if not shutil.which("Rscript") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs R, with rpart")


def run_r(folder, code):
    (folder / "run.R").write_text(SAMPLE + code)
    command = ["Rscript", "run.R", str(EXPORTER)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("target", "control", "missing"),
    [
        ("y", "maxsurrogate = 0", True),
        ("two", "usesurrogate = 0", True),
        ("three", "maxsurrogate = 0", True),
        ("y", "maxdepth = 1", False),
    ],
)
def test_the_exported_tree_predicts_as_rpart_does(tmp_path, target, control, missing):
    fit = f"fit <- rpart({target} ~ u + f + v, d, cp = 0, minsplit = 4, xval = 0, {control})\n"
    done = run_r(tmp_path, f'{fit}export_rpart(fit, "tree.json", {str(missing).upper()})')
    assert done.returncode == 0, done.stderr

    def predict(rows):
        # R can misread a decimal by a bit.
        cells = [[x.hex() if x == x else "NA" for x in row] for row in rows]
        (tmp_path / "rows.csv").write_text("".join(",".join(row) + "\n" for row in cells))
        assert run_r(tmp_path, fit + PREDICT).returncode == 0
        lines = csv.reader((tmp_path / "p.csv").read_text().splitlines())
        return [list(map(float, line)) for line in lines]

    assert_same_predictions(tmp_path / "tree.json", predict, missing=missing)


def test_surrogate_splits_are_refused(tmp_path):
    done = run_r(tmp_path, 'export_rpart(rpart(y ~ u + f + v, d), "tree.json")')
    assert "surrogate splits cannot be read exactly" in done.stderr
