"""The colours of matplotlib's active style. Every picture can also be read in greyscale."""

from typing import Any, NamedTuple


class Palette(NamedTuple):
    ink: str
    paper: str
    first: str
    """The first colour of the style's cycle, which F takes. G takes the second."""
    second: str
    third: str

    @property
    def grey(self) -> str:
        return mixed(self.ink, self.paper, 0.38)

    def tint(self, colour: str, strength: float) -> str:
        return mixed(self.paper, colour, strength)

    def fill(self, vote: str | None) -> str:
        """The fill of a region that votes F, G or neither. G's is stronger, for greyscale."""
        colour, strength = {"F": (self.first, 0.19), "G": (self.second, 0.36)}.get(
            vote or "", (self.ink, 0.11)
        )
        return self.tint(colour, strength)

    def point(self, vote: str | None) -> str:
        """The colour of a class's points, mixed with the text colour to show on either fill."""
        return mixed(self.second if vote == "G" else self.first, self.ink, 0.3)


def palette() -> Palette:
    from matplotlib import rcParams
    from matplotlib.colors import to_hex, to_rgb, to_rgba

    ink = rcParams["text.color"]
    # A style may have a transparent background. The inverse of the text colour is then assumed.
    papers: list[Any] = [rcParams["axes.facecolor"], rcParams["figure.facecolor"]]
    paper: Any = next((x for x in papers if to_rgba(x)[3]), [1 - x for x in to_rgb(ink)])
    return Palette(*map(to_hex, [ink, paper, "C0", "C1", "C2"]))


def mixed(one: str, other: str, share: float) -> str:
    """One colour, with this share of the other in it."""
    from matplotlib.colors import to_hex, to_rgb

    red, green, blue = (
        a + (b - a) * share for a, b in zip(to_rgb(one), to_rgb(other), strict=True)
    )
    return to_hex((red, green, blue))
