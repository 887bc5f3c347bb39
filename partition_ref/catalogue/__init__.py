"""The functions of numbers, each declared once for the commands, the tables and the oracle.

Start at `family.py`, which says what a declaration holds. Every other file here lists some
declarations in `FAMILIES`, and is found by itself, so a new function needs just one file.
"""

import importlib
import pkgutil

from partition_ref.catalogue.family import Family
from partition_ref.errors import InputError, shown

FAMILIES: dict[str, Family] = {
    family.name: family
    for module in pkgutil.iter_modules(__path__)
    for family in getattr(importlib.import_module(f"{__name__}.{module.name}"), "FAMILIES", ())
}
DEFAULT_FAMILY = FAMILIES["john"]


def named_family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"`family` is {shown(name)}, but must be one of {', '.join(FAMILIES)}")
    return FAMILIES[name]
