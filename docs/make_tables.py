"""Rewrite the tables of operations and flags in porting.md from the registry."""

import re
from pathlib import Path

from partition_ref.oracle.cases import FLAGS
from partition_ref.oracle.operations import OPERATIONS

PAGE = Path(__file__).with_name("porting.md")


def tables() -> dict[str, str]:
    operations = ["| Operation | Clause | Input keys | Output | Meaning |", "|---|---|---|---|---|"]
    for op in OPERATIONS.values():
        keys = ", ".join(f"`{key}`" for key in op.inputs)
        operations.append(f"| `{op.name}` | {op.clause} | {keys} | {op.output} | {op.summary} |")
    flags = [
        "| Flag | The case has |",
        "|---|---|",
        *(f"| `{f}` | {x} |" for f, x in FLAGS.items()),
    ]
    return {"operations": "\n".join(operations), "flags": "\n".join(flags)}


def refreshed(page: str) -> str:
    def table(marker: re.Match[str]) -> str:
        return f"<!-- {marker[1]} -->\n{tables()[marker[1]]}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) -->.*?<!-- end -->", table, page, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8")
