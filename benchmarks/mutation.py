"""Mutation testing on a seeded sample. Needs `pip install mutmut==3.10.*`; takes about an hour.

python benchmarks/mutation.py [--size N] [--seed S] [PACKAGE ...]

The mutants are mutmut's, but each is written into a copy of the source and run on its own,
because `mutmut run` passes over decorated functions, and many definitions here are properties.
"""

import argparse
import difflib
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import libcst as cst
from mutmut.mutation.mutators import mutation_operators

from partition_ref.exact.draws import Draws

ROOT = Path(__file__).parents[1]
TREE_TESTS = ["tests/rules", "tests/files/test_store.py"]
JOHN_TESTS = ["tests/john", "tests/cli/test_john.py"]
TESTS = {
    "exact": ["tests/exact", *JOHN_TESTS],
    "john": JOHN_TESTS,
    "boxes": ["tests/boxes", "tests/cuts", "tests/measures"],
    "measures": ["tests/measures", "tests/cuts", *TREE_TESTS],
    "cuts": ["tests/cuts", *TREE_TESTS],
    "rules": TREE_TESTS,
}
TIME_LIMIT, MEMORY_LIMIT = 120, 4 << 30

Mutant = tuple[Path, cst.Module, cst.CSTNode, cst.CSTNode]


def mutants(path: Path) -> Iterator[Mutant]:
    """Every change that mutmut would make inside a function's body."""
    module = cst.parse_module(path.read_text("utf-8"))
    waiting: list[tuple[cst.CSTNode, bool]] = [(module, False)]
    while waiting:
        node, in_function = waiting.pop()
        if isinstance(node, cst.FunctionDef):
            waiting.append((node.body, True))
        elif not isinstance(node, cst.Annotation):
            waiting += ((child, in_function) for child in node.children)
            for kind, _, operator in mutation_operators if in_function else ():
                if isinstance(node, kind):
                    yield from ((path, module, node, changed) for changed in operator(node))


def survives(copy: Path, path: Path, is_mutated: bool = True) -> bool:
    """A mutant that runs out of time or memory counts as killed."""
    package = path.parent.name
    # Bytecode is kept for the true source only.
    settings = {"HYPOTHESIS_PROFILE": "mutation", "PYTHONDONTWRITEBYTECODE": "1" * is_mutated}
    likeliest = [*copy.glob(f"tests/{package}/test_{path.stem}.py"), "tests/test_messages.py"]
    for targets in ([f"partition_ref/{package}", *likeliest], TESTS[package]):
        try:
            subprocess.run(
                [sys.executable, "-m", "pytest", "-x", "--tb=no", *targets],
                cwd=copy,
                env={**os.environ, **settings},
                capture_output=True,
                timeout=TIME_LIMIT,
                check=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT,) * 2),
            )
        except subprocess.SubprocessError:
            return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("packages", nargs="*", default=list(TESTS))
    parser.add_argument("--size", type=int, default=50, help="mutants for each package")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "copy"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        for package in arguments.packages:
            paths = sorted((copy / "partition_ref" / package).glob("*.py"))
            if not survives(copy, paths[0], is_mutated=False):
                sys.exit(f"the tests of {package} fail without any mutant")
            everything = [mutant for path in paths for mutant in mutants(path)]
            sample = Draws(arguments.seed, package).shuffled(everything)[: arguments.size]
            killed = len(sample)
            for path, module, node, changed in sample:
                mutated = module.deep_replace(node, changed).code
                path.write_text(mutated, "utf-8")
                if survives(copy, path):
                    killed -= 1
                    diff = difflib.unified_diff(module.code.split("\n"), mutated.split("\n"), n=0)
                    print(f"{package}/{path.name}", *list(diff)[2:], sep="\n", flush=True)
                path.write_text(module.code, "utf-8")
            print(
                f"== {package}: {killed} of {len(sample)} killed, from {len(everything)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
