"""A progress bar on standard error."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from partition_ref.exact.planning import Progress

_TICK_SECONDS = 0.5


@contextmanager
def progress_bar(unit: str, ticks: bool = False) -> Iterator[Progress | None]:
    """A `progress(done, total)` callback. It draws on a terminal, once a second has passed.

    If one step may take long, the bar `ticks`: its clock runs between the calls too.
    """
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", delay=1, leave=False, miniters=0) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        def tick() -> None:
            while not finished.wait(_TICK_SECONDS):
                bar.update(0)

        finished, clock = threading.Event(), threading.Thread(target=tick, daemon=True)
        if ticks:
            clock.start()
        try:
            yield report
        finally:
            finished.set()
            if ticks:
                clock.join()
