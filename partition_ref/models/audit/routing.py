"""Checks that the audit sends each row to the same leaf as the library's own `apply`."""

from collections.abc import Sequence
from typing import Any

from partition_ref.data.columns import Columns
from partition_ref.models.imported import cannot_judge
from partition_ref.models.programs import library_call, library_version


class LibraryRouting:
    """The leaf to which a fitted scikit-learn tree sends each row of its sample."""

    def __init__(self, estimator: Any, columns: Columns) -> None:
        import numpy

        self.library = library_version("sklearn")
        with (
            library_call(f"the tree raises an error in {self.library}"),
            numpy.errstate(all="ignore"),
        ):
            # None becomes NaN. An exact value is rounded to a double first, as in the library.
            doubles = [numpy.array(column.values, float) for column in columns.columns]
            rows = numpy.stack(doubles, axis=1).astype("float32")
            self.leaves: list[int] = estimator.apply(rows, check_input=False).tolist()

    def check(self, leaf: int, rows: Sequence[int]) -> None:
        """Refuse the tree unless the library sends these rows to this leaf too."""
        for row in rows:
            if self.leaves[row] != leaf:
                raise cannot_judge(
                    [
                        f"this tree: as we read it, row {row} (from 0) reaches node {leaf}, but "
                        f"the apply of {self.library} gives node {self.leaves[row]}"
                    ]
                )
