"""Numbers, boxes and branches as phrases. Only a `Real` is ever rounded, and it is marked ≈."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from partition_ref.exact.numbers import End, Infinity, fraction_text, integer, number_text
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Rounding, decimal_text
from partition_ref.gordon_olshen.boxes.basic_box import Region
from partition_ref.gordon_olshen.boxes.interval import Interval
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.trees.split import Split
from partition_ref.limits import MAX_DIGITS
from partition_ref.teaching.explanations.document import Math, Phrase, UserText

_MOST_LISTED = 12

_RELATIONS = {"<": r"\lt", "<=": r"\le", "=": "=", ">=": r"\ge", ">": r"\gt"}


def number(value: End | int) -> Math:
    """A coordinate, with all its digits."""
    return _exact(number_text(value))


def ratio(value: End | int) -> Math:
    """A mass or a score, in lowest terms."""
    return _exact(fraction_text(value))


def rounded(value: Real, digits: int, rounding: Rounding = "nearest") -> Math:
    """A Real written exactly if it is a short rational, and otherwise to `digits` proved digits."""
    digits = integer(digits, "digits", least=1, most=MAX_DIGITS)
    if value.exact is not None and len(fraction_text(value.exact)) <= digits:
        return ratio(value.exact)
    text = decimal_text(value.decimal(digits, rounding=rounding))
    mantissa, _, exponent = text.partition("e")
    power = rf"\times 10^{{{int(exponent)}}}" if exponent else ""
    return Math(f"≈{text}", rf"\approx {mantissa}{power}")


def vector(coordinates: Sequence[End | int]) -> Phrase:
    return "(", listed([number(x) for x in coordinates]), ")"


def interval(side: Interval) -> Math:
    a, b = (number(edge.value).latex for edge in side)
    text = str(side)
    return Math(text, rf"\lbrace {a} \rbrace" if text[0] == "{" else f"{text[0]}{a}, {b}{text[-1]}")


def region(box: Region) -> Phrase:
    """A box as the union of its pieces, each a product of intervals."""
    products = [listed([interval(piece.side(i)) for i in box.axes], " × ") for piece in box.pieces]
    return listed(products, " ∪ ")


def coordinate(tree: Tree, axis: int, value: End) -> Math | UserText:
    """A value on one of a tree's axes. A rank is written as its category."""
    names = tree.categories(axis)
    return (
        UserText(names[int(value)]) if names and not isinstance(value, Infinity) else number(value)
    )


def relation(name: str, symbol: str, value: Math | UserText) -> Phrase:
    if isinstance(value, UserText):
        return UserText(name), " ", Math(symbol, _RELATIONS[symbol]), " ", value
    return (
        UserText(name),
        " ",
        Math(f"{symbol} {value.text}", f"{_RELATIONS[symbol]} {value.latex}"),
    )


def condition(tree: Tree, axis: int, symbol: str, threshold: End) -> Phrase:
    return relation(tree.axis_names[axis], symbol, coordinate(tree, axis, threshold))


def branch(split: Split, part: int, tree: Tree) -> Phrase:
    """The conditions under which a point falls in one region of a split."""
    terms = (
        listed([condition(tree, axis, symbol, t) for (axis, t), symbol in term], " and ")
        for term in split.conditions(part)
    )
    return listed(terms, ", or ")


def named_region(box: Region, tree: Tree) -> Phrase:
    """A tree's box, described only on the axes where it has a finite end."""
    pieces: list[Phrase] = []
    for piece in box.pieces:
        ends = zip(box.axes, piece.a, piece.b, strict=True)
        bounded = [
            i for i, a, b in ends if not isinstance(a, Infinity) or not isinstance(b, Infinity)
        ]
        sides = [_side(tree, i, piece.side(i)) for i in bounded]
        pieces.append(listed(sides, " and ") if sides else "all of space")
    return listed(pieces, "; or ")


def listed(phrases: Iterable[Phrase], separator: str = ", ") -> Phrase:
    """Phrases with a separator between, cut short if they are many."""
    members = list(phrases)
    if len(members) > _MOST_LISTED:
        members[_MOST_LISTED:] = [f"… ({len(members) - _MOST_LISTED:,} more)"]
    return tuple(part for member in members for part in (separator, member))[1:]


def clauses(labels: Iterable[str]) -> str:
    return " and ".join(f"({label})" for label in sorted(labels))


def _side(tree: Tree, axis: int, side: Interval) -> Phrase:
    name, categories = UserText(tree.axis_names[axis]), tree.categories(axis)
    held = (UserText(label) for rank, label in enumerate(categories) if side.holds(Fraction(rank)))
    return name, " in ", ("{", listed(held), "}") if categories else interval(side)


def _exact(text: str) -> Math:
    numerator, _, denominator = text.lstrip("-").partition("/")
    size = rf"\frac{{{numerator}}}{{{denominator}}}" if denominator else numerator
    return Math(text, "-" * text.startswith("-") + size.replace("inf", r"\infty"))
