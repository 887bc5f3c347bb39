import io
import math
import runpy
import subprocess
import sys
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

import partition_ref as pr
from partition_ref import john
from partition_ref.data.columns import Columns, read_columns
from partition_ref.teaching import pictures as plot
from partition_ref.teaching.pictures.canvas import standard_style
from tests.helpers import basic, box, refused

matplotlib = pytest.importorskip("matplotlib")
Figure = pytest.importorskip("matplotlib.figure").Figure
Text = pytest.importorskip("matplotlib.text").Text
imread = pytest.importorskip("matplotlib.image").imread

DOCS = Path(__file__).parents[2] / "docs" / "pictures"
SIX, LABELS = [[i] for i in range(6)], "FFGFGG"
TREE = pr.fit(SIX, LABELS, pr.Friedman(k=5))
IRIS = pr.iris()


def blank(count=1):
    return Figure(figsize=(6 * count, 5)).subplots(1, count)


def marks(ax, kind):
    lines = [line for line in ax.lines if line.get_label() == f"_{kind}"]
    return [(x, y) for line in lines for x, y in line.get_xydata() if not math.isnan(x)]


def words(ax):
    return [text.get_text() for text in ax.texts]


def key(ax):
    return [text.get_text().replace(" \n", " ") for text in ax.get_legend().get_texts()]


def title(ax):
    return ax.get_title(loc="left").replace(" \n", " ")


@pytest.fixture(scope="module")
def deep():
    one_off = pr.Rule3(k=2, schedule=lambda path, size: (0, 1))
    return pr.fit([[i] for i in range(3001)], "FG" * 1500 + "F", one_off)


def test_box():
    ax = blank()
    picture = plot.box(box("(0,2) [0,1)", "{0} [1/2,1]"), [[1, "1/2"], [3, 1]], ax=ax)
    assert picture.ax is ax
    assert picture._repr_svg_() is None
    assert marks(ax, "subside edge") == [(0, 0.5), (0, 1)]
    assert marks(ax, "core edge") == [(0, 0), (2, 0)]
    assert marks(ax, "core corner") == [(0, 0.5), (0, 1)]
    assert marks(ax, "none corner") == [(0, 0), (2, 0), (2, 1)]
    assert sorted(marks(ax, "point None")) == [(1, 0.5), (3, 1)]
    assert (title(ax), len(key(ax))) == ("A box (2.06)", 5)


def test_a_point_on_a_threshold_lies_on_its_owners_edge():
    ax = plot.partition(TREE, SIX, LABELS, ax=blank()).ax
    (solid,), (dashed,) = ({x for x, _ in marks(ax, f"{who} edge")} for who in ("core", "none"))
    assert 0.9 < solid < 1 < dashed < 1.1
    assert marks(ax, "point F")[1][0] == pytest.approx(solid)
    assert [round(x) for x, _ in marks(ax, "point G")] == [2, 4, 5]
    assert words(ax) == ["#1 F", "#2 G"]
    fills = {patch.get_label(): patch.get_path().get_extents() for patch in ax.patches}
    assert (fills["_says F"].x1, fills["_says G"].x0) == (solid, dashed)
    assert key(ax)[2:] == ["says F", "says G", "point of F", "point of G"]


