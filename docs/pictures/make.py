"""Make the pictures of the README and the notes: python docs/pictures/make.py [FOLDER [FORMAT]]."""

import sys
from fractions import Fraction
from pathlib import Path

import partition_ref as pr
from partition_ref import plot
from partition_ref.teaching.pictures.canvas import standard_style


def pictures():
    square = pr.BasicBox(a=(0, 0), b=(1, 1), r=(0, 1))
    left = pr.BasicBox(a=(0, "1/2"), b=(0, 1), r=(3, 3))
    top = pr.BasicBox(a=("3/4", 1), b=(1, 1), r=(0, 3))
    yield "box", plot.box(pr.Box(square, [left, top]))

    X, y = pr.iris()
    tree = pr.fit(X, y, pr.Rule1())
    yield "tree", plot.tree(tree)
    petals = X.select(["petal length", "petal width"], 2)
    flat = pr.fit(petals, y, pr.Rule1())
    yield "partition", plot.partition(flat, petals, y)
    yield "refinement", plot.refinement(flat, petals, y)
    yield "distributions", plot.distributions(tree, X, y)

    F, G = pr.Normal([0, 0]), pr.Normal(["6/5", "8/5"])
    sample = F.sample(500, seed=1) + G.sample(500, seed=2)
    rule = pr.Rule1(k=8, p=Fraction(3, 5), m=2)
    yield "norms", plot.norms(pr.fit(sample, "F" * 500 + "G" * 500, rule))
    yield "john-bounds", plot.john_bounds(p=4, n1=5, n2=5)
    yield "angle", plot.angle(p=4, n1=3, n2=3, distance="3/2")
    yield "lda-by-features", plot.lda_by_features(n=15, distance=3)
    yield "lda-by-size", plot.lda_by_size(p=20, distance=2)
    yield "law", plot.law(pr.distributions.chi2(df=4, nc=500), smallest="1e-400")
    yield "two-papers", plot.two_papers(F, G, repeats=8)


def main(folder=Path(__file__).parent, suffix="svg"):
    with standard_style():
        for name, picture in pictures():
            picture.save(Path(folder) / f"{name}.{suffix}")


if __name__ == "__main__":
    main(*sys.argv[1:])
