"""A port of Sections 2 and 3 from docs/porting.md, which shares no code with the package.

`Port(fault)` has one of the misreadings in `FAULTS`, and `Port()` has none. A piece is an (a, b, r)
for each axis, and a box is a list of pieces with the core first. Sets are compared cell by cell, so
it suits only small cases.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product
from math import inf, prod
from struct import pack, unpack

READING = "cores_only one_subside closed_subsides subsides_with_the_cores_r whole_faces r_swapped"
READING += " r_ignored coordinates_in_singles"
SUBSIDE = """no_i i_on_flat_axes i_lower_faces i_upper_faces i_touching i_one_face no_ii
    ii_lower_ends ii_upper_ends ii_as_sets no_iii iii_some_axis iii_every_vertex iii_a_or_b_equal
    iii_own_a_or_b iii_bases_a_or_b iii_held_vertex iii_finite_vertex outside_the_base"""
WIDTH = """closed_widths open_widths lower_widths widths_by_r local_widths lengths widths_on_axis_0
    widths_by_subtraction"""
WEIGHING = "pieces_added atoms_overwritten atoms_alike masses_in_singles faint_masses_dropped"
BALANCE = "e_of_all_mass e_one_daughter e_rounded_product e_rounded_share e_tolerance"
FAULTS = {
    "membership": f"{READING} any_axis last_axis_skipped flat_sides_skipped in_just_one_piece",
    "vertices": "a_and_b repeated neighbours_of_a held_vertices finite_vertices subsides_too",
    "dimension": "all_axes flat_axes finite_axes open_or_closed least_piece coordinates_in_singles"
    " empty_is_0",
    "subside": f"{SUBSIDE} coordinates_in_singles",
    "box": f"""{SUBSIDE} faces_shared one_for_an_axis lower_faces_shared upper_faces_shared
        first_face_only flat_axes_are_faces neighbours_only disjoint_may_share repeats_count
        subsides_disjoint empty_core empty_subside half_open_point errors_reversed""",
    "closure": "unchanged upper_ends_only finite_sides_only flat_is_empty empty_is_closed"
    " subsides_kept",
    "intersection": f"{READING} core_with_core firsts_subsides_only firsts_r either_closed"
    " touching_is_apart empties_kept",
    "partition": f"""{READING} overlap_of_cores overlap_with_a_core overlap_of_own_pieces
        neighbours_only cover_by_cores outside_by_cores outside_the_closure no_outside
        domains_core flat_boxes_dropped interiors_only gaps_at_corners gaps_in_interiors
        infinity_is_a_point errors_reversed""",
    "refinement": """cores_only closed_subsides one_subside r_ignored coordinates_in_singles swapped
        strictly_finer by_count within_closures cores_within within_one_piece pieces_apart
        by_one_point first_box_only flat_boxes_dropped interiors_only""",
    "mass": f"""{READING} {WEIGHING} flat_is_weightless by_complement negative_masses any_total
        total_tolerance total_at_most_1 zero_masses_refused""",
    "cut_cases": f"""{READING} {WEIGHING} {WIDTH} {BALANCE} no_union union_by_mass union_of_cores
        daughters_within daughters_cover no_disjoint disjoint_by_mass disjoint_cores no_b no_c no_d
        d_on_every_axis first_is_compared daughters_are_compared e_strict weightless_refused
        first_is_heavier second_is_heavier strict_masses strict_widths wider_is_heavier
        product_underflows masses_in_doubles no_3_04 only_3_03 shapeless_3_04 identity_only
        no_identity identical_pieces any_overlap flat_on_any_axis never_flat flat_needs_shape
        flat_needs_no_union masses_within_tolerance widths_within_tolerance
        infinity_is_a_point""",
    "quantile_cut": f"""{READING} {WEIGHING} {WIDTH} {BALANCE} no_d no_3_04 wider_is_heavier
        strict_widths weightless_refused product_underflows no_identity
        flat_on_any_axis ties_go_left ties_go_right only_at_atoms only_inside unchecked_daughters
        subsides_uncut always_a_cut""",
    "norm": f"{READING} {WEIGHING} {WIDTH} unweighted greatest_width share_of_domain"
    " widths_in_domain",
    "risk": f"""{READING} {WEIGHING} losses_swapped priors_swapped votes_swapped no_priors no_losses
        best_votes costs_add_to_1 by_complement loss_comes_last""",
}
FAULTS = {operation: names.split() for operation, names in FAULTS.items()}
# Only an exact port can show these in `cut_cases`, where a port in floats gets exact sums.
OF_EXACT_PORTS = "widths_by_subtraction faint_masses_dropped product_underflows masses_in_doubles"


class Illegal(Exception):
    """Its argument is the error's code."""


