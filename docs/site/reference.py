"""Write docs/reference/, which git ignores: a page for each public name, type and command.

The pages of names hold only directives of autodoc, which reads the docstrings.
"""

import ast
import inspect
import io
import os
import re
import sys
import textwrap
from contextlib import redirect_stdout, suppress
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from pathlib import Path

from docutils import nodes
from sphinx.pycode import ModuleAnalyzer
from sphinx.util.nodes import make_refnode

import partition_ref
from partition_ref.cli.main import COMMANDS, main

FOLDER = Path(__file__).parents[1] / "reference"
# The public modules that `import partition_ref` does not give.
APART = ["estimator", "strategies", "teaching.exercises", "testing"]
MARKUP = re.compile(r"(`[^`]+`)|[|*]|_\b")


def public_modules():
    """Each by the name that users know, such as `partition_ref.plot`."""
    found = {x: getattr(partition_ref, x) for x in partition_ref.__all__}
    found |= {x: import_module(f"partition_ref.{x}") for x in APART}
    modules = {f"partition_ref.{x}": y for x, y in sorted(found.items()) if inspect.ismodule(y)}
    return {"partition_ref": partition_ref, **modules}


def public_names(module):
    """Those in `__all__`, or else what the module itself defines."""
    own = [x for x, y in vars(module).items() if getattr(y, "__module__", "") == module.__name__]
    names = (x for x in getattr(module, "__all__", own) if not x.startswith("_"))
    return sorted((x for x in names if not inspect.ismodule(getattr(module, x))), key=str.lower)


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("partition_ref")


@cache
def statements(module):
    """For each global name of a module, the statement that imports or defines it."""
    found = {}
    for line in ast.parse(inspect.getsource(import_module(module))).body:
        for x in line.body if isinstance(line, ast.If) else [line]:
            if isinstance(x, ast.ImportFrom):
                found |= {alias.asname or alias.name: x for alias in x.names}
            elif isinstance(x, ast.ClassDef):
                found[x.name] = x
            elif isinstance(x, ast.Assign | ast.AnnAssign):
                found[ast.unparse(x.targets[0] if isinstance(x, ast.Assign) else x.target)] = x
    return found


def qualified(annotation, module):
    """An annotation as it is written, with the full path of each type of the package."""

    def path(name, module):
        line = statements(module).get(name)
        if isinstance(line, ast.ImportFrom):
            original = next(x.name for x in line.names if name == (x.asname or x.name))
            return path(original, line.module) if line.module.startswith("partition_ref") else name
        is_variable = isinstance(getattr(line, "value", None), ast.Call)  # A TypeVar.
        return name if line is None or is_variable else f"{module}.{name}"

    text = annotation.value if isinstance(annotation, ast.Constant) else None
    text = text if isinstance(text, str) else ast.unparse(annotation)
    return re.sub(r"(?<![\w.'])[A-Z]\w+", lambda name: path(name[0], module), text)


def restore_annotations(thing):
    """Give a function, or a class and its members, their annotations as text, and return them.

    Python has replaced each alias, such as `Number`, by the long union that it stands for.
    """
    thing = inspect.unwrap(getattr(thing, "fget", None) or getattr(thing, "func", thing))
    thing = getattr(thing, "__func__", thing)
    if not (is_ours(thing) and (inspect.isclass(thing) or inspect.isfunction(thing))):
        return []
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]
    except OSError:  # `dataclass` made it.
        return []
    if isinstance(node, ast.ClassDef):
        written = {x.target.id: x.annotation for x in node.body if isinstance(x, ast.AnnAssign)}
    elif isinstance(node, ast.FunctionDef):
        written = {x.arg: x.annotation for x in ast.walk(node.args) if isinstance(x, ast.arg)}
        written["return"] = node.returns
    else:
        return []
    thing.__annotations__ = {x: qualified(y, thing.__module__) for x, y in written.items() if y}
    texts = [text for name, text in thing.__annotations__.items() if not name.startswith("_")]
    if inspect.isclass(thing):
        members = [y for x, y in vars(thing).items() if x[0] != "_" or x == "__init__"]
        texts += [text for x in [*thing.__bases__, *members] for text in restore_annotations(x)]
        if hasattr(thing, "__dataclass_fields__") and inspect.isfunction(thing.__init__):
            for base in reversed(thing.__mro__):
                thing.__init__.__annotations__ |= inspect.get_annotations(base)
    return texts


def page(title, *paragraphs):
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *paragraphs]) + "\n"


def directive(head, *lines):
    return "\n   ".join([f".. {head}", *lines])


def entry(module, name, is_public):
    """The directive for one name. Users do not construct the types that are not public."""
    thing = getattr(import_module(module), name)
    if not is_public and not isinstance(line := statements(module)[name], ast.ClassDef):
        about = ModuleAnalyzer.for_module(module).find_attr_docs().get(("", name), [])
        meaning = f":canonical: {qualified(line.value, module)}"
        return directive(f"py:type:: {name}", meaning, "", *about)
    if inspect.isclass(thing):
        outside = (x.__name__ for x in thing.__mro__ if not is_ours(x))
        foreign = (x for x, y in vars(thing).items() if type(y).__module__.startswith("sklearn"))
        options = [f":inherited-members: {', '.join(outside)}", ":members:", ":undoc-members:"]
        options += [f":exclude-members: {', '.join(foreign)}"]
        return directive(f"autoclass:: {name}{'' if is_public else '()'}", *options)
    if callable(thing):
        return directive(f"autofunction:: {name}")
    return directive(f"autodata:: {name}", ":no-value:")


