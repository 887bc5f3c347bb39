"""Teach Sphinx's search the papers' clauses, and the words for what the pages write in symbols."""

import re
from string import ascii_lowercase

from docutils import nodes
from sphinx.addnodes import index
from sphinx.search.en import SearchEnglish

from partition_ref.teaching.clauses.catalogue import entries

# A subject index: what people ask for, where a page's title and headings do not say it.
SUBJECTS = {
    "docs/distributions": "chi-squared, chi squared, chi-square, noncentral chi-squared, "
    "noncentral t, student's t, noncentral f, noncentral beta, marcum's q, imhof",
    "docs/index": "installation",
    "docs/lda": "linear discriminant analysis",
    "docs/models": "onnx, xgboost, lightgbm",
    "docs/porting": "golden vectors, test vectors, oracle",
}


class English(SearchEnglish):
    """A clause such as 2.06 is one word, and χ² is "chi squared"."""

    # Or else a search for "noncentral t" would mark each t of every word.
    stopwords = SearchEnglish.stopwords | set(ascii_lowercase)
    js_splitter_code = r"""
        var splitQuery = (query) =>
          query.replaceAll("χ²", "chi squared").match(/\d+\.\d+|[\p{L}\p{N}_]+/gu) ?? [];
    """

    def split(self, input):
        return re.findall(r"\d+\.\d+|\w+", input.replace("χ²", "chi squared"))


def add_entries(app, doctree):
    """Lead each clause's number and names to the paragraph of its chapter that first cites it."""
    page = app.env.docname
    places = {term: doctree for term in SUBJECTS.get(page, "").split(", ") if term}
    for entry in entries():
        if page == "proofs_notes/" + entry.note.removesuffix(".md"):
            for term in [*entry.numbers, entry.title, *entry.terms]:
                cited = f"({term if term in entry.numbers else entry.numbers[0]})"
                citing = (x for x in doctree.findall(nodes.paragraph) if cited in x.astext())
                places[term.lower()] = next(citing, doctree)
    for term, place in places.items():
        anchor = "" if place is doctree else doctree.set_id(place)
        doctree += index(entries=[("single", term, anchor, "main", None)])


def pages_with_entries(app, env):
    """A second build would drop the entries of a page that it does not write again."""
    return [x for x in env.found_docs if x in SUBJECTS or x.startswith("proofs_notes/")]


def setup(app):
    app.connect("env-updated", pages_with_entries)
    app.add_search_language(English)
    app.connect("doctree-read", add_entries, priority=400)
