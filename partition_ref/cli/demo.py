"""`partition-ref demo`."""

import argparse

from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.gordon_olshen.rules.rule1 import Rule1
from partition_ref.john import error_probability
from partition_ref.teaching.iris import iris


def configure(parser: argparse.ArgumentParser) -> None:
    """The demo takes no arguments."""


def run(arguments: argparse.Namespace) -> int:
    print("Gordon and Olshen (1978), on Anderson's irises as in Fisher (1936)")
    print(fit(*iris(), Rule1()))
    print("\nJohn (1960): the chance of error with p = 4, N1 = N2 = 50 and distance 3,")
    print("to 50 proved digits")
    print(error_probability(p=4, n1=50, n2=50, distance=3).decimal(digits=50))
    return 0
