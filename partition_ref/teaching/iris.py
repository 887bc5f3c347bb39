"""The bundled sample: Edgar Anderson's iris measurements, in centimetres.

They are from R. A. Fisher, "The use of multiple measurements in taxonomic problems", Annals of
Eugenics 7 (1936), the paper that John builds on.
"""

import csv
from importlib.resources import files

from partition_ref.data.columns import Columns, read_columns


def iris() -> tuple[Columns, list[str]]:
    """Anderson's 50 versicolor and 50 virginica irises (Fisher, 1936), as exact X and y.

    >>> from partition_ref import iris
    >>> X, y = iris()
    >>> len(X), X.names[2], y[0]
    (100, 'petal length', 'versicolor')
    """
    text = files("partition_ref.teaching").joinpath("iris.csv").read_text(encoding="utf-8")
    header, *flowers = (row for row in csv.reader(text.splitlines()) if row[-1] != "setosa")
    measurements = read_columns([row[:-1] for row in flowers]).columns
    return Columns(measurements, tuple(header[:-1])), [row[-1] for row in flowers]
