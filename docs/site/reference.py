"""The pages of docstrings: one for each public module, with the types that its functions return."""

import re

import griffe
from mkdocs.structure.files import File

# Each module by the name that users know, and where it is.
MODULES = {
    "partition_ref": "partition_ref",
    **{name: f"partition_ref.{name}" for name in ["distributions", "john", "lda", "tables"]},
    "plot": "partition_ref.teaching.pictures",
    "reals": "partition_ref.exact.functions",
    "cosine_example": "partition_ref.gordon_olshen.risks.cosine_example",
    **{name: f"partition_ref.{name}" for name in ["testing", "strategies", "estimator"]},
    "teaching.exercises": "partition_ref.teaching.exercises",
}
EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)


class FencedExamples(griffe.Extension):
    """Markdown would take a docstring's >>> for three quotations."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = EXAMPLE.sub(r"\n```pycon\n\g<0>\n```", obj.docstring.value)


def on_files(files, config):
    handler = config.plugins["mkdocstrings"].get_handler("python")
    modules = {x: handler.collect(path, handler.get_options({})) for x, path in MODULES.items()}
    members = {name: public_members(module) for name, module in modules.items()}
    shown = {x.canonical_path for listed in members.values() for x in listed}
    for name, module in modules.items():
        results = [x for x in returned(members[name]) if x.canonical_path not in shown]
        shown |= {x.canonical_path for x in results}
        parts = [f"# {name}", module.docstring.value, *map(entry, members[name])]
        if results:
            parts += ["## What these return", *(entry(x, level=3) for x in results)]
        files.append(File.generated(config, f"reference/{name}.md", content="\n\n".join(parts)))
    return files


def public_members(module):
    """Those in `__all__`; or else what the module itself defines and describes."""
    if module.exports:
        members = [module[str(name)] for name in module.exports if not str(name).startswith("_")]
    else:
        members = [x for x in module.members.values() if not x.is_alias and x.has_docstring]
    public = (x for x in members if not x.is_module and not x.name.startswith("_"))
    return sorted(public, key=lambda x: x.name.lower())


def returned(members):
    paths = {
        name.canonical_path: x.modules_collection
        for x in members
        if x.is_function and isinstance(x.returns, griffe.Expr)
        for name in x.returns.iterate(flat=True)
        if isinstance(name, griffe.ExprName)
    }
    types = (found[path] for path, found in paths.items() if path.startswith("partition_ref."))
    return [x for x in types if x.is_class]


def entry(member, level=2):
    return f"::: {member.canonical_path}\n    options:\n      heading_level: {level}"
