from random import Random

import pytest

import partition_ref as pr
from partition_ref.gordon_olshen.boxes import search
from partition_ref.gordon_olshen.boxes.search import BoxSearch
from tests.gordon_olshen.boxes.brute_force import Grid, check_intersections, check_sets
from tests.helpers import basic, box, refused

RAILED = box("(0,2) (0,2)", "[0,1] {0}", "[0,1] {2}")


def test_pieces_that_break_the_rules_may_still_make_a_box():
    assert RAILED.intersect(0, ">=", 1) == box("[1,2) (0,2)", "{1} [0,2]")
    flagged = box("[0,2) (0,2) (0,2)", "{0} [0,1) (0,1)")
    assert flagged.intersect(0, "=", 0) == box("{0} (0,2) (0,2)", "{0} {0} (0,1)")


def test_legal_pieces_are_kept_as_they_are():
    patched = box("(0,2) (0,2)", "(0,2) {0}")
    assert patched.intersect(0, "<", 1) == box("(0,1) (0,2)", "(0,1) {0}")


def test_the_set_in_the_errata_is_no_box_in_any_writing():
    below = ["(0,inf) (-inf,inf) (-inf,0)", "{0} (0,inf) (-inf,0)"]
    plane = ["(0,inf) (-inf,1] {0}", "{0} (0,1] {0}"]
    assert BoxSearch().exactly([*map(basic, below + plane)]) is None
    assert BoxSearch().exactly([*map(basic, below + plane[:1])]) is not None


def test_the_two_brute_forces_agree():
    grid = Grid(3, 2)
    inside, rim = grid.rim()
    masks = [grid.mask(inside)]
    for cell in rim:
        masks += [mask | grid.bits[cell] for mask in masks]
    assert set(filter(grid.is_box, masks)) == grid.all_boxes() != set(masks)


@pytest.mark.parametrize(
    "grid",
    [Grid(2, 2), Grid(2, 1, 2), Grid(3, 3, infinite=[(0, 0), (1, 2)])],
    ids=["square", "flat", "infinite"],
)
def test_every_set_on_a_grid(grid):
    rims = [[]]
    for cell in grid.rim()[1]:
        rims += [[*cells, cell] for cells in rims]
    counts = check_sets(grid, rims, grid.all_boxes().__contains__)
    assert counts["box"] == len(grid.all_boxes())


@pytest.mark.parametrize(
    "grid",
    [Grid(4, 4), Grid(3, 3, 3), Grid(3, 3, 2, infinite=[(1, 0)])],
    ids=["square", "cube", "infinite"],
)
def test_intersect_refuses_just_the_sets_that_are_no_boxes(grid):
    random = Random(0)
    counts = check_intersections(grid, [grid.random_box(random, 8) for _ in range(60)])
    assert min(counts["box"], counts["no box"]) > 10


def test_a_search_that_is_cut_short_claims_nothing(monkeypatch):
    monkeypatch.setattr(search, "_MOST_BOX_SEARCH_STEPS", 10)
    with refused("did not settle", kind=pr.WorkLimitError):
        RAILED.intersect(0, ">=", 1)
