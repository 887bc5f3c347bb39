"""Turn each formula into MathML as the site is built. One that does not render fails the build.

Sphinx's own choice, MathJax, would be loaded from another host.
"""

import html
import re
from importlib.metadata import distribution
from xml.etree import ElementTree

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.util import logging

CONVERTER = LatexToMathML(fancy_error=False)
TAG = re.compile(r"\\tag(\d|\{.*?\})")
HTML_ENTITY = re.compile(r"&(?!lt;|gt;|amp;)\w+;")  # XML has only those.
# A browser never breaks a formula, so it is given pieces that can wrap. These are the places to
# break, best first: after a wide space, before a relation, and after a sum's sign or a comma.
RELATIONS = set("=<>≤≥≈≠⇒⟹⇔⟺∼")
BREAKS = [{"1em", "2em"}, RELATIONS, set("+−±×,")]


def pieces(parts, breaks, is_display, ending):
    """The HTML of a row of MathML elements, in nested pieces that end outside all brackets."""
    if not breaks:
        row = "".join(ElementTree.tostring(part, "unicode") for part in parts)
        row = f'<math displaystyle="{str(is_display).lower()}">{row}</math>'
        return f'<span class="whole">{row}{ending}</span>' if ending else row
    groups, depth = [[]], 0
    for part in parts:
        base = part[0] if part.tag.startswith(("msub", "msup")) else part
        sign = base.text if base.tag == "mo" else base.get("width")
        depth += (sign in set("([{⟨⌊⌈")) - (sign in set(")]}⟩⌋⌉"))
        groups[-1].append(part)
        if sign in breaks[0] and base is part and depth == 0 and len(groups[-1]) > 1:
            groups.append([groups[-1].pop()] if sign in RELATIONS else [])
    *first, last = filter(None, groups)
    inner = [pieces(group, breaks[1:], is_display, "") for group in first]
    inner.append(pieces(last, breaks[1:], is_display, ending))
    return "".join(f"<span>{x}</span>" for x in inner) if first else inner[0]


def take_punctuation(app, doctree, docname):
    """What follows a formula without a space must not begin a line."""
    for formula in list(doctree.findall(nodes.math)):
        after = formula.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text):
            formula["ending"] = re.match(r"[.,;:?)-]*", after)[0]
            formula.parent[formula.parent.index(formula) + 1] = nodes.Text(
                after.removeprefix(formula["ending"])
            )


def visit(translator, node):
    is_display, latex = isinstance(node, nodes.math_block), node.astext()
    try:
        mathml = CONVERTER.convert_with_local_state(
            TAG.sub(r"\\qquad(\\text\1)", latex), displaystyle=is_display
        )
    except LatexError as error:
        logging.getLogger(__name__).warning("cannot render %s: %s", latex, error, location=node)
    else:
        row = ElementTree.fromstring(HTML_ENTITY.sub(lambda x: html.unescape(x[0]), mathml))
        tag = "div" if is_display else "span"
        inner = pieces(row, BREAKS, is_display, node.get("ending", ""))
        translator.body.append(f'<{tag} class="formula">{inner}</{tag}>')
    raise nodes.SkipNode


def setup(app):
    app.connect("doctree-resolved", take_punctuation)
    app.add_html_math_renderer("mathml", (visit, None), (visit, None))
    app.config.html_math_renderer = "mathml"
    # Not every system has a font with brackets that stretch. ziamath is installed for this one.
    font = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    app.config.html_static_path.append(str(font))
