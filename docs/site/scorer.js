// Sphinx's weights, changed so that a whole name comes first, and the manual before the rest.
var Scorer = {
  objNameMatch: 20,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  score([page, , , , score, , kind]) {
    // A query with a space in it asks for a subject, and not for a name.
    const isPhrase = new URLSearchParams(location.search).get("q").trim().includes(" ");
    if (kind === "object") return isPhrase ? score / 5 : score;
    if (page.startsWith("docs/reference/") || page === "CHANGELOG") return score / 3;
    return score + (kind === "title" ? 10 : 0) + (page.startsWith("docs/") ? 1 : 0);
  },
};
