// A picture opens at its full size.
for (const picture of document.querySelectorAll("article :not(a) > img")) {
  const link = Object.assign(document.createElement("a"), { href: picture.src });
  picture.replaceWith(link);
  link.append(picture);
}
for (const link of document.querySelectorAll("a[download][href$='.svg']")) {
  link.removeAttribute("download");
}

// Sphinx fails if the word that it is to mark is in the name of one of the theme's icons.
for (const name of document.querySelectorAll("svg title")) name.classList.add("nohighlight");

// A search result quotes its page as plain text, in which ½ would run together as "12".
if (typeof Search !== "undefined") {
  const signs = { mfrac: ["/"], msup: ["^"], msub: ["_"], msubsup: ["_", "^"] };
  Object.assign(signs, { mover: [""], munder: ["_"], munderover: ["_", "^"] });
  const grouped = (text) => (/^(\d+|.)$/u.test(text) ? text : `(${text})`);
  const spelled = (node) => {
    const [first, ...rest] = [...node.children].map(spelled);
    const kind = node.localName;
    if (first === undefined) return kind === "mspace" ? " " : node.textContent;
    if (kind === "msqrt") return "√" + grouped([first, ...rest].join(""));
    if (!(kind in signs)) return [first, ...rest].join(kind === "mtable" ? "; " : "");
    const tail = rest.map((part, i) => signs[kind][i] + grouped(part)).join("");
    if (kind !== "mfrac") return first + tail;
    const isBinomial = node.getAttribute("linethickness") === "0";
    const fraction = isBinomial ? `${first} choose ${rest[0]}` : grouped(first) + tail;
    return node.nextElementSibling || node.previousElementSibling ? ` ${fraction} ` : fraction;
  };
  const htmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const formula of page.querySelectorAll("math")) formula.replaceWith(spelled(formula));
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
}
