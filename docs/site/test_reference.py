"""Each entry of the reference can be understood, and its example run, with nothing else at hand."""

import ast
import doctest
import inspect
import re
from pathlib import Path

import pytest
import reference

import partition_ref as pr

MODULES = reference.public_modules()
NAMES = {
    f"{path}.{name}": getattr(module, name)
    for path, module in MODULES.items()
    for name in reference.public_names(module)
}
# Users are given these, and do not construct them.
RESULTS = {
    *[pr.DecisionTree, pr.Model, pr.Tree, pr.plot.Picture, pr.lda.Approximation, pr.lda.Verdict],
    *[pr.john.Classification, pr.john.LeastSize, pr.john.Quantity, pr.john.Simulation],
    *[pr.john.Unproved, pr.lda.BestFeatures, pr.tables.Comparison, pr.tables.Finding],
    *[pr.tables.Mark, pr.tables.Row, pr.tables.Summary, NAMES["partition_ref.strategies.Sample"]],
    *[pr.distributions.Plan, pr.lda.LeastSizes, NAMES["partition_ref.teaching.exercises.Marking"]],
}


def examples():
    """Each docstring with an example that the reference shows, by the name of what it is about."""
    things = {**MODULES, **NAMES}
    for path, thing in NAMES.items():
        for base in filter(reference.is_ours, getattr(thing, "__mro__", ())):
            methods = (x for x, y in vars(base).items() if x[0] != "_" and hasattr(y, "__get__"))
            things |= {f"{path}.{x}": getattr(thing, x) for x in methods}
    paths = {inspect.getdoc(thing) or "": path for path, thing in reversed(things.items())}
    return {path: text for text, path in paths.items() if ">>>" in text}


def private_imports(source):
    for line in ast.walk(ast.parse(source)):
        if isinstance(line, ast.ImportFrom):
            names = [f"{line.module}.{x.name}" for x in line.names]
        else:
            names = [x.name for x in line.names] if isinstance(line, ast.Import) else []
        ours = (x for x in names if x.startswith("partition_ref"))
        yield from (x for x in ours if x not in NAMES and x not in MODULES)


@pytest.mark.parametrize("name", EXAMPLES := examples())
def test_an_example_runs_as_shown_with_public_imports(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test, report = doctest.DocTestParser().get_doctest(EXAMPLES[name], {}, name, None, 0), []
    assert [x for example in test.examples for x in private_imports(example.source)] == []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append).failed, "".join(report)


def is_called_by_users(thing):
    if inspect.isclass(thing):
        return thing not in RESULTS and not issubclass(thing, Exception)
    return inspect.isfunction(thing)


@pytest.mark.parametrize("name", [x for x, thing in NAMES.items() if is_called_by_users(thing)])
def test_every_parameter_is_explained(name):
    """By the docstring, which names it in backticks, or else by docs/parameters.md."""
    thing = NAMES[name]
    prose = (inspect.getdoc(thing) or "").split(">>>")[0]
    explained = {*re.findall(r"`\**(\w+)", prose), *reference.shared_parameters(name, thing)}
    parameters = set(inspect.signature(thing).parameters)
    # The first line of whatever takes one argument, such as `sqrt`, says what it does with it.
    assert parameters <= explained or len(parameters) == 1, sorted(parameters - explained)


def test_every_type_that_a_public_function_names_is_described():
    site = Path(reference.__file__).parents[2] / "build/site/docs/reference"
    pages = [x.read_text("utf-8") for x in site.glob("names/*.html") if "-class" not in x.stem]
    named = {x for page in pages for x in re.findall(r'href="\.\./(types/[\w.]+\.html)', page)}
    assert "types/partition_ref.exact.numbers.Number.html" in named
    bodies = {x: (site / x).read_text("utf-8").partition("<dd>")[2] for x in sorted(named)}
    assert [x for x, body in bodies.items() if not body.startswith("<p>")] == []
