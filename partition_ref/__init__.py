"""Exact reference implementation of Gordon and Olshen (1978) and John (1960).

Every answer is exact, or every printed digit is proved. John's paper is in `partition_ref.john`.
Each part is loaded when it is first used.
"""

import functools
import importlib


@functools.cache
def _homes() -> dict[str, tuple[str, str]]:
    """For each public name, its module and its name there, as `__init__.pyi` imports it."""
    import ast
    import pkgutil

    stub = ast.parse(pkgutil.get_data(__name__, "__init__.pyi") or b"")
    imports = (line for line in stub.body if isinstance(line, ast.ImportFrom))
    return {x.asname or x.name: (str(line.module), x.name) for line in imports for x in line.names}


def __getattr__(name: str) -> object:
    if name == "__all__":
        return sorted(_homes())
    home, original = _homes().get(name, (__name__, name))
    module = importlib.import_module(home)
    if original not in vars(module):  # It is a module itself.
        try:
            importlib.import_module(f"{home}.{original}")
        except ModuleNotFoundError as error:
            if error.name != f"{home}.{original}":
                raise
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}") from None
    globals()[name] = found = vars(module)[original]
    return found


def __dir__() -> list[str]:
    return sorted(_homes())
