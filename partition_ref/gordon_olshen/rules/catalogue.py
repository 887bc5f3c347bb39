"""The rules by name, as files, commands and the protocol give them."""

from collections.abc import Mapping
from typing import Any

from partition_ref.errors import InputError, shown
from partition_ref.gordon_olshen.rules.aid import ForcedAID, Rule4
from partition_ref.gordon_olshen.rules.friedman import ForcedFriedman, Friedman
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.rules.rule1 import Rule1, Rule2
from partition_ref.gordon_olshen.rules.rule3 import Rule3

_ALL: tuple[type[Rule], ...] = (Rule1, Rule2, Rule3, Rule4, Friedman, ForcedFriedman, ForcedAID)
RULES = {rule.name: rule for rule in _ALL}
SETTINGS = ("k", "exponent", "p", "m", "v", "q2", "criterion")
"""What can be given by name, to one rule or another."""


def named_rule(name: object, settings: Mapping[str, Any]) -> Rule:
    """A rule with these settings. One that the rule would ignore is refused."""
    if not isinstance(name, str) or name not in RULES:
        raise InputError(f"the rule is {shown(name)}, but must be one of {', '.join(RULES)}")
    known = RULES[name]().settings
    for setting in settings:
        if setting not in known:
            raise InputError(
                f"rule {name} has no parameter {shown(setting)}: it has {', '.join(known)}"
            )
    return RULES[name](**settings)
