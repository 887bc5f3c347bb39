"""The manual and the book as one site: `sphinx-build -c docs/site . build/site`.

The source folder is the repository's, so one relative link serves both GitHub and the site.
"""

import re
import sys
from pathlib import Path

from docutils import nodes
from pygments import token
from pygments.lexer import RegexLexer, bygroups, using
from pygments.lexers import BashLexer
from sphinx.addnodes import download_reference

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
sys.path[:0] = [str(HERE), str(ROOT)]

project = html_title = "partition-ref"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_copybutton",
    *["formulas", "reference", "search_terms"],  # These three are in this folder.
]

root_doc = "docs/index"
# For each page, the pages under it, by caption. The Markdown itself has no directive of Sphinx's.
MENU = {
    root_doc: {
        "The two papers": ["trees", "estimator", "john"],
        "An oracle for tests": ["porting", "testing-libraries", "scoreboard"],
        "Teaching": ["The book </proofs_notes/README>", "teaching"],
        "Tables": ["tables"],
        "What grew from them": ["distributions", "lda", "models", "audit"],
        "Look it up": ["api", "reference/index", "parameters", "commands", "formats"],
        "The project": ["guarantees", "limits", "performance", "architecture", "/CHANGELOG"],
    },
    "proofs_notes/README": {"": ["*"]},
    "docs/teaching": {"": ["lesson-*"]},
    "docs/commands": {"": ["reference/commands/*"]},
}
_pages = ["docs/*.md", "docs/*.ipynb", "proofs_notes/*.md", "CHANGELOG.md"]
_linked_code = {
    (page.parent / link).resolve().relative_to(ROOT.resolve()).as_posix()
    for pattern in _pages
    for page in ROOT.glob(pattern)
    for link in re.findall(r"\]\(([\w./-]+\.py)\)", page.read_text("utf-8"))
}
include_patterns = [*_pages, *sorted(_linked_code), "docs/reference/**"]
exclude_patterns = [".*", "build"]
source_suffix = {".rst": "restructuredtext", ".py": "myst-nb"}

# Markdown is read as GitHub reads it.
myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 6
smartquotes = False
highlight_language = "text"

nb_execution_mode = "force"
nb_execution_in_temp = nb_execution_raise_on_error = True
nb_execution_timeout = 120
nb_render_markdown_format = "myst"

default_role = "literal"
add_module_names = toc_object_entries = False
python_use_unqualified_type_names = True
maximum_signature_line_length = 70
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autosummary_generate = False

copybutton_selector = ":not(.output) > .highlight > pre"
copybutton_prompt_text = r"\$ |>>> |\.\.\. "
copybutton_prompt_is_regexp = True
copybutton_copy_empty_lines = False

html_theme = "furo"
html_theme_options = {"top_of_page_buttons": []}
html_static_path = ["static"]
html_extra_path = ["index.html"]
html_css_files = ["site.css"]
html_js_files = [("site.js", {"defer": "defer"})]
html_search_scorer = str(HERE / "scorer.js")
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False


class ConsoleLexer(RegexLexer):
    """Only `$` is a prompt. Pygments' own lexer would take a tree's `#0` for one too."""

    tokens = {  # noqa: RUF012
        "root": [
            (r"(\$ )(.*\n)", bygroups(token.Generic.Prompt, using(BashLexer))),
            (r".*\n", token.Generic.Output),
        ]
    }


def complete_page(app, name, source):
    """Add a page's part of the menu, or make a page of a Python file that some page links to."""
    for caption, pages in MENU.get(name, {}).items():
        options = f":caption: {caption}\n" * bool(caption) + ":glob:\n:hidden:\n"
        source[0] += "\n".join(["\n\n```{toctree}", options, *pages, "```"])
    if f"{name}.py" in _linked_code:
        head = f"---\norphan: true\nnosearch: true\n---\n# `{name}.py`"
        source[0] = f"{head}\n\n`````python\n{source[0]}`````"


def offer_notebook(app, doctree):
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix == ".ipynb":
        link = download_reference("", "", nodes.Text("Download the notebook"), reftarget=path.name)
        offer = nodes.paragraph("", "", link, nodes.Text(" to answer its exercises."))
        doctree.next_node(nodes.section).insert(1, offer)


def setup(app):
    app.add_lexer("console", ConsoleLexer)
    app.connect("source-read", complete_page)
    app.connect("doctree-read", offer_notebook, priority=400)  # Before downloads are collected.
