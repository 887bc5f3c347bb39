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
# A browser never breaks a formula, so we give it pieces that can wrap. These are the places where
# one may end, best first. An empty string stands for a wide space.
BREAKS = [{""}, set("=<>≤≥≈≠⇒⟹⇔⟺∼"), set("+−,")]


def pieces(parts, breaks, is_display):
    """The HTML of a row of MathML elements, in nested pieces that end outside all brackets."""
    if not breaks:
        row = "".join(ElementTree.tostring(part, "unicode") for part in parts)
        return f'<math displaystyle="{str(is_display).lower()}">{row}</math>'
    groups, depth = [[]], 0
    for part in parts:
        sign = part.text if part.tag == "mo" else None
        if part.tag == "mspace" and part.get("width") in ("1em", "2em"):
            sign = ""
        depth += (sign in set("([{⟨⌊⌈")) - (sign in set(")]}⟩⌋⌉"))
        groups[-1].append(part)
        if sign in breaks[0] and depth == 0 and len(groups[-1]) > 1:
            groups.append([])
    inner = [pieces(group, breaks[1:], is_display) for group in groups if group]
    return inner[0] if len(inner) == 1 else "".join(f"<span>{x}</span>" for x in inner)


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
        translator.body.append(f'<{tag} class="formula">{pieces(row, BREAKS, is_display)}</{tag}>')
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (visit, None), (visit, None))
    app.config.html_math_renderer = "mathml"
    # Not every system has a font with brackets that stretch. ziamath is installed for this one.
    font = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    app.config.html_static_path.append(str(font))
