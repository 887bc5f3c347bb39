"""Choose the command, run it, and turn expected failures into a message and an exit status."""

import argparse
import importlib
import io
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from partition_ref.errors import PartitionRefError, WorkLimitError, shown
from partition_ref.version import VERSION

# Each is a module beside this one, with `configure(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "demo": "run both papers on the bundled iris measurements",
    "john": "John's probability of error, to any number of proved digits",
    "lda": "the exact error of LDA or the nearest centroid, and the sample size that it needs",
    "populations": "the exact error of John's rule among three populations, and bounds for more",
    "dist": "tails and quantiles of the laws, special functions, confidence intervals, and power",
    "classify": "assign rows to populations by LDA, the nearest centroid or John's rule (5.1)",
    "table": "make a table of proved values, or check someone else's",
    "fit": "grow one of Gordon and Olshen's trees from a CSV file",
    "predict": "send the rows of a CSV file to a tree's leaves",
    "show": "print a saved tree and its certificate",
    "audit": "judge each node of a tree in exact arithmetic",
    "hunt": "search for a sample on which a tree learner is wrong, and shrink it",
    "compare": "prove that two tree models are the same function, or show where they differ",
    "export": "write a tree model as an ONNX graph that is proved to be the same function",
    "probes": "write rows at every face of a tree model, with their expected outputs",
    "vectors": "write the golden test vectors",
    "check": "test another implementation against the vectors",
    "serve": "answer the oracle's protocol on standard input and output",
    "explain": "a clause or a term of either paper, with a worked example",
    "plot": "draw a tree, its partition, or John's error",
}

# Arguments whose options have other names.
_OPTION_NAMES = {"sample_weight": "weight", "quantities": "quantity"}

# argparse would take -1e-5, -1/2 or -1,2 for an option. So a space goes before such a word for the
# parsing, and the default `type` takes it off again.
_NEGATIVE = r"(?=-([0-9.]|inf\b))"

BAD_INPUT, WORK_LIMIT, CRASHED, INTERRUPTED, CLOSED_PIPE = 2, 3, 70, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run `partition-ref` and return its exit status."""
    _write_utf8()
    words = [re.sub(f"^{_NEGATIVE}", " ", x) for x in (sys.argv[1:] if argv is None else argv)]
    arguments = argparse.Namespace()
    try:
        with _signals_as_interrupts():
            arguments = _parser(words[:1]).parse_args(words)
            status: int = arguments.run(arguments)
            sys.stdout.flush()
        return status
    except WorkLimitError as error:
        return _fail(_with_flags(str(error), arguments), WORK_LIMIT)
    except MemoryError:
        return _fail("out of memory", WORK_LIMIT)
    except PartitionRefError as error:
        return _fail(_with_flags(str(error), arguments), BAD_INPUT)
    except BrokenPipeError:
        _discard_unwritten_output()
        return CLOSED_PIPE
    except OSError as error:
        _discard_unwritten_output()
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}", BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except Exception:  # Python's own status would be 1, which says that a check found a fault.
        traceback.print_exc()
        return _fail("this is a bug in partition-ref, and no verdict on your input", CRASHED)


def _parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="partition-ref",
        description="Gordon and Olshen (1978) and John (1960): exact, or with every digit proved.",
    )
    parser.add_argument("--version", action="version", version=f"partition-ref {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in chosen:  # Only the chosen command pays for its imports.
            module = importlib.import_module(f"partition_ref.cli.{name}")
            command.register("action", None, _OneValue)
            command.register("type", None, partial(re.sub, f"^ {_NEGATIVE}", ""))
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


class _OneValue(argparse.Action):
    """An option that takes one value. Given a second, argparse would silently drop the first."""

    first: Any = None

    def __call__(self, parser: Any, namespace: Any, value: Any, flag: str | None = None) -> None:
        if self.first not in (None, value):
            raise argparse.ArgumentError(
                self, f"given as both {shown(self.first)} and {shown(value)}: give it once"
            )
        self.first = value
        setattr(namespace, self.dest, value)


def _with_flags(message: str, arguments: argparse.Namespace) -> str:
    """A library's message, with each `argument` that this command has written as its flag."""

    def flag(match: re.Match[str]) -> str:
        name, value = _OPTION_NAMES.get(match[1], match[1]), match[2]
        if name not in arguments:
            return match[0]
        words = ["--" + name.replace("_", "-"), *([] if value in (None, "True") else [value])]
        return " ".join(words).replace('"', "")

    return re.sub(r"`(\w+)(?:=([^`]+))?`", flag, message)


def _write_utf8() -> None:
    """The same bytes on every machine, whatever its locale and line ending."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Let `kill` or a closed terminal clean up drafts and child processes just as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stops = (getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP", "SIGQUIT"))
    # One that is ignored, as under `nohup`, stays so.
    fatal = [stop for stop in stops if stop and signal.getsignal(stop) == signal.SIG_DFL]
    for stop in fatal:
        signal.signal(stop, signal.default_int_handler)
    try:
        yield
    finally:
        for stop in fatal:
            signal.signal(stop, signal.SIG_DFL)


def _discard_unwritten_output() -> None:
    """Python flushes standard output at exit, which would fail again with a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> int:
    print(f"partition-ref: {message}", file=sys.stderr)
    return status
