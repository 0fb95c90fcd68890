// A text from a model or a dataset: typeset where markup.py could, and raw at one click.

const HTML_TAGS = "p br hr em strong code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td mark";
const MATH_TAGS = "math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd mpadded mphantom mstyle mmultiscripts mprescripts";
const MATH_ATTRIBUTES =
  "display displaystyle scriptlevel mathvariant stretchy symmetric largeop movablelimits form lspace rspace minsize maxsize accent accentunder linethickness width height depth columnspan notation style";
const [IS_HTML, IS_MATH, IS_MATH_ATTRIBUTE] = [HTML_TAGS, MATH_TAGS, MATH_ATTRIBUTES].map((names) => new Set(names.split(" ")));
const MATHML = "http://www.w3.org/1998/Math/MathML";

/** Parses where nothing loads or runs, and builds the page's own nodes from only the tags and attributes above. */
function fromMarkup(markup) {
  const copy = (node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeType === Node.TEXT_NODE && node.data;
    const [name, children] = [node.localName, [...node.childNodes].map(copy)];
    if (node.namespaceURI !== MATHML) return IS_HTML.has(name) ? h(name, { start: node.getAttribute("start") }, children) : children;
    const attributes = [...node.attributes].filter((each) => IS_MATH_ATTRIBUTE.has(each.name)).map((each) => [each.name, each.value]);
    return fill(document.createElementNS(MATHML, IS_MATH.has(name) ? name : "mrow"), Object.fromEntries(attributes), children);
  };
  const template = document.createElement("template");
  template.innerHTML = markup;
  return [...template.content.childNodes].map(copy);
}

const textBlock = (...children) => h("pre", { tabindex: 0 }, children);
const typesetReply = (markup) => markup && h("div", { class: "typeset", tabindex: 0 }, fromMarkup(markup));

/** `formulas` maps LaTeX to MathML. All else keeps its place, as the model saw it. */
function typesetPrompt(text, formulas = {}) {
  const sources = Object.keys(formulas).sort((one, other) => other.length - one.length);
  const pieces = sources.length ? text.split(new RegExp(`(${sources.map(literalPattern).join("|")})`)) : [];
  return pieces.length > 1 && h("div", { class: "typeset spaced", tabindex: 0 }, pieces.map((piece, i) => (i % 2 ? fromMarkup(formulas[piece]) : piece)));
}

/** `raw` is a `textBlock`. A long text stands in a box that scrolls, unless it is shown `whole`. */
function textView(raw, typeset, whole = false) {
  const view = h("div", { class: whole ? "text whole" : "text" });
  const link = (text, act) => h("button", { type: "button", class: "link", onclick: (event) => act(event.target) }, text);
  const swap = (button) => {
    const [shown, hidden, label] = raw.isConnected ? [typeset, raw, "Raw text"] : [raw, typeset, "Typeset"];
    hidden.replaceWith(shown);
    button.textContent = label;
    scrollToAnswers(view);
  };
  const grow = (button) => {
    button.textContent = view.classList.toggle("whole") ? "Show less" : "Show all";
    scrollToAnswers(view);
  };
  const isLong = raw.textContent.length > 1200 || raw.textContent.split("\n").length > 18;
  const tools = [!whole && isLong && link("Show all", grow), typeset && link("Raw text", swap)].filter(Boolean);
  return fill(view, {}, [tools.length > 0 && h("div", { class: "tools" }, tools), typeset || raw]);
}

/** Brings each reply's box to its marked answer, or else to its end, where an answer would be. */
function scrollToAnswers(within) {
  for (const box of within.querySelectorAll(".output .text > :last-child")) {
    const mark = [...box.querySelectorAll("mark")].at(-1);
    const below = (element) => element.getBoundingClientRect().top - box.getBoundingClientRect().top;
    box.scrollTop = mark ? box.scrollTop + below(mark) - box.clientHeight / 2 : box.scrollHeight;
  }
}

const labelled = (label, ...children) => h("div", {}, label && h("div", { class: "label" }, asText(label)), children);
