"""How many of the faults planted in a port do the vectors catch?

    python benchmarks/planted_faults/measure.py PORT_FOLDER [--digits N] [--faults 3 17 ...]

The folder has a program `port`, which takes a fault's number from the variable FAULT, 0 being none.
Its faults.tsv has a heading, and then a row for each fault: the number, the operations that it
touches, its kind, a description, and "yes" if it changes an answer. Only those count.

The port in port/ is model-written, from docs/porting.md alone. Build it there with
`gcc -O2 -o port port.c -lm`.

A fault is caught by a case that it fails and that the clean port passes.
"""

import argparse
import csv
import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from partition_ref.errors import InputError
from partition_ref.oracle.cases import cases
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.ports import PortError, ProcessPort, request_for
from partition_ref.oracle.protocol import message_from
from partition_ref.oracle.run import reason_to_skip

TIMEOUT_SECONDS = 30


_requests, _faults = {}, {}


def fault_in(port, case, standard):
    """Each request is built once, and each reply judged once: most are the clean port's."""
    if case.id not in _requests:
        _requests[case.id] = request_for(case)
    if (line := port.exchange(_requests[case.id]), case.id) not in _faults:
        try:
            _faults[line, case.id] = standard.judge(case, message_from(line)).fault
        except InputError as error:
            _faults[line, case.id] = str(error)
    return _faults[line, case.id]


def first_failure(command, chosen, level, counts=lambda _: True):
    """The first case that the port fails and that `counts`, with what is wrong."""
    waiting = iter(chosen)
    while True:  # A port that stops is started again.
        with ProcessPort(command, TIMEOUT_SECONDS) as port:
            hello = port.handshake(40)
            standard = Standard(level, "canonical", hello.numbers)
            for case in (case for case in waiting if not reason_to_skip(case, hello)):
                try:
                    fault = fault_in(port, case, standard)
                except PortError as error:
                    if counts(case):
                        return case, str(error).splitlines()[0]
                    break
                if fault and counts(case):
                    return case, fault
            else:
                return None


def touched(words, names):
    """The operations that some words such as "split_*, john" name; all, if they name none."""
    patterns = [x for word in re.findall(r"[\w.*]+", words.lower()) for x in (word, f"{word}_*")]
    return [name for name in names if any(fnmatchcase(name, x) for x in patterns)] or names


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--digits", default=9, help="of the reals (default: 9)")
    parser.add_argument("--faults", nargs="+", help="only those with these numbers")
    arguments = parser.parse_args()
    level = Level(digits=arguments.digits)

    def command(number):
        return ["env", f"FAULT={number}", str(arguments.folder.resolve() / "port")]

    @cache
    def clean_passes(case_id):
        return not first_failure(command(0), cases(ids=[case_id]), level)

    with ProcessPort(command(0), TIMEOUT_SECONDS) as port:
        names = list(port.handshake(40).operations)
    with open(arguments.folder / "faults.tsv", encoding="utf-8") as table:
        _, *rows = csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
    faults = [row for row in rows if row[4].startswith("yes")]
    faults = [row for row in faults if row[0] in (arguments.faults or row[:1])]
    editions, stops = [], 0
    for number, words, _, description, *_ in faults:
        chosen = sorted(cases(touched(words, names)), key=lambda case: (case.edition, case.size))
        found = first_failure(command(number), chosen, level, lambda case: clean_passes(case.id))
        if found:
            editions.append(found[0].edition)
            stops += "gave no reply" in found[1]
        verdict = f"edition {found[0].edition}\t{found[0].id}" if found else "MISSED\t"
        print(f"{number}\t{verdict}\t{description}", flush=True)
    for newest in 2, 3:
        caught = sum(edition <= newest for edition in editions)
        print(f"Editions 1 to {newest} catch {caught} of {len(faults)}.")
    print(f"{stops} of those are caught by a timeout.")


if __name__ == "__main__":
    main()
