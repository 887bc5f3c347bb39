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
  score([page, title, , , score, , kind]) {
    const words = new URLSearchParams(location.search).get("q").trim().toLowerCase().split(" ");
    // Several words ask for a subject, and not for a name.
    if (kind === "object") return words.length > 1 ? score / 5 : score;
    if (page.startsWith("docs/reference/") || page === "CHANGELOG") return score / 3;
    const isInTitle = words.some((word) => word.length > 2 && title.toLowerCase().includes(word));
    return score + 10 * (kind === "title") + 3 * isInTitle + page.startsWith("docs/");
  },
};
