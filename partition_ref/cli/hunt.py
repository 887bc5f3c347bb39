"""`partition-ref hunt`."""

import argparse
import importlib.util
import json
import sys
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from partition_ref.cli.options import given_options
from partition_ref.errors import InputError, shown
from partition_ref.models.audit.hunting import DEFAULT_TRIALS, EXTRAS, hunt
from partition_ref.progress import progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "fit",
        metavar="MODULE:NAME",
        help="a function or an estimator, in a module or a .py file, which is run",
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of its parameters (repeatable)",
    )
    add("--trials", help=f"how many samples to try (default: {DEFAULT_TRIALS:,})")
    add("--seed", help="which samples (default: 0)")
    add("--features", help="how many columns they have (default: 1 to 3)")
    add("--without", action="append", choices=EXTRAS, help="never try this (repeatable)")
    add("--strict", action="store_true", help="fail on what the library's rounding explains, too")


def run(arguments: argparse.Namespace) -> int:
    options = given_options(arguments, "trials", "seed", "features", "without")
    # What the user's code prints must not end up in the report.
    with redirect_stdout(sys.stderr), progress_bar("samples") as progress:
        fit = _with_parameters(_imported(arguments.fit), dict(map(_parameter, arguments.set)))
        result = hunt(fit, strict=arguments.strict, progress=progress, **options)
    print(result)
    return 0 if result.ok else 1


def _imported(target: str) -> Any:
    module, _, name = target.rpartition(":")
    if not (module and name):
        raise InputError(
            f"{shown(target)} is not MODULE:NAME, as in sklearn.tree:DecisionTreeRegressor"
        )
    is_file = module.endswith(".py")
    sys.path.insert(0, str(Path(module).resolve().parent if is_file else Path.cwd()))
    try:
        return getattr(_from_file(module) if is_file else importlib.import_module(module), name)
    except Exception as error:
        raise InputError(f"cannot load {shown(target)}: {type(error).__name__}: {error}") from None


def _from_file(path: str) -> ModuleType:
    """Import a file under a fixed module name, since its own may clash with another module's."""
    spec = importlib.util.spec_from_file_location("hunted_learner", path)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _parameter(setting: str) -> tuple[str, Any]:
    """A value is a number, a list or a constant, as Python or JSON writes it; or else text."""
    name, has_value, text = setting.partition("=")
    if not has_value:
        raise InputError(f"--set {shown(setting)} is not NAME=VALUE")
    with suppress(ValueError, RecursionError):
        return name, json.loads({"None": "null", "True": "true", "False": "false"}.get(text, text))
    return name, text


def _with_parameters(fit: Any, parameters: dict[str, Any]) -> Any:
    try:
        if isinstance(fit, type):
            return fit(**parameters)
        if not parameters:
            return fit
        return (
            fit.set_params(**parameters)
            if hasattr(fit, "set_params")
            else partial(fit, **parameters)
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot set {shown(parameters)}: {error}") from None
