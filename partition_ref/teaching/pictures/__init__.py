"""Pictures, by matplotlib, which is imported only when one is drawn.

Each function draws on a new figure, or on the `ax` that it is given, and returns a `Picture`.
`picture.save("name.svg")` writes SVG, PNG or PDF, and a notebook shows it.

The colours and font sizes are those of matplotlib's active style. For a dark slide, draw within
`matplotlib.style.context(["dark_background", {"font.size": 20}])`. A box's name is left out if
it cannot be written without covering a point.
"""

# Start with `canvas`, which makes and saves every figure; `style`, `palette` and `lettering` are
# shared too. A picture of boxes goes from `partitions` through `scene` (what is shown), `view`
# (the plane) and `boundary` (exact outlines) to `panels`, `plane`, `scale` and `names`, which draw.
from partition_ref.teaching.pictures.canvas import Picture
from partition_ref.teaching.pictures.comparison import two_papers
from partition_ref.teaching.pictures.distances import distributions
from partition_ref.teaching.pictures.john import angle, john_bounds
from partition_ref.teaching.pictures.laws import law
from partition_ref.teaching.pictures.lda import lda_by_features, lda_by_size
from partition_ref.teaching.pictures.partitions import box, partition, refinement
from partition_ref.teaching.pictures.rounds import norms
from partition_ref.teaching.pictures.trees import tree

__all__ = [
    "Picture",
    "angle",
    "box",
    "distributions",
    "john_bounds",
    "law",
    "lda_by_features",
    "lda_by_size",
    "norms",
    "partition",
    "refinement",
    "tree",
    "two_papers",
]
