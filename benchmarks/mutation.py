"""Mutation testing on a seeded sample. Needs Linux, Python 3.11 and `pip install mutmut==3.10.*`.

python benchmarks/mutation.py [--seed S] [--one-in N] [--seconds T] [PACKAGE ...]

The mutants are mutmut's. The tests are collected once, and each is run once to learn what it costs
and which statements it reaches. A mutant is then put in place of the true code in a forked process,
and meets the tests that reach it, likeliest and cheapest first, until one fails.

Results are kept in `mutants/`. A second run tries only the survivors, on tests whose names they
have not met, so delete that folder to measure afresh.
"""

import argparse
import ast
import builtins
import functools
import gc
import hashlib
import importlib
import math
import multiprocessing
import operator
import os
import resource
import shelve
import signal
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import pairwise, takewhile
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

import libcst as cst
import pytest
from _pytest.runner import runtestprotocol
from hypothesis import given, strategies
from mutmut.mutation.mutators import mutation_operators

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ["exact", "distributions", "john", "lda", "gordon_olshen", "models"]
# Files, and the readers and runners of other libraries, are not mathematics.
LEFT_OUT = {"files", "readers", "programs", "library_check", "understood", "rows", "categories"}
# With the packages' own. Doctests, vectors and stored files are left out, as records of our output.
OTHER_TESTS = ["tests/test_messages.py", "tests/test_limits.py"]
OTHER_TESTS += [f"tests/cli/test_{name}.py" for name in ("john", "classify", "fit", "audit")]
SELECTED = "not still_open and not by_workers"  # A worker process would load the true code.
MEMORY_LIMIT = 6 << 30
FAILED = 3  # An exit status that Python itself does not use.


class Mutant(NamedTuple):
    path: str
    function: str
    change: str
    statement: str
    source: str

    @property
    def name(self):
        return f"{self.path.removeprefix('partition_ref/')} {self.function}", self.change


def source_files(package):
    paths = sorted(Path("partition_ref", package).rglob("*.py"))
    return [str(path) for path in paths if not LEFT_OUT & {*path.with_suffix("").parts}]


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def changes(node, scope=(), in_function=False):
    """Each change that mutmut would make inside a function's body, after the function's name."""
    if isinstance(node, cst.FunctionDef | cst.ClassDef):
        in_function |= isinstance(node, cst.FunctionDef)
        yield from changes(node.body, (*scope, node.name.value), in_function)
    elif not isinstance(node, cst.Annotation):
        for kind, _, mutate in mutation_operators if in_function else ():
            if isinstance(node, kind):
                yield from ((".".join(scope), node, changed) for changed in mutate(node))
        for child in node.children:
            yield from changes(child, scope, in_function)


def statement_name(path, lines, statement):
    """A name that outlasts edits to the rest of the file."""
    return digest(path, lines[statement.lineno - 1 : statement.end_lineno])[:12]


def lines_in_common(old, new):
    return sum(takewhile(bool, map(operator.eq, old, new)))


def described(path, function, source, mutated):
    old, new = source.split("\n"), mutated.split("\n")
    first = lines_in_common(old, new)
    kept = lines_in_common(old[first:][::-1], new[first:][::-1])
    texts = (" ".join(" ".join(lines[first : len(lines) - kept]).split()) for lines in (old, new))
    statements = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt))
    *_, innermost = (node for node in statements if node.lineno <= first + 1 <= node.end_lineno)
    return Mutant(path, function, " ⟶ ".join(texts), statement_name(path, old, innermost), mutated)


def sample(path, seed, one_in):
    """A hash draws each mutant by itself, so an edit to one function disturbs no other's."""
    source = Path(path).read_text("utf-8")
    module, counts, drawn = cst.parse_module(source), Counter(), []
    for function, node, changed in changes(module):
        counts[function] += 1
        if int(digest(seed, path, function, counts[function]), 16) % one_in == 0:
            drawn.append(described(path, function, source, module.deep_replace(node, changed).code))
    return drawn


class Probes(ast.NodeTransformer):
    """Makes each statement note that it was reached, which is far cheaper than tracing."""

    def __init__(self, path, source):
        self.name = functools.partial(statement_name, path, source.split("\n"))

    def visit(self, node):
        self.generic_visit(node)
        if not isinstance(node, ast.stmt) or node.col_offset == 0:
            return node
        return [ast.parse(f"REACHED[{self.name(node)!r}] = True").body[0], node]