@cache
def number(text):
    return float(text) if "inf" in text else Fraction(text)


def single(x):
    return Fraction(unpack("f", pack("f", x))[0]) if abs(x) < 2**127 else x


def on_side(x, a, b, r):
    return (a < x or (x == a and r & 1)) and (x < b or (x == b and r & 2))


def is_empty(piece):
    return any(a > b or (a == b and (r != 3 or abs(a) == inf)) for a, b, r in piece)


def live(piece):
    return sum(a < b for a, b, _ in piece)


def corners(piece):
    return set(product(*((a, b) for a, b, _ in piece)))


def recoded(piece, code):
    return tuple((a, b, 3 if a == b else code) for a, b, _ in piece)


def written(core, *subsides):
    a, b, r = map(list, zip(*core, strict=True))
    return {"a": a, "b": b, "r": r, "subsides": [written(x) for x in subsides]}


class Port:
    def __init__(self, fault=None):
        self.fault = fault

    def reply(self, operation, given):
        try:
            return {"output": getattr(self, operation)(**self.parsed(given))}
        except Illegal as error:
            return {"error": error.args[0]}

    def read(self, right, **misreadings):
        """The right value, unless this port's fault is one of the keywords."""
        return misreadings.get(self.fault, right)

    def parsed(self, value, key=None):
        if isinstance(value, list):
            return [self.parsed(x, key) for x in value]
        if isinstance(value, dict):
            found = {key: self.parsed(x, key) for key, x in value.items()}
            return self.pieces(**found) if "r" in found else found.get("atoms", found)
        if not isinstance(value, str) or key == "says":
            return value
        is_narrowed = self.fault == ("masses" if key == "mass" else "coordinates") + "_in_singles"
        return single(number(value)) if is_narrowed and key != "p" else number(value)

    def pieces(self, a, b, r, subsides=()):
        """(2.01), (2.06)."""
        r = [self.read(x, r_swapped=[0, 2, 1, 3][x]) for x in r]
        core = tuple(zip(a, b, r, strict=True))

        def subside(piece):
            sides = list(zip(piece, core, strict=True))
            return self.read(
                piece,
                closed_subsides=recoded(piece, 3),
                subsides_with_the_cores_r=tuple(
                    (*s[:2], c[2]) if s[0] < s[1] else s for s, c in sides
                ),
                whole_faces=tuple((*c[:2], s[2]) if s[0] < s[1] else s for s, c in sides),
            )

        box = [core, *(subside(x[0]) for x in subsides)]
        return self.read(
            box, cores_only=box[:1], one_subside=box[:2], r_ignored=[recoded(x, 2) for x in box]
        )

    def cells(self, *boxes):
        """Each box as a set of cells. On an axis, cell 2k is the k-th end, and 2k + 1 is a gap."""
        columns = zip(*(piece for box in boxes for piece in box), strict=True)
        ranks = [sorted({x for side in column for x in side[:2]}) for column in columns]

        def span(ends, a, b, r):
            r = self.read(r & (a > -inf) + 2 * (b < inf), infinity_is_a_point=r)
            return range(2 * ends.index(a) + 1 - r % 2, 2 * ends.index(b) + r // 2)

        def spans(piece):
            return (span(ends, *side) for ends, side in zip(ranks, piece, strict=True))

        return [{x for piece in box for x in product(*spans(piece))} for box in boxes]

    def membership(self, box, point):
        """(2.02)."""

        def holds(piece):
            sides = [
                on_side(x, *side) or (self.fault == "flat_sides_skipped" and side[0] == side[1])
                for x, side in zip(point, piece, strict=True)
            ]
            return self.read(all(sides), any_axis=any(sides), last_axis_skipped=all(sides[:-1]))

        count = sum(map(holds, box))
        return self.read(count > 0, in_just_one_piece=count == 1)

    def vertices(self, box):
        """(2.03), (2.07)."""
        every, (a, b, _) = corners(box[0]), zip(*box[0], strict=True)
        found = self.read(
            every,
            a_and_b={a, b},
            repeated=product(*zip(a, b, strict=True)),
            neighbours_of_a=(x for x in every if x == b or sum(map(lambda u, v: u != v, x, a)) < 2),
            held_vertices=(x for x in every if self.membership(box, x)),
            finite_vertices=(x for x in every if inf not in map(abs, x)),
            subsides_too=every.union(*map(corners, box)),
        )
        return list(found)

    def dimension(self, box):
        """(2.04)."""
        core = box[0]
        return self.read(
            live(core),
            all_axes=len(core),
            flat_axes=len(core) - live(core),
            finite_axes=sum(-inf < a < b < inf for a, b, _ in core),
            open_or_closed=sum(a < b or r != 3 for a, b, r in core),
            least_piece=min(map(live, box)),
            empty_is_0=0 if is_empty(core) else live(core),
        )

    def subside(self, candidate, base):
        """(2.05). The candidate has the ends x and y, where the base has a and b."""
        new, old = candidate[0], base[0]
        ends = [(a, x, y, b) for (x, y, _), (a, b, _) in zip(new, old, strict=True)]
        low, new_low, new_high, high = zip(*ends, strict=True)
        faces, shared = self.faces(new, old), corners(new) & corners(old)
        i = self.read(
            faces,
            no_i=True,
            i_on_flat_axes=any(x == y in (a, b) for a, x, y, b in ends),
            i_lower_faces=any(end == low[axis] for axis, end in faces),
            i_upper_faces=any(end == high[axis] for axis, end in faces),
            i_touching=any(a < b and (x == a or y == b) for a, x, y, b in ends),
            i_one_face=len(faces) == 1,
        )
        lower, upper = all(a <= x for a, x, _, _ in ends), all(y <= b for *_, y, b in ends)
        ii = self.read(lower and upper, no_ii=True, ii_lower_ends=lower, ii_upper_ends=upper)
        if self.fault in ("ii_as_sets", "outside_the_base"):
            own, bases = self.cells([new], [old])
            ii = ii and (own <= bases if self.fault == "ii_as_sets" else not own & bases)
        iii = self.read(
            shared,
            no_iii=True,
            iii_some_axis=any({x, y} & {a, b} for a, x, y, b in ends),
            iii_every_vertex=shared == corners(new),
            iii_a_or_b_equal=new_low == low or new_high == high,
            iii_own_a_or_b=shared & {new_low, new_high},
            iii_bases_a_or_b=shared & {low, high},
            iii_held_vertex=any(self.membership([new], x) for x in shared),
            iii_finite_vertex=any(inf not in map(abs, x) for x in shared),
        )
        return bool(i and ii and iii)

    def faces(self, piece, core):
        sides = enumerate(zip(piece, core, strict=True))
        is_lax = self.fault == "flat_axes_are_faces"
        return [
            (i, x) for i, ((x, y, _), (a, b, _)) in sides if x == y in (a, b) and (a < b or is_lax)
        ]

    def box(self, box):
        """(2.06)."""
        core, *listed = box
        subsides = self.read(list(dict.fromkeys(listed)), repeats_count=listed)

        def used(piece):
            faces = self.faces(piece, core)
            return set(self.read(
                faces,
                faces_shared=[],
                one_for_an_axis=[i for i, _ in faces],
                lower_faces_shared=[(i, x) for i, x in faces if x == core[i][1]],
                upper_faces_shared=[(i, x) for i, x in faces if x == core[i][0]],
                first_face_only=faces[:1],
            ))  # fmt: skip

        def clash(x, y):
            shared, meet = used(x) & used(y), not is_empty(self.overlap(x, y))
            return self.read(
                shared, disjoint_may_share=shared and meet, subsides_disjoint=shared or meet
            )

        lax = [[(a, b, 3 if a == b and r else r) for a, b, r in piece] for piece in box]
        checked = self.read(box, empty_core=listed, empty_subside=[core], half_open_point=lax)
        return self.legal({
            "empty-piece": any(map(is_empty, checked)),
            "not-a-subside": not all(self.subside([x], [core]) for x in subsides),
            "shared-face": any(clash(*two) for two in self.pairs(subsides)),
        })  # fmt: skip

    def pairs(self, members):
        return self.read(combinations(members, 2), neighbours_only=pairwise(members))

    def legal(self, errors):
        if due := [code for code, applies in errors.items() if applies]:
            raise Illegal(self.read(due[0], errors_reversed=due[-1]))
        return True

    def closure(self, box):
        """(2.07)."""
        core, closed = box[0], recoded(box[0], 3)
        if self.read(is_empty(core), empty_is_closed=False, flat_is_empty=live(core) < len(core)):
            return None
        pieces = self.read(
            [closed],
            unchanged=[core],
            upper_ends_only=[[(a, b, r | 2) for a, b, r in core]],
            finite_sides_only=[[(a, b, r if inf in (-a, b) else 3) for a, b, r in core]],
            subsides_kept=[closed, *box[1:]],
        )
        return written(*pieces)

    def overlap(self, first, second):
        def side(one, other):
            a, b = max(one[0], other[0]), min(one[1], other[1])
            closes = self.read(all, either_closed=any)
            lower = closes(r & 1 for end, _, r in (one, other) if end == a)
            upper = closes(r & 2 for _, end, r in (one, other) if end == b)
            r = self.read(lower + 2 * upper, firsts_r=one[2])
            return a, b, 0 if a == b and self.fault == "touching_is_apart" else r

        return tuple(map(side, first, second))

    def intersection(self, first, second):
        like = [(first[0], second[0]), *product(first[1:], second[1:])]
        pairs = self.read(
            product(first, second),
            core_with_core=like,
            firsts_subsides_only=product(first, second[:1]),
        )
        parts = [self.overlap(*two) for two in pairs]
        lax = [x for x in parts if all(a <= b for a, b, _ in x)]
        return [
            written(x) for x in self.read([x for x in parts if not is_empty(x)], empties_kept=lax)
        ]

    def solid(self, boxes, domain):
        """The boxes that a port looks at."""
        solid = [box for box in boxes if live(box[0]) == live(domain[0])]
        opened = [[recoded(box[0], 1)] for box in solid]
        return self.read(boxes, flat_boxes_dropped=solid, interiors_only=opened)

    def partition(self, boxes, domain):
        """(2.08)."""
        boxes, domain = self.solid(boxes, domain), self.solid([domain], domain)[0]
        if self.fault == "overlap_of_own_pieces":
            boxes = [[piece] for box in boxes for piece in box]
        domain, closure = self.read(domain, domains_core=domain[:1]), [recoded(domain[0], 3)]
        whole, closed, *found = self.cells(domain, closure, *boxes, *(box[:1] for box in boxes))
        sets, cores = found[: len(boxes)], found[len(boxes) :]
        union, of_cores = set().union(*sets), set().union(*cores)
        outside = self.read(
            union - whole,
            outside_by_cores=of_cores - whole,
            outside_the_closure=union - closed,
            no_outside=None,
        )
        gaps = self.read(whole - union, cover_by_cores=whole - of_cores)
        shared = (
            self.read(x & y, overlap_of_cores=c & d, overlap_with_a_core=x & d or c & y)
            for (x, c), (y, d) in self.pairs(list(zip(sets, cores, strict=True)))
        )
        corner, inner = (any(all(i % 2 == odd for i in x) for x in gaps) for odd in (0, 1))
        gap = self.read(gaps, gaps_at_corners=corner or inner, gaps_in_interiors=inner)
        return self.legal({"outside-domain": outside, "overlap": any(shared), "gap": gap})

    def refinement(self, boxes, coarser, domain):
        """(2.09)."""
        boxes, coarser = self.read((boxes, coarser), swapped=(coarser, boxes))
        pieces = [[x] for box in boxes for x in box]
        inner = self.read(
            self.solid(boxes, domain),
            cores_within=[x[:1] for x in boxes],
            pieces_apart=pieces,
            within_one_piece=pieces,
            first_box_only=boxes[:1],
        )
        outer = self.read(
            self.solid(coarser, domain),
            flat_boxes_dropped=coarser,
            within_closures=[[recoded(box[0], 3)] for box in coarser],
            within_one_piece=[[x] for box in coarser for x in box],
        )
        sets = self.cells(*inner, *outer)
        parts = [{min(x)} if self.fault == "by_one_point" else x for x in sets[: len(inner)]]
        refines = all(any(x <= y for y in sets[len(inner) :]) for x in parts)
        more = len(boxes) - len(coarser)
        return self.read(refines, strictly_finer=refines and more > 0, by_count=more >= 0)

    def atoms(self, measure):
        atoms = [(tuple(atom["at"]), atom["mass"]) for atom in measure]
        match self.fault:
            case "atoms_overwritten":
                return list(dict(atoms).items())
            case "atoms_alike":
                return [(x, Fraction(1, len(atoms))) for x, _ in atoms]
            case "faint_masses_dropped":
                return [(x, mass) for x, mass in atoms if mass > 1e-15]
        return [(x, float(m)) for x, m in atoms] if self.fault == "masses_in_doubles" else atoms

    def weight(self, box, measure):
        """H(B) (3.01)."""
        parts = self.read([box], pieces_added=[[piece] for piece in box])
        return sum(m for x, m in self.atoms(measure) for part in parts if self.membership(part, x))

    def mass(self, box, measure):
        masses = [atom["mass"] for atom in measure]
        least, excess = min(masses), sum(masses) - 1
        is_signed = self.read(least < 0, negative_masses=False, zero_masses_refused=least <= 0)
        is_off = self.read(
            excess,
            any_total=0,
            masses_in_singles=single(excess + 1) != 1,
            total_tolerance=abs(excess) > 1e-9,
            total_at_most_1=excess > 0,
        )
        self.legal({"not-a-probability": is_signed or is_off})
        H = self.weight(box, measure)
        return self.read(
            H, flat_is_weightless=H * (live(box[0]) == len(box[0])), by_complement=1 - float(1 - H)
        )

    def width(self, box, axis, measure):
        """Hᵢ(b) − Hᵢ(a) (3.06)."""
        axis = self.read(axis, widths_on_axis_0=0)
        a, b, r = box[0][axis]

        def between(a, b, r):
            return sum(m for x, m in self.atoms(measure) if on_side(x[axis], a, b, r))

        match self.fault:
            case "local_widths":
                return self.weight(box, measure)
            case "lengths":
                return min(b, 2**200) - max(a, -(2**200))
            case "widths_by_subtraction":
                return Fraction(float(between(-inf, b, 2)) - float(between(-inf, a, 2)))
        return between(
            a, b, self.read(2, closed_widths=3, open_widths=0, lower_widths=1, widths_by_r=r)
        )

    def cut_cases(self, parent, first, second, axis, p, measure):
        """(3.02)–(3.05)."""
        boxes = parent, first, second
        B1, B2, B3, C1, C2, C3 = self.cells(*boxes, *(box[:1] for box in boxes))
        H1, H2, H3 = (self.weight(box, measure) for box in boxes)
        H23 = self.weight(first + second, measure) if "by_mass" in str(self.fault) else None
        union = self.read(
            B1 == B2 | B3,
            no_union=True,
            union_by_mass=H23 == H1,
            union_of_cores=C1 == C2 | C3,
            daughters_within=B1 >= B2 | B3,
            daughters_cover=B1 <= B2 | B3,
        )
        disjoint = self.read(
            not B2 & B3,
            no_disjoint=True,
            disjoint_by_mass=H23 == H2 + H3,
            disjoint_cores=not C2 & C3,
        )
        compared = self.read(boxes, first_is_compared=boxes[:2], daughters_are_compared=boxes[1:])
        shape = all(
            len({box[0][j][k] for box in compared}) == 1
            for j in range(len(parent[0]))
            for k in self.read([0, 1, 2], no_b=[1, 2], no_c=[0, 2], no_d=[0, 1])
            if j != axis or (k == 2 and self.fault == "d_on_every_axis")
        )
        divide = union and disjoint and shape and self.read(True, weightless_refused=H1 > 0)
        most = max(H2, H3)
        e = self.read(
            most <= p * H1,
            e_strict=most < p * H1,
            e_of_all_mass=most <= p,
            e_one_daughter=p * H1 >= H2,
            e_rounded_product=most <= float(p * H1),
            e_rounded_share=not H1 or float(most / H1) <= p,
            e_tolerance=most <= p * H1 + 1e-12,
        )
        heavier, wider = (
            H2 - H3,
            self.width(first, axis, measure) - self.width(second, axis, measure),
        )
        holds = heavier * wider <= 0
        e_prime = self.read(
            holds,
            first_is_heavier=heavier >= 0 >= wider,
            second_is_heavier=heavier <= 0 <= wider,
            strict_masses=holds and heavier,
            strict_widths=holds and wider,
            wider_is_heavier=heavier * wider >= 0,
            product_underflows=float(heavier * wider) <= 0,
            masses_within_tolerance=holds or abs(heavier) < 1e-12,
            widths_within_tolerance=holds or abs(wider) < 1e-12,
            no_3_04=False,
            only_3_03=holds and not e,
        )
        same = self.read(
            B2 == B3,
            no_identity=False,
            identical_pieces=set(first) == set(second),
            any_overlap=True,
        )
        is_flat = parent[0][axis][0] == parent[0][axis][1]
        flat = self.read(
            is_flat,
            flat_on_any_axis=live(parent[0]) < len(parent[0]),
            never_flat=False,
            flat_needs_shape=is_flat and shape,
        )
        cases = {
            "3.03": divide and e,
            "3.04": self.read(divide, shapeless_3_04=union and disjoint) and e_prime,
            "3.05": flat
            and self.read(union, flat_needs_no_union=True)
            and self.read(disjoint or same, identity_only=same),
        }
        return [case for case, holds in cases.items() if holds]

    def plane_cuts(self, box, axis, measure):
        """The identity, and then each pair of boxes into which a plane cuts the pieces."""
        yield box, box
        a, b, _ = box[0][axis]
        atoms = {x[axis] for x, _ in self.atoms(measure) if a <= x[axis] <= b}
        ends = {end for piece in box for end in piece[axis][:2]}
        marks = sorted((atoms | ends) - {-inf, inf}) or [0]
        beyond = [marks[0] - 1 - abs(marks[0]), marks[-1] + 1 + abs(marks[-1])]
        places = [*marks, *((x + y) / 2 for x, y in pairwise(marks)), *beyond]
        places = self.read(
            places, only_at_atoms=sorted(atoms), only_inside=[t for t in places if a < t < b]
        )
        for t, r in product(places, self.read([2, 0], ties_go_left=[2], ties_go_right=[0])):
            daughters = []
            for side in (-inf, t, r), (t, inf, 1 - r // 2):
                parts = [(*x[:axis], *self.overlap([x[axis]], [side]), *x[axis + 1 :]) for x in box]
                kept = [x for x in parts if not is_empty(x)]
                daughters.append(sorted(dict.fromkeys(kept), key=live, reverse=True))
            if all(daughters) and (
                self.fault == "unchecked_daughters" or all(map(is_box, daughters))
            ):
                yield daughters

    def quantile_cut(self, box, axis, p, measure):
        """The construction after (3.05)."""
        for two in self.plane_cuts(box, axis, measure):
            if self.cut_cases(box, *two, axis, p, measure):
                return [written(*self.read(x, subsides_uncut=x[:1] + box[1:])) for x in two]
        return self.read(None, always_a_cut=[written(*x) for x in two])

    def norm(self, boxes, domain, axis, measure):
        """(3.06)."""
        inside = [atom for atom in measure if self.membership(domain, atom["at"])]
        widths = [self.width(x, axis, self.read(measure, widths_in_domain=inside)) for x in boxes]
        masses = [self.weight(box, measure) for box in boxes]
        total = sum(map(prod, zip(widths, masses, strict=True)))
        return self.read(
            total,
            unweighted=sum(widths),
            greatest_width=max(widths),
            share_of_domain=total / (sum(masses) or 1),
        )

    def risk(self, leaves, f, g, prior_f=Fraction(1, 2), losses=(1, 1)):
        """(2.35)."""
        priors = prior_f, 1 - prior_f
        priors = self.read(priors, priors_swapped=priors[::-1], no_priors=(Fraction(1, 2),) * 2)
        losses = self.read(losses, losses_swapped=losses[::-1], no_losses=(1, 1))
        costs = priors[0] * losses[0], priors[1] * losses[1]
        missed = [0, 0]
        for leaf in leaves:
            masses = self.weight(leaf["box"], f), self.weight(leaf["box"], g)
            says_f, best = leaf["says"] == "F", costs[0] * masses[0] > costs[1] * masses[1]
            loser = self.read(says_f, votes_swapped=not says_f, best_votes=best)
            missed[loser] += masses[loser]
        risk = costs[0] * missed[0] + costs[1] * missed[1]
        return self.read(
            risk,
            costs_add_to_1=risk / sum(costs),
            by_complement=sum(
                c * Fraction(1 - float(1 - m)) for c, m in zip(costs, missed, strict=True)
            ),
            loss_comes_last=float(priors[0] * missed[0]) * losses[0] + costs[1] * missed[1],
        )


def is_box(pieces):
    try:
        return Port().box(pieces)
    except Illegal:
        return False
