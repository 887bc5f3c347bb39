"""Tables with every digit proved: make one, write it out, or check someone else's.

To make one, read `table.py`, which is the request, then `making.py`, `page.py` and `writers.py`.
The check of a saved table starts in `comparison.py`. The functions themselves are in `catalogue/`.

>>> import sys
>>> from partition_ref.tables import Table, write
>>> table = Table(p=2, n=10, distance="1:2", places=6)
>>> summary = write(table, sys.stdout, "csv")
p,n1,n2,distance,probability
2,10,10,1,0.334842
2,10,10,2,0.171118
"""

from partition_ref.tables.cells import Mark, Row
from partition_ref.tables.comparison import Comparison, compare
from partition_ref.tables.findings import Finding
from partition_ref.tables.making import Summary, rows, write
from partition_ref.tables.table import Table

__all__ = ["Comparison", "Finding", "Mark", "Row", "Summary", "Table", "compare", "rows", "write"]