def code_objects(code):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from code_objects(inner)


class LiveCode:
    """The functions that are loaded from these files, whose code can be replaced."""

    def __init__(self, paths):
        for path in paths:
            module = importlib.import_module(path.removesuffix(".py").replace("/", "."))
            assert Path(module.__file__) == ROOT / path, f"{module} is not from this checkout"
        self.paths, self.functions, self.caches = paths, defaultdict(list), []
        for thing in gc.get_objects():
            if type(thing) is FunctionType:
                self.functions[thing.__code__.co_filename].append(thing)
            elif type(thing) is functools._lru_cache_wrapper:
                self.caches += [thing] * str(thing.__module__).startswith("partition_ref")

    def swaps(self, path, source):
        """Each function of the file, with the code that it has in this other source."""
        file = str(ROOT / path)
        old, new = defaultdict(list), defaultdict(list)
        for by_name, text in (old, Path(file).read_text("utf-8")), (new, source):
            for code in code_objects(compile(text, file, "exec")):
                by_name[code.co_qualname].append(code)
        for function in self.functions[file]:
            code = function.__code__
            name = code.co_qualname
            # A closure that was made on import keeps the true code if the new does not fit it.
            if len(old[name]) == len(new[name]):
                place = [other.co_firstlineno for other in old[name]].index(code.co_firstlineno)
                if "<lambda>" not in name and new[name][place].co_freevars == code.co_freevars:
                    yield function, new[name][place]

    @functools.cached_property
    def probes(self):
        sources = {path: Path(path).read_text("utf-8") for path in self.paths}
        trees = {path: Probes(path, text).visit(ast.parse(text)) for path, text in sources.items()}
        return [swap for path, tree in trees.items() for swap in self.swaps(path, tree)]

    def put(self, swaps):
        for function, code in swaps:
            function.__code__ = code

    def forget(self):
        for cache in self.caches:
            cache.cache_clear()


