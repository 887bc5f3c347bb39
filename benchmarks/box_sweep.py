"""`Box.intersect` and `quantile_cut` against brute force on small grids. About 15 minutes.

python -m benchmarks.box_sweep [sets] [intersections] [cuts]
"""

import sys
from itertools import combinations
from random import Random

from tests.gordon_olshen.boxes.brute_force import (
    Grid,
    check_cuts,
    check_intersections,
    check_sets,
    cores,
)


def selections(items, sizes):
    return (chosen for size in sizes for chosen in combinations(items, size))


def boxes(grid, most):
    """Every box that spans the grid and has at most so many subsides."""
    for chosen in selections(grid.subsides(grid.frame), range(most + 1)):
        faces = [face for _, own in chosen for face in own]
        if len(faces) == len(set(faces)):
            yield from ([core, *(piece for piece, _ in chosen)] for core in cores(grid.frame))


def sets():
    for name, grid in [
        ("3 × 3", Grid(3, 3)),
        ("4 × 3, two ends infinite", Grid(4, 3, infinite=[(0, 0), (1, 2)])),
        ("3 × 1 × 2", Grid(3, 1, 2)),
        ("2 × 2 × 2, two ends infinite", Grid(2, 2, 2, infinite=[(0, 0), (1, 1)])),
    ]:
        rim, listed = grid.rim()[1], grid.all_boxes()
        rims = selections(rim, range(len(rim) + 1))
        yield f"every set on {name}", check_sets(grid, rims, listed.__contains__)
    cube = Grid(2, 2, 2)
    rims = selections(cube.rim()[1], [0, 1, 2, 3, 4, 24, 25, 26])
    yield "2 × 2 × 2 with up to 4 rim cells, or without 2", check_sets(cube, rims, cube.is_box)


def intersections():
    square, cube, random = Grid(3, 3), Grid(3, 3, 3), Random(0)
    yield "every box on 3 × 3 with up to 2 subsides", check_intersections(square, boxes(square, 2))
    brick = Grid(3, 3, 2)
    yield "every box on 3 × 3 × 2 with up to 1", check_intersections(brick, boxes(brick, 1))
    for name, grid in [
        ("4 × 4", Grid(4, 4)),
        ("3 × 3 × 3", cube),
        ("3 × 3 × 3, two ends infinite", Grid(3, 3, 3, infinite=[(0, 0), (1, 2)])),
    ]:
        drawn = (grid.random_box(random, random.randint(2, 12)) for _ in range(3000))
        yield f"3,000 random boxes on {name}", check_intersections(grid, drawn)


def cuts():
    for name, grid, step, trials in [
        ("5 × 5", Grid(5, 5), 2, 3000),
        ("4 × 4", Grid(4, 4), 1, 3000),
        ("5 × 5, two ends infinite", Grid(5, 5, infinite=[(0, 0), (1, 4)]), 2, 3000),
        ("3 × 2 × 2", Grid(3, 2, 2), 1, 3000),
        ("3 × 3 × 2", Grid(3, 3, 2), 1, 300),
    ]:
        yield f"{trials:,} random cuts on {name}", check_cuts(grid, Random(0), trials, step)


if __name__ == "__main__":
    for sweep in (sets, intersections, cuts):
        if sweep.__name__ in sys.argv[1:] or not sys.argv[1:]:
            for title, counts in sweep():
                print(f"{title}: {dict(sorted(counts.items()))}", flush=True)