def test_a_slice_draws_only_points_over_their_own_box():
    X, y = IRIS
    ax = plot.partition(pr.fit(X, y), X, y, at={"sepal length": 5}, ax=blank()).ax
    # Leaves 4 and 14 need longer sepals, and have 12 points each.
    assert title(ax).split("\n")[1:] == [
        "slice at sepal length = 5",
        "76 of 100 points drawn: those over their own box",
    ]
    assert words(ax) == ["#3 F", "#6 F", "#7 F", "#10 G", "#11 G", "#13 G"]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["4.3", "4.6", "5", "5.5"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("petal length", "petal width")


def test_thin_and_flat_boxes():
    sides = ["[0,1e-9)", "{1e-9}", "(1e-9,1]"]
    parts = pr.Partition([basic(f"{side} [0,1]") for side in sides], basic("[0,1] [0,1]"))
    ax = plot.partition(parts, [[0, 0], [1, 1]], "ab", ax=blank()).ax
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x0 (not to scale)", "x1")
    assert {"1", "2"} <= set(words(ax))
    assert key(ax)[-2:] == ["a", "b"]
    assert plot.partition(parts, to_scale=True, ax=blank()).ax.get_xlabel() == "x0"


def test_refinement():
    tree = pr.fit(*IRIS)
    panels = plot.refinement(tree, ax=blank(2)).panels
    assert [title(ax).split("\n")[0] for ax in panels] == [
        "Round 0 of 3: 1 box",
        "Round 3 of 3: 8 boxes",
    ]
    assert words(plot.refinement(tree, rounds=[1], ax=blank()).ax) == ["#1 F", "#8 G"]
    listed = plot.refinement(TREE.partitions(), ax=blank(2)).panels
    assert [(title(ax), words(ax)) for ax in listed] == [
        ("Round 0", ["0"]),
        ("Round 1", ["0", "1"]),
    ]


def test_tree():
    assert words(plot.tree(TREE, ax=blank()).ax) == [
        *("all", "3 F, 3 G", "#0"),
        *("x0 ≤ 1", "2 F, 0 G", "#1 → F"),
        *("x0 > 1", "1 F, 3 G", "#2 → G"),
    ]
    assert words(plot.tree(TREE, node=2, ax=blank()).ax) == ["x0 > 1", "1 F, 3 G", "#2 → G"]
    slab = pr.fit([(1, 0), (1, 1)], "FG", pr.Rule2(k=2, m=0))
    assert "x0 < 1\nor x0 = 1\nand x1 ≤ 0" in words(plot.tree(slab, ax=blank()).ax)


@pytest.mark.parametrize(
    ("value", "label"),
    [
        (0.1, "x0 ≤ fl(0.1)"),
        ("0." + "3" * 50, "x0 ≤\n0." + "3" * 42 + "\n" + "3" * 8),
        ("0." + "3" * 500, "x0 ≤ a number of 502 characters"),
    ],
    ids=["double", "long", "very long"],
)
def test_thresholds_are_not_rounded(value, label):
    ax = plot.tree(pr.fit([[value], [1]], "FG"), ax=blank()).ax
    assert words(ax)[3] == label
    assert ("nearest to x" in title(ax)) == (value == 0.1)


def test_a_trees_labels_do_not_overlap():
    X = [(i * i % 3 + 0.1, i % 4 // 3) for i in range(16)]
    picture = plot.tree(pr.fit(X, ["WWWWWWWW", "b"] * 8, pr.Rule2(k=4, m=1)))
    extents = [text.get_window_extent() for text in picture.ax.texts]
    assert len(extents) > 20
    assert [x.count_overlaps(extents) for x in extents] == [1] * len(extents)
    assert max(x.x1 for x in extents) < picture.figure.bbox.x1


def test_a_deep_tree_is_cut_short_or_refused(deep):
    ax = plot.tree(deep, ax=blank()).ax
    assert (title(ax)[-9:], words(ax)[-1]) == ("cut short", "#12 … 2,995 leaves")
    assert title(plot.partition(deep, ax=blank()).ax) == "Round 20 of 3,000: 21 boxes, cut short"
    assert plot.norms(deep, ax=blank()).ax.get_xlabel() == "round (the first 30 of 3,000)"
    assert words(plot.tree(deep, depth=20, ax=blank()).ax)[-1] == "#40 … 2,981 leaves"
    with refused("which here is depth 20", "past-limit"):
        plot.tree(deep, depth=21)
    with refused("there are 1,001 boxes", "past-limit"):
        plot.partition(deep, depth=1000)


def test_a_bushy_tree_is_cut_short_or_refused():
    tree = pr.fit([[i] for i in range(256)], "FG" * 128, pr.Rule3(k=2))
    assert sum(text.endswith("… 8 leaves") for text in words(plot.tree(tree, ax=blank()).ax)) == 32
    assert title(plot.partition(tree, ax=blank()).ax) == "Round 6 of 8: 64 boxes, cut short"
    with refused("which here is depth 7", "past-limit"):
        plot.tree(tree, depth=8)


def test_distributions():
    ax = plot.distributions(TREE, SIX, LABELS, ax=blank()).ax
    f, g, peaks = ax.lines
    assert [round(3 * y) for y in f.get_ydata()] == [0, 1, 2, 2, 3, 3, 3, 3]
    assert [round(3 * y) for y in g.get_ydata()] == [0, 0, 0, 1, 1, 2, 3, 3]
    ends = [(x, round(3 * y)) for x, y in peaks.get_xydata() if not math.isnan(x)]
    assert ends == [(1.5, 2), (1.5, 0), (3.5, 3), (3.5, 1)]
    assert title(ax) == "Node #0: the greatest distance is 2/3, at 2 tied cuts"
    assert key(plot.distributions(TREE, SIX, LABELS, node=2, ax=blank()).ax)[:2] == [
        "F (1)",
        "G (3)",
    ]


def test_distributions_name_the_other_axes():
    X, y = [(0, 0, 0, 5), (1, 1, 1, 5), (0, 2, 2, 5), (2, 3, 3, 5)], "FFGG"
    tree = pr.fit(X, y)
    ax = plot.distributions(tree, X, y, ax=blank()).ax
    assert (ax.get_xlabel(), title(ax).split("\n")[1]) == ("x1", "It is tied on x2")
    ax = plot.distributions(tree, X, y, axis="x0", ax=blank()).ax
    assert title(ax).endswith("is 1/2, at one cut\nIt is 1 on x1, x2")
    with refused("all have one value on axis 3"):
        plot.distributions(tree, X, y, axis=3)


def test_norms():
    tree = pr.fit([(i, i) for i in range(8)], "FG" * 4, pr.Rule3(k=2, p="3/4"))
    first, second = plot.norms(tree, ax=blank(2)).panels
    bounds, norms = (list(line.get_ydata()) for line in first.lines)
    assert (norms[:3], bounds) == ([1, 1 / 2, 1 / 2], [1, 3 / 4, 3 / 4, 9 / 16])
    assert norms[3] == float(tree.norms[0])
    assert list(second.lines[0].get_ydata()) == [1, 1, 3 / 4, 3 / 4]
    assert title(plot.norms(tree, axes=[1], ax=blank()).ax) == "x1"


@pytest.mark.parametrize(
    ("against", "values", "given", "heading"),
    [
        ("distance", [2, 0], {"p": 2, "n1": 10, "n2": 10}, "p = 2, N₁ = N₂ = 10"),
        ("p", [1, 2], {"n1": 10, "n2": 10, "distance": 2}, "N₁ = N₂ = 10, Δ = 2"),
        ("n", [1, 10], {"setting": john.Setting(2, 3, 4, distance=2)}, "p = 2, Δ = 2"),
    ],
)
def test_john_bounds(against, values, given, heading):
    ax, gaps = plot.john_bounds(against=against, values=values, ax=blank(2), **given).panels
    expected = [0.171118032374, 0.5, 0.170958437496, 0.164559590733, -0.0143723212629]
    assert [line.get_ydata()[1] for line in ax.lines[:5]] == pytest.approx(expected)
    shortfalls = [expected[0] - bound for bound in expected[2:]]
    assert [line.get_ydata()[1] for line in gaps.lines] == pytest.approx(shortfalls)
    assert math.isnan(gaps.lines[0].get_ydata()[0]) == (against != "n")
    assert title(ax) == f"John's error at {heading}"
    assert ax.get_ylim()[0] == 0


@pytest.mark.parametrize(
    ("p", "n1", "n2", "distance", "error"), [(3, 5, 20, 1, 0.347512), (10, 8, 12, 3, 0.0902736)]
)
def test_the_angles_areas(p, n1, n2, distance, error):
    ax = plot.angle(p=p, n1=n1, n2=n2, distance=distance, ax=blank()).ax

    def area(points):
        pairs = pairwise(points)
        return abs(sum((b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in pairs))

    assert area(ax.lines[0].get_xydata()) == pytest.approx(1, rel=1e-3)
    assert area(ax.collections[0].get_paths()[0].vertices) == pytest.approx(error, rel=1e-3)
    assert key(ax)[1].endswith(f"P ≈ {error:.4g}")


def test_two_papers():
    F, G = pr.Normal([0, 1], [4, 1]), pr.Normal([4, 1], [4, 1])
    ax = plot.two_papers(F, G, pr.Rule4(), sizes=[20, 4], repeats=2, seed=3, ax=blank()).ax
    each, mean, johns, bayes = (list(line.get_ydata()) for line in ax.lines)
    risks = pr.learning_curve(pr.Rule4(), F, G, [20], repeats=2, seed=3)[0].risks
    assert each[2:] == list(map(float, risks))
    assert mean[1] == pytest.approx(sum(each[2:]) / 2)
    assert (johns[1], bayes[0]) == pytest.approx((0.171118032374, 0.158655253931))
    assert title(ax).endswith("p = 2, Δ = 2")


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_the_same_bytes_and_no_global_change(suffix, start, tmp_path):
    before = dict(dict.items(matplotlib.rcParams))  # Reading it plainly would choose a backend.
    picture, path = plot.partition(TREE, SIX, LABELS), tmp_path / f"a.{suffix}"
    picture.save(path)
    content = path.read_bytes()
    assert content.startswith(start)
    assert b"Date" not in content
    assert content == picture.render(suffix.lower())
    assert content == plot.partition(TREE, SIX, LABELS).render(suffix.lower())
    assert dict(dict.items(matplotlib.rcParams)) == before


def test_renumbered_ids_still_match():
    svg = plot.box(basic("[0,1) [0,1)"))._repr_svg_()
    elements = list(ElementTree.fromstring(svg).iter())
    ids = [x.get("id") for x in elements if x.get("id")]
    links = {
        v.removeprefix("url(").strip("#)")
        for x in elements
        for k, v in x.items()
        if k.endswith(("href", "clip-path"))
    }
    assert len(ids) == len(set(ids))
    assert {"p", "m"} <= {link[0] for link in links}
    assert links <= set(ids)


def test_names_stay_text():
    name, labels = r"$\oops$ <b>", ["$x$", '_id="p0123456789"']
    X, y = Columns(read_columns(SIX).columns, (name,)), [labels[x == "G"] for x in LABELS]
    tree = pr.fit(X, y, pr.Friedman(k=5))
    with standard_style():
        labelled = [plot.tree(tree), plot.partition(tree, X, y), plot.distributions(tree, X, y)]
        labelled.append(plot.box(basic("[0,1]"), X, y))
        for picture, words in [
            *((x, [name, *labels]) for x in labelled),
            (plot.norms(tree), [name]),
        ]:
            text = " ".join(ElementTree.fromstring(picture.render("svg")).itertext())
            assert [word for word in words if word not in text] == []


def test_a_failed_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.svg"
    path.write_text("old")
    picture = plot.box(basic("[0,1]"), ax=blank())
    picture.ax.set_title(r"$\oops$")
    with pytest.raises(ValueError, match="oops"):
        picture.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_bad_requests():
    normal, cube = pr.Normal([0]), pr.BasicBox.unit_cube(3)
    for draw, message in [
        (lambda: plot.tree(cube), "must come from fit or import_tree"),
        (lambda: plot.partition(cube), "neither a tree"),
        (lambda: plot.refinement([cube]), "neither a tree"),
        (lambda: plot.refinement(TREE, rounds=[0] * 13), "1 to 12 rounds"),
        (lambda: plot.refinement(TREE, rounds=[2]), "at most 1"),
        (lambda: plot.norms(TREE, axes=[]), "1 to 12 axes"),
        (lambda: plot.tree(TREE, ax="left"), "must be matplotlib's Axes"),
        (lambda: plot.tree(TREE, ax=blank(2)), "ax gives 2"),
        (lambda: plot.box(cube, at={2: 5}), "slice at x2 = 5 misses every box"),
        (lambda: plot.box(cube, SIX), "X has 1 columns"),
        (lambda: plot.box(cube, y="FG"), "need their rows"),
        (lambda: plot.partition(TREE, [[0]] * 20_001), "at most 20,000"),
        (lambda: plot.distributions(TREE, SIX, LABELS, node=1), "needs both classes"),
        (lambda: plot.distributions(TREE, SIX, "FFFFGG"), "not the sample"),
        (lambda: plot.john_bounds(against="rho"), "against is 'rho'"),
        (lambda: plot.john_bounds(values=range(501)), "2 to 500 values"),
        (lambda: plot.angle(p=1, n1=1, n2=1, distance=1), "only for p ≥ 2"),
        (lambda: plot.two_papers(normal, pr.Normal([0], [2])), "same variances"),
        (lambda: plot.two_papers(normal, normal, "1"), "must be a rule"),
        (lambda: plot.two_papers(normal, normal, sizes=[10**6 + 1]), "5,000,000"),
        (lambda: plot.box(cube, ax=blank()).save("a.gif"), ".svg, .png or .pdf"),
        (lambda: plot.box(cube, ax=blank()).render("gif"), "svg, png or pdf"),
    ]:
        with refused(message):
            draw()


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for draw in plot.tree, plot.partition, plot.norms:
        with refused('pip install ".[plot]"', "missing-extra", pr.MissingExtraError):
            draw(TREE)


def test_matplotlib_is_imported_late_and_pyplot_never():
    script = (
        "import sys, partition_ref as pr; from partition_ref.teaching import pictures;"
        "assert 'matplotlib' not in sys.modules; pictures.box(pr.BasicBox.unit_cube(2));"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


def written(picture):
    """Every text that is drawn, with its extent."""
    texts = [*picture.figure.texts]
    for ax in picture.panels:
        texts += [x for x in ax.get_children() if isinstance(x, Text)]
        for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
            low, high = axis.get_view_interval()
            ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
            texts += [axis.label, *(label for place, label in ticks if low <= place <= high)]
    for legend in picture.figure.findobj(matplotlib.legend.Legend):
        texts += legend.get_texts()
    return [(x, Text.get_window_extent(x)) for x in texts if x.get_text()]


def on_a_plain_figure():
    return plot.partition(pr.fit(*IRIS), *IRIS, ax=Figure(figsize=(10, 7.5)).subplots())


SLAB = [(i * i % 3 + 0.1, i % 4 // 3) for i in range(16)], "ab" * 8
NORMALS = pr.Normal([0]), pr.Normal([2])
SLIDES = {
    "refinement": lambda: plot.refinement(pr.fit(*IRIS), *IRIS),
    "flat boxes": lambda: plot.partition(pr.fit(*SLAB, pr.Rule2(k=4, m=1)), *SLAB),
    "tree": lambda: plot.tree(pr.fit(*IRIS), depth=2),
    "distributions": lambda: plot.distributions(pr.fit(*IRIS), *IRIS),
    "bounds": lambda: plot.john_bounds(p=4, n=5, values=[0, 1, 5]),
    "crowded ticks": lambda: plot.two_papers(*NORMALS, sizes=[4, 20, 21, 22], repeats=1),
    "own axes": on_a_plain_figure,
}


@pytest.mark.parametrize("name", SLIDES)
def test_a_dark_slide_can_be_read(name):
    with standard_style("dark_background", 20):
        picture = SLIDES[name]()
    # As in a notebook, it is shown after the style has ended.
    image = imread(io.BytesIO(picture.render("png")))
    assert tuple(image[0, 0]) == (0, 0, 0, 1)
    picture.figure.draw_without_rendering()
    texts, page = written(picture), picture.figure.bbox.padded(1)
    assert min(text.get_fontsize() for text, _ in texts) >= 16
    assert min(min(matplotlib.colors.to_rgb(text.get_color())) for text, _ in texts) > 0.7
    assert [x for x, box in texts if page.count_contains(box.get_points()) < 2] == []
    assert [(x, y) for (x, a), (y, b) in combinations(texts, 2) if a.overlaps(b)] == []
    for ax in picture.panels:
        if dots := marks(ax, "point F") + marks(ax, "point G"):
            pixels = ax.transData.transform(dots)
            assert ax.texts
            assert [x for x in ax.texts if Text.get_window_extent(x).count_contains(pixels)] == []


def test_every_flat_box_is_named():
    ax = plot.partition(pr.fit(*SLAB, pr.Rule2(k=4, m=1)), *SLAB).ax
    assert len(words(ax)) == 9


def test_colours_are_the_styles():
    look = {"axes.prop_cycle": "cycler(color=['#ff0000', '#00ff00'])", "axes.facecolor": "none"}
    with matplotlib.rc_context(look | {"figure.facecolor": "none", "text.color": "white"}):
        f, g, peaks = plot.distributions(TREE, SIX, LABELS, ax=blank()).ax.lines
        area = plot.box(basic("[0,1] [0,1]"), ax=blank()).ax.patches[0]
    assert [line.get_color() for line in (f, g, peaks)] == ["#ff0000", "#00ff00", "#ffffff"]
    assert max(area.get_facecolor()[:3]) < 0.2


def test_the_committed_pictures_are_the_scripts(tmp_path):
    """Their words and numbers are compared, since their layout depends on matplotlib's version."""

    def labels(path):
        texts = (" ".join(x.split()) for x in ElementTree.parse(path).getroot().itertext())
        return {word for text in texts if sum(map(str.isalpha, text)) > 1 for word in text.split()}

    runpy.run_path(str(DOCS / "make.py"))["main"](tmp_path)
    made = sorted(tmp_path.iterdir())
    assert [x.name for x in made] == sorted(x.name for x in DOCS.glob("*.svg"))
    for path in made:
        assert labels(path) == labels(DOCS / path.name), path.name
        assert path.stat().st_size < 100_000
