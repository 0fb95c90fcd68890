// What every page is built from. Data only ever becomes text nodes and numbers, never markup.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
const PACKS = document.querySelectorAll("script.pack");

/** The text that `pack_text` in shell.py stored at this position. */
async function unpackText(position) {
  const stored = PACKS[position].textContent;
  if (stored.startsWith(":")) return stored.slice(1);
  const binary = atob(stored);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

/** The value that `pack` stored. */
const unpack = async (position) => JSON.parse(await unpackText(position));

const isShown = (value) => value != null && value !== false;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (isShown(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (isShown(child)) element.append(child);
  return element;
}

/** `h("p", {class: "muted"}, "text", node, [more])`. Null and false are left out. */
const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const FORMATS = [];
/** Rounds as Python does, so that the page agrees with the console. */
function fixed(value, digits = 2) {
  FORMATS[digits] ??= new Intl.NumberFormat("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" });
  return value == null ? "–" : FORMATS[digits].format(Number(value).toPrecision(40));
}
const whole = (value) => fixed(value, 0);
const signed = (value, digits = 2) => (value > 0 ? "+" : "") + fixed(value, digits);
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const unique = (values) => [...new Set(values)];
const sum = (values) => values.reduce((total, value) => total + value, 0);

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (groups.has(name)) groups.get(name).push(item);
    else groups.set(name, [item]);
  }
  return groups;
}

const muted = (...children) => h("span", { class: "muted" }, children);
const caption = (...children) => h("p", { class: "muted" }, children);
/** `tone` is good, bad, warn or muted. */
const notice = (tone, ...children) => h("p", { class: `notice ${tone}` }, children);
const tile = (label, value, detail) => h("div", { class: "tile" }, h("div", {}, label), h("strong", {}, value), muted(detail));
/** Past the six chosen colours, hues step by the golden angle, which never comes back to one. */
function seriesColor(index) {
  const hue = 25 + (index - 6) * 137.5;
  return index < 6 ? `var(--series-${index})` : `light-dark(oklch(0.4 0.13 ${hue}), oklch(0.9 0.09 ${hue}))`;
}
const DECISION_TONES = { pass: "good", fail: "bad", inconclusive: "warn" };
/** A comparison without a gate has no decision, and is never shown as a pass. */
const decisionTone = ({ decision, passed }) => DECISION_TONES[decision] ?? (passed === false ? "bad" : "muted");
const swatch = (color) => h("span", { class: "swatch", style: `background: ${color}` });

/** `numbers` holds the positions of the columns to align on the right. On a phone, a wide table's rows become cards. */
function table(header, rows, numbers = []) {
  const cells = (tag, row) => row.map((cell, i) => h(tag, { class: numbers.includes(i) && "number" }, cell));
  const head = h("tr", {}, cells("th", header));
  const labels = [...head.cells].map((cell) => (cell.querySelector("svg") ? "" : cell.textContent));
  const body = rows.map((row) => h("tr", {}, cells("td", row).map((cell, i) => fill(cell, { "data-label": labels[i] || null }, []))));
  return h("div", { class: "scroll" }, h("table", { class: header.length > 3 && "wide" }, h("thead", {}, head), h("tbody", {}, body)));
}

/** A fold whose content is built when it first opens. */
function folded(label, build, attributes = {}) {
  const details = h("details", attributes, h("summary", {}, label));
  details.addEventListener("toggle", () => fill(details, {}, [build()]), { once: true });
  return details;
}

/** Adds to the top of the page, under its title. */
const addToHeader = (...children) => fill(document.querySelector("header"), {}, children);

/** The address ends in `#section?name=value&...`, so that it brings a colleague to the same view. */
const address = {
  section: () => location.hash.slice(1).split("?")[0],
  values: () => Object.fromEntries(new URLSearchParams(location.hash.split("?").slice(1).join("?"))),
  /** Back undoes it, unless it `replaces` the last view. */
  set(section, values, replaces = false) {
    const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value !== "" && value != null)));
    const hash = `#${section}${query && "?"}${query}`;
    if (hash !== location.hash) history[replaces ? "replaceState" : "pushState"](null, "", hash);
  },
  onChange: (show) => addEventListener("popstate", () => show(address.values())),
};

/** Adds a card to the page, and a link to it. */
function addSection(title, ...children) {
  const id = title.toLowerCase().replace(/\W+/g, "-");
  const section = h("section", { id }, h("h2", {}, title), children);
  const visit = (event) => {
    event.preventDefault(); // which would drop the values in the address
    address.set(id, address.values());
    section.scrollIntoView();
  };
  document.getElementById("links").append(h("a", { href: `#${id}`, onclick: visit }, title));
  return document.querySelector("main").appendChild(section);
}

/** Call it when all sections stand. `target` is what the address names, if not a section. */
function pageIsReady(target) {
  (target ?? document.getElementById(address.section()))?.scrollIntoView();
  document.body.dataset.ready = "true";
}

document.getElementById("plain").remove();
document.getElementById("theme").hidden = false;
document.getElementById("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
