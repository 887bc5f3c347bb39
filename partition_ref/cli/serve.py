"""`partition-ref serve`."""

import argparse
import sys

from partition_ref.oracle.protocol import replies


def configure(parser: argparse.ArgumentParser) -> None:
    """The server takes no arguments."""


def run(arguments: argparse.Namespace) -> int:
    for reply in replies(sys.stdin.buffer):
        print(reply, flush=True)
    return 0
