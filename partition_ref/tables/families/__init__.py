"""The functions that can be tabulated. To add one, write its file here and list it below."""

from partition_ref.errors import InputError, shown
from partition_ref.tables.families.john import John
from partition_ref.tables.families.laws import LAW_FAMILIES
from partition_ref.tables.families.lda import Lda
from partition_ref.tables.family import Family

DEFAULT_FAMILY: Family = John()
FAMILIES = {family.name: family for family in [DEFAULT_FAMILY, *LAW_FAMILIES, Lda()]}


def named_family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"`family` is {shown(name)}, but must be one of {', '.join(FAMILIES)}")
    return FAMILIES[name]