def entry_page(title, module, name, is_public):
    """Hundreds of these would swamp the menu, so each is reached from its module or a signature."""
    up = f"In :mod:`{module}`." if is_public else "One of :doc:`the types <../types>`."
    current = directive(f"currentmodule:: {module}")
    return ":orphan:\n\n" + page(title, current, up, entry(module, name, is_public))


def name_pages():
    modules, shown, annotations = public_modules(), set(), []
    sys.modules.update(modules)  # So that autodoc can import `partition_ref.plot`.
    for path, module in modules.items():
        names, short = public_names(module), path.removeprefix("partition_ref.")
        table = directive("autosummary::", ":nosignatures:", "", *names)
        yield short, page(short, directive(f"automodule:: {path}"), table)
        for name in names:
            thing, title = getattr(module, name), f"{path}.{name}".removeprefix("partition_ref.")
            annotations += restore_annotations(thing)
            shown.add((getattr(thing, "__module__", path), name))
            mark = "-class" * inspect.isclass(thing)  # Some disks take `Quantity` for `quantity`.
            yield f"names/{title}{mark}", entry_page(title, path, name, is_public=True)
    links = []
    for text in annotations:  # It grows by those of each new type.
        for path, name in re.findall(r"(partition_ref[\w.]*)\.([A-Z]\w*)", text):
            if (path, name) not in shown:
                shown.add((path, name))
                if isinstance(line := statements(path)[name], ast.ClassDef):
                    annotations += restore_annotations(getattr(import_module(path), name))
                else:
                    annotations.append(qualified(line.value, path))
                links.append(f":py:obj:`{name} <{path}.{name}>`")
                yield f"types/{path}.{name}", entry_page(name, path, name, is_public=False)
    about = "The signatures name these types of arguments and results. You need not import them."
    yield "types", page("Types", about, ", ".join(sorted(links)))
    menu = (x.removeprefix("partition_ref.") for x in [*modules, "types"])
    about = "Every public name has a page here, with its signature, its contract and an example."
    yield "index", page("Reference", about, directive("toctree::", "", *menu))


def command_page(name):
    with redirect_stdout(io.StringIO()) as usage, suppress(SystemExit):
        main([name, "--help"])
    lines = [f"$ partition-ref {name} --help", *usage.getvalue().splitlines()]
    block = directive("code-block:: console", "", *lines)
    return f"commands/{name}", page(f"partition-ref {name}", block)


def write_pages(app):
    os.environ["COLUMNS"] = "84"  # The width of a command's help.
    pages = dict([*name_pages(), *map(command_page, COMMANDS)])
    paths = {FOLDER / f"{name}.rst": text for name, text in pages.items()}
    for stale in set(FOLDER.rglob("*.rst")) - set(paths):
        stale.unlink()
    for path, text in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_text("utf-8") != text:  # Sphinx goes by the file's time.
            path.write_text(text, "utf-8")


def escape_markup(app, kind, name, thing, options, lines):
    """A docstring is plain text with `code`. Keep Sphinx from taking |x| or a*b for markup."""
    is_example = False
    for row, line in enumerate(lines):
        is_example = line.lstrip().startswith(">>>") or (is_example and bool(line))
        if is_example and "/types/" in app.env.docname:
            lines[row] = ""  # It is for developers: it builds the type from private parts.
        elif not is_example:
            # An escaped space is dropped. It lets a letter follow code, as in `Row`s.
            lines[row] = MARKUP.sub(lambda x: rf"{x[1]}\ " if x[1] else rf"\{x[0]}", line)


def shared_parameters(name, thing):
    """The meaning of each parameter of a function or a class that docs/parameters.md explains."""
    text = (FOLDER.parent / "parameters.md").read_text("utf-8")
    rows = re.findall(r"^\| `(.*?)` \| `(.*?)` \| (.*) \|$", text, re.MULTILINE)
    found = {}
    for parameter in inspect.signature(thing).parameters:
        for names, owners, meaning in rows:
            is_owner = any(fnmatchcase(name, f"partition_ref.{x}") for x in owners.split("`, `"))
            if is_owner and parameter in names.split("`, `"):
                found.setdefault(parameter, meaning)
    return found


def add_parameters(app, kind, name, thing, options, lines):
    if kind in ("function", "class") and "/names/" in app.env.docname:
        app.env.note_dependency(FOLDER.parent / "parameters.md")
        end = next((row for row, line in enumerate(lines) if line.startswith(">>>")), len(lines))
        items = [f"   - `{x}`: {meaning}" for x, meaning in shared_parameters(name, thing).items()]
        lines[end:end] = ["", ":Parameters:", *items, ""] if items else []


def link_names(app, doctree, docname):
    """On the API page, make each public name in code a link to its entry."""
    if docname != "docs/api":
        return
    objects = app.env.domains["py"].objects
    for code in list(doctree.findall(nodes.literal)):
        name = re.match(r"(?:partition_ref\.)?([\w.]*)", code.astext())[1]
        found = objects.get(f"partition_ref.{name}")
        if found and not isinstance(code.parent, nodes.reference):
            link = make_refnode(app.builder, docname, found.docname, found.node_id, code.deepcopy())
            code.replace_self(link)


def setup(app):
    app.connect("builder-inited", write_pages)
    app.connect("autodoc-process-docstring", escape_markup)
    app.connect("autodoc-process-docstring", add_parameters)
    app.connect("doctree-resolved", link_names)