def forked(work):
    """All that `work(send)` sends from a process of its own, and that process's exit status."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def alone():
        os.setpgid(0, 0)
        work(writer.send)
        os._exit(0)  # Without waiting for a pool of workers that a test has left idle.

    process = context.Process(target=alone)
    process.start()
    writer.close()
    messages = []
    try:
        while True:
            messages.append(reader.recv())
    except EOFError:
        process.join()
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
    return messages, process.exitcode


def limit_cpu(seconds):
    """CPU time, so that a busy machine changes no verdict."""
    limit = math.ceil(time.process_time() + seconds)
    resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.RLIM_INFINITY))


class Run:
    """A plugin that takes over once pytest has collected the tests."""

    def __init__(self, arguments, store):
        self.arguments, self.store = arguments, store
        self.results, self.costs, self.reaching = [], {}, defaultdict(list)
        self.on_failure = None

    def kept(self, key, make):
        if digest(key) not in self.store:
            self.store[digest(key)] = make()
            self.store.sync()
        return self.store[digest(key)]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call):
        if (
            self.on_failure
            and call.excinfo
            and not call.excinfo.errisinstance(pytest.skip.Exception)
        ):
            self.on_failure(call.excinfo)

    def pytest_runtestloop(self, session):
        assert not session.testsfailed, "some tests could not be collected"
        self.tests = {item.nodeid: item for item in session.items}
        self.code = LiveCode([path for name in PACKAGES for path in source_files(name)])
        # What every fork would otherwise do for itself.
        session.config._tmp_path_factory.getbasetemp()
        given(strategies.integers())(lambda n: None)()
        gc.freeze()
        for file in dict.fromkeys(item.path for item in session.items):
            survey = functools.partial(self.survey, file)
            for test, seconds, reached in self.kept(file.read_text("utf-8"), survey):
                if test in self.tests:
                    self.costs[test] = seconds
                    for statement in reached:
                        self.reaching[statement].append(test)
        for package in self.arguments.packages:
            for path in source_files(package):
                draw = path, self.arguments.seed, self.arguments.one_in
                key = draw, Path(path).read_text("utf-8")
                for mutant in self.kept(key, functools.partial(sample, *draw)):
                    self.results.append((package, mutant, self.verdict(mutant)))
        return True

    def run(self, test, following):
        """pytest keeps the fixtures that the following test shares."""
        self.code.forget()
        runtestprotocol(self.tests[test], log=False, nextitem=self.tests.get(following))

    def survey(self, file):
        """For each test of the file that passes on the true code: its cost, and what it reaches."""
        probes = self.code.probes

        def work(send):
            self.code.put(probes)
            tests = [test for test, item in self.tests.items() if item.path == file]
            for test, following in pairwise([*tests, None]):
                builtins.REACHED, start, failures = {}, time.process_time(), []
                self.on_failure = failures.append
                self.run(test, following)
                send((test, time.process_time() - start, list(builtins.REACHED), bool(failures)))

        found, status = forked(work)
        assert status == 0, f"{file} stops without any mutant"
        for test in (test for test, *_, has_failed in found if has_failed):
            print(f"{test} fails without any mutant, and is left out")
        print(f"{file.relative_to(ROOT)}: {sum(row[1] for row in found):.1f} s", file=sys.stderr)
        return [row for *row, has_failed in found if not has_failed]

    def trial(self, path, source, tests):
        """The verdict on this source, and the tests that it met."""

        def work(send):
            def stop(failure):
                if failure.errisinstance(MemoryError):
                    signal.raise_signal(signal.SIGXCPU)
                os._exit(FAILED)

            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            self.code.put(self.code.swaps(path, source))
            self.on_failure = stop
            for test, following in pairwise([*tests, None]):
                send(test)
                limit_cpu(3 + 5 * self.costs[test])
                self.run(test, following)

        met, status = forked(work)
        return {0: "survived", FAILED: "killed", -signal.SIGXCPU: "timeout"}[status], met

    def chosen(self, mutant, seconds):
        """The tests that reach the mutant and fit the time. A test's later cases count for less."""
        own, cases, rank = f"tests/{Path(mutant.path).parts[1]}/", Counter(), {}
        for test in sorted(self.reaching[mutant.statement], key=self.costs.get):
            cases[function := test.partition("[")[0]] += 1
            rank[test] = self.costs[test] * cases[function] * (1 if test.startswith(own) else 5)
        for test in sorted(rank, key=rank.get):
            if self.costs[test] <= seconds:
                seconds -= self.costs[test]
                yield test

    def verdict(self, mutant):
        key = digest(mutant.name, mutant.source)
        verdict, met = self.store.get(key, ("survived", []))
        chosen = list(self.chosen(mutant, self.arguments.seconds))
        while verdict == "survived" and (tests := [test for test in chosen if test not in met]):
            verdict, more = self.trial(mutant.path, mutant.source, tests)
            if verdict != "survived" and not self.passes_unmutated(mutant.path, more[-1]):
                verdict = "survived"  # The fault is not the mutant's.
            self.store[key] = verdict, (met := met + more)
            self.store.sync()
            print(verdict, *mutant.name, more[-1], sep="\t", file=sys.stderr)
        return verdict

    def passes_unmutated(self, path, test):
        source = Path(path).read_text("utf-8")
        return self.kept((source, test), lambda: self.trial(path, source, [test])[0] == "survived")


def report(results):
    counts = defaultdict(Counter)
    for package, mutant, verdict in results:
        if verdict == "survived":
            print(*mutant.name, sep="\t")
        counts[package][verdict] += 1
    counts["all"] = sum(counts.values(), Counter())
    columns = "killed", "survived", "timeout"
    print("package", "mutants", *columns, "score", sep="\t")
    for package, count in counts.items():
        score = count["killed"] / max(1, count["killed"] + count["survived"])
        print(package, count.total(), *(count[c] for c in columns), f"{score:.1%}", sep="\t")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--one-in", type=int, default=40, help="draw one mutant in so many")
    parser.add_argument("--seconds", type=float, default=3, help="of tests for each mutant")
    arguments = parser.parse_args()
    os.chdir(ROOT)
    os.environ.update(HYPOTHESIS_PROFILE="mutation", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    tests = [*(f"tests/{package}" for package in arguments.packages), *OTHER_TESTS]
    os.makedirs("mutants", exist_ok=True)
    with shelve.open("mutants/results") as store:
        run = Run(arguments, store)
        options = ["-qq", "--capture=sys", "-p", "no:cacheprovider", "-k", SELECTED]
        if status := pytest.main([*options, *tests], [run]):
            sys.exit(status)
    report(run.results)


if __name__ == "__main__":
    main()
