"""A progress bar on standard error, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from partition_ref.progress import Progress


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress | None]:
    """A `progress(done, total)` callback, which draws only once the work has taken a second."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", delay=1, leave=False) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report
